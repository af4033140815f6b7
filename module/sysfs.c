// SPDX-License-Identifier: GPL-2.0-only
/* /sys/kernel/membw/. A count has a file only while it is being measured. */
#include <linux/kobject.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sysfs.h>
#include <linux/workqueue.h>

#include "control.h"
#include "imc/imc.h"
#include "period.h"
#include "sysfs.h"
#include "text.h"

struct count_file {
	struct kobj_attribute attribute;
	const struct membw_bytes *bytes;
	enum membw_count count;
	char name[MEMBW_NAME_SIZE];
};

/* The files of one published &struct membw_bytes, with its state if it has one. */
struct file_set {
	struct kobject *directory;
	const struct membw_bytes *bytes;
	/* The counts that should have a file, under membw_lock, and those that have. */
	u32 wanted, shown;
	struct count_file counts[MEMBW_COUNTS];
	struct kobj_attribute state_attribute;
	const char *state;
	size_t state_size;
};

/* The controllers' totals, the tasks' totals, then each socket and channel. */
enum { SET_CONTROLLERS, SET_TASKS, SET_FIRST_ROW };

static struct file_set *sets;
static unsigned int set_count;
/* Guarded by membw_lock. */
static bool refreshing;

static ssize_t count_show(struct kobject *directory, struct kobj_attribute *attribute, char *page)
{
	const struct count_file *file = container_of(attribute, struct count_file, attribute);
	struct membw_bytes bytes;
	int err = membw_read(&bytes, file->bytes, sizeof(bytes));

	if (err)
		return err;
	if (!(bytes.valid & BIT(file->count)))
		return -ENODATA;
	return sysfs_emit(page, "%llu\n", bytes.count[file->count]);
}

static ssize_t state_show(struct kobject *directory, struct kobj_attribute *attribute, char *page)
{
	const struct file_set *set = container_of(attribute, struct file_set, state_attribute);
	char state[MEMBW_TEXT_SIZE];

	return membw_read(state, set->state, set->state_size) ?: sysfs_emit(page, "%s\n", state);
}

struct setting_file {
	struct kobj_attribute attribute;
	enum membw_setting setting;
};

static enum membw_setting setting_of(struct kobj_attribute *attribute)
{
	return container_of(attribute, struct setting_file, attribute)->setting;
}

static ssize_t setting_show(struct kobject *directory, struct kobj_attribute *attribute, char *page)
{
	return membw_control_show(setting_of(attribute), page);
}

static ssize_t setting_store(struct kobject *directory, struct kobj_attribute *attribute,
			     const char *text, size_t length)
{
	return membw_control_store(setting_of(attribute), text) ?: length;
}

static const struct setting_file settings[] = {
	{ __ATTR(enabled, 0644, setting_show, setting_store), MEMBW_SETTING_ENABLED },
	{ __ATTR(mode, 0644, setting_show, setting_store), MEMBW_SETTING_MODE },
	{ __ATTR(period_ms, 0644, setting_show, setting_store), MEMBW_SETTING_PERIOD_MS },
};

/* A file that cannot be made now is tried again next period. */
static void refresh_set(struct file_set *set)
{
	unsigned long changed = set->shown ^ READ_ONCE(set->wanted);
	unsigned int count;

	for_each_set_bit(count, &changed, MEMBW_COUNTS) {
		const struct attribute *attribute = &set->counts[count].attribute.attr;

		if (set->shown & BIT(count))
			sysfs_remove_file(set->directory, attribute);
		else if (sysfs_create_file(set->directory, attribute))
			continue;
		WRITE_ONCE(set->shown, set->shown ^ BIT(count));
	}
}

static void refresh_sets(struct work_struct *work)
{
	unsigned int i;

	for (i = 0; i < set_count; i++)
		refresh_set(&sets[i]);
}

static DECLARE_WORK(refresh_work, refresh_sets);

/* Removing a file waits for its readers, who could be anyone, so no period waits for that. */
void membw_sysfs_refresh(void)
{
	struct file_set *set;
	bool stale = false;

	lockdep_assert_held(&membw_lock);
	if (!refreshing)
		return;
	for (set = sets; set < sets + set_count; set++) {
		stale |= set->wanted != set->bytes->valid || set->wanted != READ_ONCE(set->shown);
		WRITE_ONCE(set->wanted, set->bytes->valid);
	}
	if (stale)
		queue_work(system_dfl_wq, &refresh_work);
}

/* Waits until the files are those of the last period. Not under membw_lock. */
void membw_sysfs_flush(void)
{
	flush_work(&refresh_work);
}

static void __init init_attribute(struct kobj_attribute *attribute, const char *name)
{
	sysfs_attr_init(&attribute->attr);
	attribute->attr.name = name;
	attribute->attr.mode = 0444;
}

/* Takes over the reference to @directory, which may be NULL for want of memory. */
static int __init add_set(struct kobject *directory, const char *prefix,
			  const struct membw_bytes *bytes, const char *state, size_t state_size)
{
	struct file_set *set = &sets[set_count];
	enum membw_count count;

	if (!directory)
		return -ENOMEM;
	set_count++;
	set->directory = directory;
	set->bytes = bytes;

	for (count = 0; count < MEMBW_COUNTS; count++) {
		struct count_file *file = &set->counts[count];

		scnprintf(file->name, sizeof(file->name), "%s%s", prefix, membw_count_names[count]);
		init_attribute(&file->attribute, file->name);
		file->attribute.show = count_show;
		file->bytes = bytes;
		file->count = count;
	}
	if (!state)
		return 0;

	set->state = state;
	set->state_size = state_size;
	init_attribute(&set->state_attribute, "state");
	set->state_attribute.show = state_show;
	return sysfs_create_file(directory, &set->state_attribute.attr);
}

static int __init add_rows(struct kobject *top, const struct membw_channel *row, unsigned int rows)
{
	struct kobject *socket = NULL, *directory;
	char name[MEMBW_NAME_SIZE];
	int err = 0;

	for (; rows && !err; rows--, row++) {
		if (row->channel == MEMBW_WHOLE_SOCKET) {
			snprintf(name, sizeof(name), "socket%u", row->socket);
			socket = kobject_create_and_add(name, top);
			directory = socket;
		} else {
			snprintf(name, sizeof(name), "channel%u", row->channel);
			directory = kobject_create_and_add(name, socket);
		}
		err = add_set(directory, "", &row->bytes, row->state, sizeof(row->state));
	}
	return err;
}

static void set_refreshing(bool value)
{
	mutex_lock(&membw_lock);
	refreshing = value;
	membw_sysfs_refresh();
	mutex_unlock(&membw_lock);
	membw_sysfs_flush();
}

void membw_sysfs_exit(void)
{
	set_refreshing(false);
	/* Removing a directory waits for calls on its files. A put alone may be deferred. */
	while (set_count--) {
		if (set_count != SET_TASKS)
			kobject_del(sets[set_count].directory);
		kobject_put(sets[set_count].directory);
	}
	kvfree(sets);
}

int __init membw_sysfs_init(void)
{
	const struct membw_channel *rows;
	unsigned int row_count = membw_imc_rows(&rows), i;
	struct kobject *top;
	int err;

	sets = kvcalloc(SET_FIRST_ROW + row_count, sizeof(*sets), GFP_KERNEL);
	if (!sets)
		return -ENOMEM;

	top = kobject_create_and_add("membw", kernel_kobj);
	err = add_set(top, "", &membw_machine.controllers, membw_machine.state_text,
		      sizeof(membw_machine.state_text)) ?:
	      add_set(kobject_get(top), "task_", &membw_machine.tasks, NULL, 0) ?:
	      add_rows(top, rows, row_count);
	for (i = 0; i < ARRAY_SIZE(settings) && !err; i++)
		err = sysfs_create_file(top, &settings[i].attribute.attr);

	if (err)
		membw_sysfs_exit();
	else
		set_refreshing(true);
	return err;
}
