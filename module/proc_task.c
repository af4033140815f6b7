// SPDX-License-Identifier: GPL-2.0-only
/*
 * /proc/<pid>/membw and /proc/<pid>/task/<tid>/membw.
 *
 * Access is that of the task's "io" file. ptrace_may_access() is not exported,
 * so we open that file too and ask it, at open and at every read.
 */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "period.h"
#include "proc.h"
#include "text.h"

struct task_file {
	struct pid *pid;
	struct file *io;
	bool whole_process;
};

struct task_values {
	struct membw_bytes own;
	struct membw_bytes children;
	u64 timestamp_ns;
	u64 measured_ns;
};

/* Returns what a read of @io would. Its seq_file has no buffer, so the text is dropped. */
static int may_read(const struct file *io)
{
	struct seq_file *seq = io->private_data;
	int err;

	/* It waits for an exec, which its user can drag out: have rmmod refuse, not wait. */
	if (!try_module_get(THIS_MODULE))
		return -EIO;
	err = seq->op->show(seq, SEQ_START_TOKEN);
	module_put(THIS_MODULE);
	return err;
}

/* A task without a record has no counts to show. */
static void sample(const struct task_file *file, struct task_values *values)
{
	const struct membw_thread *thread;
	u32 valid = membw_machine.tasks.valid;

	*values = (struct task_values){
		.timestamp_ns = membw_machine.timestamp_ns,
		.measured_ns = membw_machine.measured_ns,
	};

	rcu_read_lock();
	thread = membw_thread_find(pid_task(file->pid, PIDTYPE_PID));
	if (thread && file->whole_process) {
		membw_bytes_set(&values->own, thread->process->bytes, valid);
		membw_bytes_set(&values->children, thread->process->children_bytes, valid);
		values->timestamp_ns = membw_process_timestamp(thread->process);
	} else if (thread) {
		membw_bytes_set(&values->own, thread->bytes, valid);
		values->timestamp_ns = membw_thread_timestamp(thread);
	}
	rcu_read_unlock();
}

static int show_task(struct seq_file *seq, void *unused)
{
	const struct task_file *file = seq->private;
	struct task_values values;
	unsigned int period;
	int err;

	do {
		err = membw_read_begin(&period);
		if (err)
			return err;
		sample(file, &values);
	} while (membw_read_retry(period));

	/* After sampling, so that a setuid exec cannot come between the two. */
	err = may_read(file->io);
	if (err)
		return err;

	membw_text_bytes(seq, "", &values.own);
	membw_text_number(seq, "timestamp_ns", values.timestamp_ns);
	membw_text_number(seq, "measured_ns", values.measured_ns);
	membw_text_number(seq, "load_id", membw_machine.load_id);
	membw_text_bytes(seq, "children_", &values.children);
	return 0;
}

/* Replaces *@dentry by its child. Not a path walk: a mount over the name must not count. */
static int descend(struct dentry **dentry, const char *name, bool cached)
{
	struct qstr component = QSTR_INIT(name, strlen(name));
	struct dentry *child;

	component.hash = full_name_hash(*dentry, name, component.len);
	child = cached ? d_lookup(*dentry, &component) :
			 lookup_noperm_unlocked(&component, *dentry);
	if (IS_ERR_OR_NULL(child))
		return child ? PTR_ERR(child) : -ENOENT;
	dput(*dentry);
	*dentry = child;
	return d_is_negative(child) ? -ENOENT : 0;
}

/* A process's own "io" walks all its threads. Its leader's makes the same check. */
static struct file *find_io(const struct file *file, bool whole_process, bool cached)
{
	struct dentry *directory = file->f_path.dentry->d_parent;
	struct path path = { .mnt = file->f_path.mnt, .dentry = dget(directory) };
	struct file *io;
	int err = 0;

	if (whole_process)
		err = descend(&path.dentry, "task", cached) ?:
		      descend(&path.dentry, directory->d_name.name, cached);
	err = err ?: descend(&path.dentry, "io", cached) ?: path_permission(&path, MAY_READ);
	io = err ? ERR_PTR(err) : dentry_open(&path, O_RDONLY, current_cred());
	dput(path.dentry);
	return io;
}

static struct file *open_io(const struct file *file, bool whole_process)
{
	struct file *io = find_io(file, whole_process, true);

	/* A real look-up takes a lock that a user can keep: have rmmod refuse, not wait. */
	if (IS_ERR(io) && try_module_get(THIS_MODULE)) {
		io = find_io(file, whole_process, false);
		module_put(THIS_MODULE);
	}

	/* may_read() relies on its kind. */
	if (!IS_ERR(io) && (io->f_op->read != seq_read || io->f_op->release != single_release)) {
		fput(io);
		return ERR_PTR(-EACCES);
	}
	return io;
}

int membw_proc_task_open(struct inode *inode, struct file *file)
{
	struct dentry *directory = file->f_path.dentry->d_parent;
	struct task_file *task_file;
	int number, err;

	if (kstrtoint(directory->d_name.name, 10, &number))
		return -ENOENT;
	task_file = kzalloc(sizeof(*task_file), GFP_KERNEL_ACCOUNT);
	if (!task_file)
		return -ENOMEM;
	task_file->whole_process = IS_ROOT(directory->d_parent);

	rcu_read_lock();
	task_file->pid = get_pid(find_pid_ns(number, proc_pid_ns(inode->i_sb)));
	rcu_read_unlock();

	/* If the directory's task is alive after that, its number had not been reused. */
	task_file->io = open_io(file, task_file->whole_process);
	err = PTR_ERR_OR_ZERO(task_file->io) ?: may_read(task_file->io) ?:
	      single_open(file, show_task, task_file);
	if (err)
		membw_proc_task_release(task_file);
	return err;
}

void membw_proc_task_release(void *private)
{
	struct task_file *file = private;

	if (!file)
		return;
	if (!IS_ERR(file->io))
		fput(file->io);
	put_pid(file->pid);
	kfree(file);
}
