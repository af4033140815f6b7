// SPDX-License-Identifier: GPL-2.0-only
/* /proc/membw_cgroups: a line for each cgroup, all from one period. */
#include <linux/cgroup.h>
#include <linux/nsproxy.h>
#include <linux/seq_file.h>

#include "group.h"
#include "group_walk.h"
#include "period.h"
#include "proc.h"
#include "text.h"

/* Enough for a Kubernetes container's line. If it is not, seq_file doubles it and retries. */
#define LINE_SIZE_GUESS	320

#define DIGITS_MAX	(sizeof("18446744073709551615") - 1)

/* The text before a number. It is copied whole, which is quicker than by its length. */
struct label {
	char text[40];
	size_t length;
};

/*
 * A line is made in place from labels that are made once. seq_file's helpers
 * would take more than all the rest of the work.
 */
struct table {
	struct seq_file *seq;
	unsigned long valid;
	/* How much of the last path needed no escapes. */
	size_t plain_length;
	struct label counts[MEMBW_TASK_COUNTS];
	struct label timestamp_and_id;
};

/* Room that is enough for all that follows a path. */
#define TAIL_MAX	((MEMBW_TASK_COUNTS + 1) * (sizeof(struct label) + DIGITS_MAX))

static char *put_number(char *out, u64 number)
{
	char *end = out + 1;
	u64 power;

	for (power = 10; number >= power && end < out + DIGITS_MAX; power *= 10)
		end++;
	for (out = end; number >= 10; number /= 10)
		*--out = '0' + number % 10;
	out[-1] = '0' + number;
	return end;
}

static char *put_field(char *out, const struct label *label, u64 number)
{
	memcpy(out, label->text, sizeof(label->text));
	return put_number(out + label->length, number);
}

static char *put_text(char *out, const char *text)
{
	while (*text)
		*out++ = *text++;
	return out;
}

static void make_labels(struct table *table)
{
	struct label *label;
	unsigned int count;
	char *end;

	for_each_set_bit(count, &table->valid, MEMBW_TASK_COUNTS) {
		label = &table->counts[count];
		end = put_text(put_text(put_text(label->text, " "), membw_count_names[count]), "=");
		label->length = end - label->text;
	}
	label = &table->timestamp_and_id;
	end = put_number(put_text(label->text, " timestamp_ns="), membw_machine.timestamp_ns);
	label->length = put_text(end, " id=") - label->text;
}

static void show_path(struct table *table, const struct membw_group_view *view)
{
	const char *c = view->path + min(table->plain_length, view->shared_length);

	/* Escaping is slow and seldom needed. */
	while ((unsigned char)*c > ' ' && *c != '\\')
		c++;
	table->plain_length = c - view->path;
	seq_write(table->seq, view->path, table->plain_length);
	if (*c)
		seq_escape(table->seq, c, " \t\n\\");
}

static int show_group(const struct membw_group_view *view, void *data)
{
	struct table *table = data;
	unsigned long valid = view->bytes ? table->valid : 0;
	char *start, *end;

	show_path(table, view);
	if (seq_get_buf(table->seq, &start) < TAIL_MAX || !start) {
		seq_commit(table->seq, -1);
		return 0;
	}

	for (end = start; valid; valid &= valid - 1)
		end = put_field(end, &table->counts[__ffs(valid)], view->bytes[__ffs(valid)]);
	end = put_field(end, &table->timestamp_and_id, view->id);
	*end++ = '\n';
	seq_commit(table->seq, end - start);
	return 0;
}

static int show_cgroups(struct seq_file *seq, void *unused)
{
	struct table table = { .seq = seq };
	int err;

	if (membw_group_v1_only()) {
		seq_puts(seq, "# no groups: this host uses cgroup v1 only, and membw counts cgroup v2\n");
		return 0;
	}

	err = mutex_lock_killable(&membw_lock);
	if (err)
		return err;
	table.valid = membw_machine.tasks.valid & (BIT(MEMBW_TASK_COUNTS) - 1);
	make_labels(&table);
	err = membw_group_walk(current->nsproxy->cgroup_ns, show_group, &table);
	mutex_unlock(&membw_lock);
	return err;
}

int membw_proc_cgroups_open(struct inode *inode, struct file *file)
{
	return single_open_size(file, show_cgroups, NULL,
				membw_group_count() * LINE_SIZE_GUESS + TAIL_MAX);
}
