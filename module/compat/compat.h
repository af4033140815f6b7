/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_COMPAT_COMPAT_H
#define MEMBW_COMPAT_COMPAT_H

/*
 * Included before every file of the module. The module is written for the
 * newest kernel, and this supplies what older ones lack. HAVE_* comes from
 * Kbuild.include. Each comment names the mainline release that changed the API.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#ifndef HAVE_FTRACE_REGS	/* 5.11 */
#define ftrace_regs		pt_regs
#define ftrace_get_regs(fregs)	(fregs)
#endif

#include <linux/pci_regs.h>
#ifndef PCI_EXT_CAP_ID_DVSEC	/* 5.11 */
#define PCI_EXT_CAP_ID_DVSEC	0x23
#endif

#include <linux/irq_work.h>
#ifndef IRQ_WORK_INIT_HARD	/* 5.11 */
#define IRQ_WORK_INIT_HARD(function) \
	{ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) }
#endif

#ifndef HAVE_PATH_PERMISSION	/* 5.12 */
#define path_permission(path, mask)	inode_permission(d_inode((path)->dentry), mask)
#endif

#ifndef HAVE_HK_TYPE		/* 5.18 */
#define HK_TYPE_TICK		HK_FLAG_TICK
#endif

#ifndef HAVE_FTRACE_FREE_FILTER	/* 6.2 */
#include <linux/ftrace.h>
/* An empty filter takes no memory. */
#define ftrace_free_filter(ops)	ftrace_set_filter(ops, NULL, 0, 1)
#endif

#ifdef HAVE_CPUID_API		/* 6.15 */
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_RDMSRQ		/* 6.16 */
#define rdmsrq_safe		rdmsrl_safe
#define wrmsrq_safe		wrmsrl_safe
#define wrmsrq_safe_on_cpu	wrmsrl_safe_on_cpu
#endif

#ifndef HAVE_LOOKUP_NOPERM	/* 6.16 */
#include <linux/namei.h>

static inline struct dentry *lookup_noperm_unlocked(struct qstr *name, struct dentry *base)
{
	return lookup_one_len_unlocked(name->name, base, name->len);
}
#endif

#ifndef HAVE_SYSTEM_DFL_WQ	/* 6.17 */
#define system_dfl_wq		system_unbound_wq
#endif

/*
 * No probe uses its tracepoint's last argument, so these fit it to the older
 * prototype wherever it is declared or called. probes.c checks the result.
 */
#ifndef HAVE_SWITCH_PREV_STATE	/* 5.18 */
#define membw_switch_probe(data, preempt, prev, next, ...) \
	membw_switch_probe(data, preempt, prev, next)
#endif

#ifndef HAVE_EXIT_GROUP_DEAD	/* 6.16 */
#define membw_task_exit_probe(data, task, ...)	membw_task_exit_probe(data, task)
#endif

#ifndef HAVE_NEWTASK_U64_FLAGS	/* 6.18 */
#define membw_task_new_probe(data, task, ...) \
	membw_task_new_probe(data, task, unsigned long unused)
#endif

#endif
