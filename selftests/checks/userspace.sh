#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1200
exec make -s -C userspace test
