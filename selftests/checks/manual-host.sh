#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands for a checkout work as they are shown.
# needs: gcc libc6-dev
exec selftests/checks/manual/play selftests/checks/manual/host.txt
