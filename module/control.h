/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_CONTROL_H
#define MEMBW_CONTROL_H

#include <linux/types.h>

enum membw_setting {
	MEMBW_SETTING_ENABLED,
	MEMBW_SETTING_MODE,
	MEMBW_SETTING_PERIOD_MS,
};

int membw_control_store(enum membw_setting setting, const char *text);
int membw_control_show(enum membw_setting setting, char *page);

/* These need membw_lock. */
void membw_control_end_period(void);
u64 membw_control_period_due_ns(void);

int membw_control_init(void);
void membw_control_exit(void);

#endif
