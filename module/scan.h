/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_SCAN_H
#define MEMBW_SCAN_H

#include <linux/types.h>

void membw_scan_request(void);
bool membw_scan_if_requested(void);
void membw_scan_init(void);

#endif
