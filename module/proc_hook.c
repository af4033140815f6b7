// SPDX-License-Identifier: GPL-2.0-only
/*
 * Putting "membw" into every task's directory in /proc, which has no interface
 * for that.
 *
 * ftrace sends a look-up of that name to the root of the same mount, where it
 * finds /proc/membw. procfs so builds the inode and dentry itself, nothing
 * points into this module, and removing the entry gives the usual rundown.
 *
 * The four functions are methods in operations tables, so no compiler inlines
 * them or changes their arguments.
 */
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "proc.h"

/* Positions in a listing: the dots, then ours, then the kernel's own entries. */
#define POSITION_KERNEL	2
#define POSITION_MEMBW	0x10000

static bool hooked;

static void notrace redirect_lookup(unsigned long ip, unsigned long parent_ip,
				    struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct pt_regs *regs = ftrace_get_regs(fregs);
	const struct dentry *dentry = (const struct dentry *)regs->si;
	struct inode *root;

	if (dentry->d_name.len != strlen(MEMBW_PROC_NAME) ||
	    __builtin_memcmp(dentry->d_name.name, MEMBW_PROC_NAME, strlen(MEMBW_PROC_NAME)))
		return;
	root = d_inode(dentry->d_sb->s_root);
	regs->di = (unsigned long)root;
	regs->ip = (unsigned long)root->i_op->lookup;
}

/* Runs in place of the first call of a listing. Later calls go straight to procfs. */
static int begin_listing(struct file *file, struct dir_context *context)
{
	if (context->pos < POSITION_KERNEL && dir_emit_dots(file, context))
		context->pos = POSITION_MEMBW;
	if (context->pos == POSITION_MEMBW &&
	    dir_emit(context, MEMBW_PROC_NAME, strlen(MEMBW_PROC_NAME), 1, DT_REG))
		context->pos = POSITION_KERNEL;

	module_put(THIS_MODULE);
	return 0;
}

static void notrace redirect_readdir(unsigned long ip, unsigned long parent_ip,
				     struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct pt_regs *regs = ftrace_get_regs(fregs);
	const struct dir_context *context = (const struct dir_context *)regs->si;
	const struct file *file = (const struct file *)regs->di;

	if (context->pos >= POSITION_KERNEL && context->pos != POSITION_MEMBW)
		return;
	/* On a subset=pid mount the root has no such entry to find. */
	if (proc_sb_info(file_inode(file)->i_sb)->pidonly == PROC_PIDONLY_ON)
		return;
	/* A listing can sleep in a page fault for as long as its user likes. */
	if (try_module_get(THIS_MODULE))
		regs->ip = (unsigned long)begin_listing;
}

#define HOOK_FLAGS (FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT)

static struct ftrace_ops lookup_ops = { .func = redirect_lookup, .flags = HOOK_FLAGS };
static struct ftrace_ops readdir_ops = { .func = redirect_readdir, .flags = HOOK_FLAGS };

static int __init hook(struct ftrace_ops *ops, const char *method)
{
	char pattern[32];
	/* tgid and tid in one pattern, as each filter looks up every function's name. */
	int length = scnprintf(pattern, sizeof(pattern), "proc_t*id_base_%s", method);
	/* Never register after a failed filter: an empty one means every function. */
	int err = ftrace_set_filter(ops, pattern, length, 0) ?: register_ftrace_function(ops);

	if (err)
		ftrace_free_filter(ops);
	return err;
}

static void unhook(struct ftrace_ops *ops)
{
	unregister_ftrace_function(ops);
	ftrace_free_filter(ops);
}

/* Must be the last step of a load: a failed load does not wait for module references. */
int __init membw_proc_hook_init(void)
{
	int err = hook(&lookup_ops, "lookup");

	if (err)
		return err;
	err = hook(&readdir_ops, "readdir");
	if (err)
		unhook(&lookup_ops);
	hooked = !err;
	return err;
}

void membw_proc_hook_exit(void)
{
	if (!hooked)
		return;
	unhook(&readdir_ops);
	unhook(&lookup_ops);
	/* A task may have been preempted in begin_listing() after it let go of the module. */
	synchronize_rcu_tasks();
}
