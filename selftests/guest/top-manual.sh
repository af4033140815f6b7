#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The manual's commands for a machine with the module work as they are shown.
# needs: bsdutils jq psmisc
# timeout: 600
exec selftests/checks/manual/play selftests/checks/manual/guest.txt
