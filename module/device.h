/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_DEVICE_H
#define MEMBW_DEVICE_H

int membw_device_init(void);
void membw_device_exit(void);

#endif
