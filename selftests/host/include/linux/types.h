/* SPDX-License-Identifier: GPL-2.0-only */
/* The little of the kernel's headers that the module's pure arithmetic needs. */
#ifndef HOST_LINUX_TYPES_H
#define HOST_LINUX_TYPES_H

#include_next <linux/types.h>
#include <stdbool.h>

typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s64 s64;

#endif
