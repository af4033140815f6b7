/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_SYSFS_H
#define MEMBW_SYSFS_H

void membw_sysfs_refresh(void);
void membw_sysfs_flush(void);
int membw_sysfs_init(void);
void membw_sysfs_exit(void);

#endif
