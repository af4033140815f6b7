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

struct table {
	struct seq_file *seq;
	/* What every line has between its counts and its id. */
	char stamp[sizeof(" timestamp_ns=18446744073709551615 id=")];
};

static void show_path(struct seq_file *seq, const struct membw_group_view *view)
{
	const char *c = view->path;

	/* Escaping is slow and seldom needed. */
	while ((unsigned char)*c > ' ' && *c != '\\')
		c++;
	seq_write(seq, view->path, c - view->path);
	if (*c)
		seq_escape(seq, c, " \t\n\\");
}

static int show_group(const struct membw_group_view *view, void *data)
{
	const struct table *table = data;
	struct seq_file *seq = table->seq;
	enum membw_count count;

	show_path(seq, view);
	for (count = 0; view->bytes && count < MEMBW_TASK_COUNTS; count++) {
		if (!(membw_machine.tasks.valid & BIT(count)))
			continue;
		seq_putc(seq, ' ');
		seq_puts(seq, membw_count_names[count]);
		seq_put_decimal_ull(seq, "=", view->bytes[count]);
	}
	seq_put_decimal_ull(seq, table->stamp, view->id);
	seq_putc(seq, '\n');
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
	snprintf(table.stamp, sizeof(table.stamp), " timestamp_ns=%llu id=",
		 membw_machine.timestamp_ns);
	err = membw_group_walk(current->nsproxy->cgroup_ns, show_group, &table);
	mutex_unlock(&membw_lock);
	return err;
}

int membw_proc_cgroups_open(struct inode *inode, struct file *file)
{
	return single_open_size(file, show_cgroups, NULL, membw_group_count() * LINE_SIZE_GUESS);
}
