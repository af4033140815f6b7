#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# "make test-packages", as one job of "make test-full".
# timeout: 7200
exec selftests/packages/run
