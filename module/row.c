// SPDX-License-Identifier: GPL-2.0-only
/* A thread or a process as the device shows it. */
#include <linux/pid.h>
#include <linux/sched/signal.h>

#include "period.h"
#include "row.h"
#include "task.h"
#include "text.h"

static void set_identity(struct membw_task *row, const struct membw_identity *identity,
			 const struct membw_viewer *viewer)
{
	row->uid = from_kuid_munged(viewer->user_ns, identity->uid);
	if (identity->kernel)
		row->flags |= MEMBW_TASK_KERNEL;
	strscpy_pad(row->comm, identity->comm, sizeof(row->comm));
}

bool membw_row_of_thread(struct membw_task *row, const struct membw_thread *thread,
			 const struct membw_viewer *viewer)
{
	struct membw_identity identity = {};
	const struct membw_exit *exit;

	*row = (struct membw_task){
		.id = thread->id,
		.process_id = thread->process->id,
		.cgroup_id = thread->account.group->id,
		.timestamp_ns = membw_thread_timestamp(thread),
		.pid = pid_nr_ns(thread->process->pid, viewer->pid_ns),
	};

	rcu_read_lock();
	/* Pairs with set_flags(). A task is freed a grace period after it exits, or later. */
	if (!(smp_load_acquire(&thread->flags) & MEMBW_THREAD_EXITED)) {
		row->tid = pid_nr_ns(task_pid(membw_thread_task(thread)), viewer->pid_ns);
		membw_task_identify(&identity, membw_thread_task(thread));
	}
	rcu_read_unlock();

	/* Pairs with the release in the exit probe. */
	exit = smp_load_acquire(&thread->exit);
	if (exit) {
		row->tid = pid_nr_ns(exit->tid, viewer->pid_ns);
		row->flags = MEMBW_TASK_EXITED;
		identity = exit->identity;
	}
	if (!row->pid || !row->tid)
		return false;

	set_identity(row, &identity, viewer);
	membw_bytes_set(&row->bytes, thread->bytes, membw_plan.valid);
	return true;
}

bool membw_row_of_process(struct membw_task *row, const struct membw_process *process,
			  const struct membw_viewer *viewer)
{
	pid_t pid = pid_nr_ns(process->pid, viewer->pid_ns);
	struct membw_identity identity;
	struct task_struct *leader;

	if (!pid)
		return false;

	*row = (struct membw_task){
		.id = process->id,
		.process_id = process->id,
		.cgroup_id = process->cgroup_id,
		.timestamp_ns = membw_process_timestamp(process),
		.children_read_bytes = process->children_bytes[MEMBW_READ],
		.children_write_bytes = process->children_bytes[MEMBW_WRITE],
		.pid = pid,
		.tid = pid,
		.flags = MEMBW_TASK_PROCESS | (READ_ONCE(process->ended) ? MEMBW_TASK_EXITED : 0),
	};

	rcu_read_lock();
	leader = pid_task(process->pid, PIDTYPE_TGID);
	if (leader)
		membw_task_identify(&identity, leader);
	else
		identity = process->identity;
	rcu_read_unlock();

	set_identity(row, &identity, viewer);
	membw_bytes_set(&row->bytes, process->bytes, membw_plan.valid);
	return true;
}
