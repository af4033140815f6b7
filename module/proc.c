// SPDX-License-Identifier: GPL-2.0-only
/* The entries in /proc, and the contents of those that describe the whole machine. */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "info.h"
#include "period.h"
#include "proc.h"
#include "text.h"

static int show_machine(struct seq_file *seq, void *unused)
{
	struct membw_machine machine;
	int err = membw_read(&machine, &membw_machine, sizeof(machine));

	if (err)
		return err;
	membw_text_bytes(seq, "", &machine.controllers);
	membw_text_bytes(seq, "task_", &machine.tasks);
	membw_text_number(seq, "timestamp_ns", machine.timestamp_ns);
	membw_text_number(seq, "measured_ns", machine.measured_ns);
	if (machine.controllers.valid)
		membw_text_number(seq, "controllers_measured_ns", machine.controllers_measured_ns);
	membw_text_number(seq, "load_id", machine.load_id);
	membw_text_number(seq, "period_ms", machine.period_ms);
	seq_printf(seq, "mode: %s\nstate: %s\n", membw_mode_names[machine.mode],
		   machine.state_text);
	return 0;
}

static void show_formulas(struct seq_file *seq, const char *title,
			  const char (*formulas)[MEMBW_TEXT_SIZE])
{
	enum membw_count count;

	for (count = 0; count < MEMBW_COUNTS; count++)
		if (formulas[count][0])
			seq_printf(seq, "%s %s = %s\n", title, membw_count_names[count],
				   formulas[count]);
}

static void show_info(struct seq_file *seq, const struct membw_info *info)
{
	const struct membw_event *event;
	enum membw_mode mode;

	seq_printf(seq, "version: %s\ncpu: %s\nmodes:", info->version, info->cpu);
	for (mode = 0; mode < MEMBW_MODES; mode++)
		if (info->modes & BIT(mode))
			seq_printf(seq, " %s", membw_mode_names[mode]);
	seq_putc(seq, '\n');

	for (event = info->events; event < info->events + info->num_events; event++) {
		seq_printf(seq, "%s event %s: config=%#llx",
			   event->unit == MEMBW_UNIT_CORE ? "core" : "controller", event->name,
			   event->config);
		if (event->config1)
			seq_printf(seq, " config1=%#llx", event->config1);
		seq_putc(seq, '\n');
	}
	show_formulas(seq, "task", info->formulas);
	show_formulas(seq, "socket", info->controller_formulas);
}

static int show_events(struct seq_file *seq, void *unused)
{
	struct membw_info *info = membw_info_get();

	if (IS_ERR(info))
		return PTR_ERR(info);
	show_info(seq, info);
	kfree(info);
	return 0;
}

/*
 * Unloading waits for every read, and a page fault can last as long as its user
 * likes. So a read that must fault holds the module, and rmmod refuses instead.
 */
static ssize_t read_file(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	const struct seq_file *seq = file->private_data;
	ssize_t done, more;

	pagefault_disable();
	done = seq_read(file, buffer, size, position);
	pagefault_enable();

	if (done == -EFAULT)
		done = 0;
	else if (done < 0 || done == size || !READ_ONCE(seq->count))
		return done;

	/* As procfs answers once the entry is gone. Part of a number would be a wrong one. */
	if (!try_module_get(THIS_MODULE))
		return -EIO;
	more = seq_read(file, buffer + done, size - done, position);
	module_put(THIS_MODULE);
	return more < 0 ? done ?: more : done + more;
}

/* /proc/<pid>/membw is this same entry under another parent: see proc_hook.c. */
static int open_membw(struct inode *inode, struct file *file)
{
	/* procfs never renames, so the parent is stable. */
	if (IS_ROOT(file->f_path.dentry->d_parent))
		return single_open(file, show_machine, NULL);
	return membw_proc_task_open(inode, file);
}

static int release_membw(struct inode *inode, struct file *file)
{
	const struct seq_file *seq = file->private_data;

	membw_proc_task_release(seq->private);
	return single_release(inode, file);
}

static int open_events(struct inode *inode, struct file *file)
{
	return single_open(file, show_events, NULL);
}

#define ENTRY_OPS(open, release) { \
	.proc_open = (open), \
	.proc_read = read_file, \
	.proc_lseek = seq_lseek, \
	.proc_release = (release), \
}

static const struct {
	const char *name;
	umode_t mode;
	const struct proc_ops ops;
} entries[] = {
	{ MEMBW_PROC_NAME, 0444, ENTRY_OPS(open_membw, release_membw) },
	{ "membw_events", 0444, ENTRY_OPS(open_events, single_release) },
	/* A cgroup can be a single process, whose counts are private. */
	{ "membw_cgroups", 0440, ENTRY_OPS(membw_proc_cgroups_open, single_release) },
};

static void remove_entries(unsigned int count)
{
	while (count--)
		remove_proc_entry(entries[count].name, NULL);
}

int __init membw_proc_init(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(entries); i++) {
		if (!proc_create(entries[i].name, entries[i].mode, NULL, &entries[i].ops)) {
			remove_entries(i);
			return -ENOMEM;
		}
	}
	return 0;
}

/* procfs waits for calls in progress, and releases the files that are still open. */
void membw_proc_exit(void)
{
	remove_entries(ARRAY_SIZE(entries));
}
