/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_INFO_H
#define MEMBW_INFO_H

struct membw_info;

struct membw_info *membw_info_get(void);

#endif
