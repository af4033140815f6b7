// SPDX-License-Identifier: GPL-2.0-only
/*
 * MEMBW_GET_SNAPSHOT_IOCTL. Rows are gathered in kernel memory under
 * membw_lock, and copied out after it is dropped, so that a reader's page
 * faults delay nobody.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "group.h"
#include "group_walk.h"
#include "imc/imc.h"
#include "ledger.h"
#include "period.h"
#include "process.h"
#include "snapshot.h"
#include "text.h"

enum { CHANNELS, CGROUPS, PATHS, PROCESSES, THREADS, EXITS, ARRAYS };

/* What goes into one of the caller's arrays. */
struct staging {
	struct membw_array *array;
	size_t element_size;
	void *data;
	size_t allocated;
};

struct job {
	struct membw_snapshot snapshot;
	struct staging staged[ARRAYS];
	const struct membw_reader *reader;
	struct membw_cursor since, reached;
};

static bool is_wanted(const struct staging *staging)
{
	return staging->array->address;
}

/* Past the caller's capacity, elements are only counted. */
static int stage(struct staging *staging, const void *elements, u32 count)
{
	struct membw_array *array = staging->array;
	size_t used = (size_t)array->count * staging->element_size;
	size_t needed = used + (size_t)count * staging->element_size;
	void *larger;

	if (check_add_overflow(array->count, count, &array->count))
		return -EOVERFLOW;
	if (array->count > array->capacity || !count)
		return 0;

	if (needed > staging->allocated) {
		size_t size = max3(needed, 4 * staging->allocated, PAGE_SIZE);

		size = min(size, (size_t)array->capacity * staging->element_size);
		larger = kvmalloc(size, GFP_KERNEL | __GFP_NOWARN);
		if (!larger)
			return -ENOMEM;
		if (used)
			memcpy(larger, staging->data, used);
		kvfree(staging->data);
		staging->data = larger;
		staging->allocated = size;
	}
	memcpy(staging->data + used, elements, needed - used);
	return 0;
}

static int stage_cgroup(const struct membw_group_view *view, void *data)
{
	struct job *job = data;
	struct membw_cgroup row = {
		.id = view->id,
		.parent_id = view->parent_id,
		.path_offset = job->snapshot.paths.count,
	};

	if (!(job->snapshot.result & MEMBW_RESULT_ALL_CGROUPS) &&
	    view->changed_ns <= job->since.cgroups_ns)
		return 0;
	if (view->bytes)
		membw_bytes_set(&row.bytes, view->bytes, membw_machine.tasks.valid);
	return stage(&job->staged[CGROUPS], &row, 1) ?:
	       stage(&job->staged[PATHS], view->path, view->path_length + 1);
}

static int stage_cgroups(struct job *job)
{
	/* Read first: a change during the walk then shows in the next snapshot. */
	job->reached.cgroup_generation = membw_group_generation();
	job->reached.cgroups_ns = membw_machine.timestamp_ns;

	if (!job->since.cgroups_ns ||
	    job->since.cgroup_generation != job->reached.cgroup_generation)
		job->snapshot.result |= MEMBW_RESULT_ALL_CGROUPS;
	if (job->snapshot.result & MEMBW_RESULT_CGROUP_V1_ONLY)
		return 0;
	return membw_group_walk(job->reader->viewer.cgroup_ns, stage_cgroup, job);
}

static int stage_process(const struct membw_process *process, void *data)
{
	struct job *job = data;
	struct membw_task row;

	if (!membw_row_of_process(&row, process, &job->reader->viewer))
		return 0;
	return stage(&job->staged[PROCESSES], &row, 1);
}

static int stage_thread(const struct membw_thread *thread, void *data)
{
	struct job *job = data;
	struct membw_task row;

	if (!membw_row_of_thread(&row, thread, &job->reader->viewer))
		return 0;
	return stage(&job->staged[THREADS], &row, 1);
}

static int gather(struct job *job)
{
	const struct membw_channel *channels;
	unsigned int channel_count = membw_imc_rows(&channels);
	u64 now = membw_machine.timestamp_ns;
	int err = 0;

	job->snapshot.machine = membw_machine;
	job->reached.machine_ns = now;
	if (membw_group_v1_only())
		job->snapshot.result |= MEMBW_RESULT_CGROUP_V1_ONLY;

	if (is_wanted(&job->staged[CHANNELS]))
		err = stage(&job->staged[CHANNELS], channels, channel_count);
	if (!err && is_wanted(&job->staged[CGROUPS]))
		err = stage_cgroups(job);
	if (!err && is_wanted(&job->staged[PROCESSES])) {
		job->reached.processes_ns = now;
		err = membw_process_for_each(job->since.processes_ns, job, stage_process);
	}
	if (!err && is_wanted(&job->staged[THREADS])) {
		job->reached.threads_ns = now;
		err = membw_ledger_visit_threads(job->since.threads_ns, job, stage_thread);
	}
	if (is_wanted(&job->staged[EXITS])) {
		job->snapshot.exits.count = job->reader->exits.count;
		job->snapshot.exits_lost = job->reader->exits.lost;
	}
	return err;
}

static int prepare(struct job *job, const struct membw_reader *reader)
{
	struct membw_snapshot *snapshot = &job->snapshot;
	struct staging *staged = job->staged;
	unsigned int i;

	staged[CHANNELS] = (struct staging){ &snapshot->channels, sizeof(struct membw_channel) };
	staged[CGROUPS] = (struct staging){ &snapshot->cgroups, sizeof(struct membw_cgroup) };
	staged[PATHS] = (struct staging){ &snapshot->paths, 1 };
	staged[PROCESSES] = (struct staging){ &snapshot->processes, sizeof(struct membw_task) };
	staged[THREADS] = (struct staging){ &snapshot->threads, sizeof(struct membw_task) };
	staged[EXITS] = (struct staging){ &snapshot->exits, sizeof(struct membw_task) };

	if (snapshot->flags & ~MEMBW_SNAPSHOT_CHANGES ||
	    memchr_inv(snapshot->padding, 0, sizeof(snapshot->padding)) ||
	    is_wanted(&staged[CGROUPS]) != is_wanted(&staged[PATHS]) ||
	    (is_wanted(&staged[EXITS]) && !reader->exits.rows))
		return -EINVAL;
	for (i = 0; i < ARRAYS; i++) {
		if (!is_wanted(&staged[i]) && staged[i].array->capacity)
			return -EINVAL;
		staged[i].array->count = 0;
	}

	snapshot->result = 0;
	snapshot->exits_lost = 0;
	job->reader = reader;
	job->reached = reader->cursor;
	if (snapshot->flags & MEMBW_SNAPSHOT_CHANGES)
		job->since = reader->cursor;
	return 0;
}

static int deliver(const struct job *job, struct membw_snapshot __user *argument)
{
	const struct staging *staging;
	bool fits = true;
	unsigned int i;

	for (i = 0; i < ARRAYS; i++)
		fits &= job->staged[i].array->count <= job->staged[i].array->capacity;

	for (i = 0; fits && i < ARRAYS; i++) {
		staging = &job->staged[i];
		if (staging->array->count &&
		    copy_to_user(u64_to_user_ptr(staging->array->address),
				 i == EXITS ? job->reader->exits.rows : staging->data,
				 array_size(staging->array->count, staging->element_size)))
			return -EFAULT;
	}
	if (copy_to_user(argument, &job->snapshot, sizeof(job->snapshot)))
		return -EFAULT;
	return fits ? 0 : -ENOSPC;
}

static int run(struct job *job, struct membw_reader *reader, struct membw_snapshot __user *argument)
{
	int err;

	if (copy_from_user(&job->snapshot, argument, offsetof(struct membw_snapshot, machine)))
		return -EFAULT;
	err = prepare(job, reader) ?: mutex_lock_killable(&membw_lock);
	if (err)
		return err;
	err = gather(job);
	mutex_unlock(&membw_lock);

	err = err ?: deliver(job, argument);
	if (err)
		return err;

	/* Only now, so that a call that fails loses nothing. */
	reader->cursor = job->reached;
	membw_exits_consume(&reader->exits, job->snapshot.exits.count, job->snapshot.exits_lost);
	return 0;
}

int membw_snapshot_take(struct membw_reader *reader, struct membw_snapshot __user *argument)
{
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	unsigned int i;
	int err;

	lockdep_assert_held(&reader->lock);
	if (!job)
		return -ENOMEM;
	err = run(job, reader, argument);
	for (i = 0; i < ARRAYS; i++)
		kvfree(job->staged[i].data);
	kfree(job);
	return err;
}
