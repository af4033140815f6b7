/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef HOST_LINUX_KERNEL_H
#define HOST_LINUX_KERNEL_H

#include <stdint.h>
#include <linux/types.h>

#define U32_MAX		UINT32_MAX
#define BIT_ULL(n)	(1ULL << (n))

static inline u64 min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline s64 clamp(s64 value, s64 least, s64 most)
{
	return value < least ? least : value > most ? most : value;
}

#define min_t(type, a, b)	((type)min((type)(a), (type)(b)))

#endif
