/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_COMPAT_COMPAT_H
#define MEMBW_COMPAT_COMPAT_H

/*
 * Included before every file of the module. The module is written for the
 * newest kernel, and this supplies what older ones lack.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/namei.h>
#include <asm/msr.h>

#define rdmsrq_safe		rdmsrl_safe
#define wrmsrq_safe		wrmsrl_safe
#define wrmsrq_safe_on_cpu	wrmsrl_safe_on_cpu

static inline struct dentry *lookup_noperm_unlocked(struct qstr *name, struct dentry *base)
{
	return lookup_one_len_unlocked(name->name, base, name->len);
}

#endif
