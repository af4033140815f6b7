// SPDX-License-Identifier: GPL-2.0-only
/* /dev/membw. Its file mode decides who may read every task's counts. */
#include <linux/capability.h>
#include <linux/cgroup.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control.h"
#include "device.h"
#include "info.h"
#include "period.h"
#include "snapshot.h"
#include "sysfs.h"
#include "task.h"

/* The ABI: no implicit padding, and so one layout for 32-bit and 64-bit callers. */
static_assert(sizeof(struct membw_bytes) == 56);
static_assert(sizeof(struct membw_machine) == 432);
static_assert(sizeof(struct membw_channel) == 96);
static_assert(sizeof(struct membw_cgroup) == 80);
static_assert(sizeof(struct membw_task) == 136);
static_assert(sizeof(struct membw_snapshot) == 576);
static_assert(sizeof(struct membw_watch) == 16);
static_assert(sizeof(struct membw_event) == 56);
static_assert(sizeof(struct membw_info) == 4064);

static atomic_t opens;

static int device_open(struct inode *inode, struct file *file)
{
	struct membw_reader *reader;

	if (!atomic_add_unless(&opens, 1, MEMBW_OPENS_MAX))
		return -EBUSY;
	reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	if (!reader) {
		atomic_dec(&opens);
		return -ENOMEM;
	}

	mutex_init(&reader->lock);
	reader->viewer.pid_ns = get_pid_ns(task_active_pid_ns(current));
	/* The file's credentials hold this one. */
	reader->viewer.user_ns = file->f_cred->user_ns;
	reader->viewer.cgroup_ns = current->nsproxy->cgroup_ns;
	get_cgroup_ns(reader->viewer.cgroup_ns);
	membw_task_keep_names(true);

	file->private_data = reader;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct membw_reader *reader = file->private_data;

	membw_exits_unwatch(&reader->exits);
	membw_task_keep_names(false);
	put_cgroup_ns(reader->viewer.cgroup_ns);
	put_pid_ns(reader->viewer.pid_ns);
	mutex_destroy(&reader->lock);
	kfree(reader);
	atomic_dec(&opens);
	return 0;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	const struct membw_reader *reader = file->private_data;

	poll_wait(file, &membw_published, table);
	if (READ_ONCE(reader->cursor.machine_ns) == READ_ONCE(membw_machine.timestamp_ns))
		return 0;
	return EPOLLIN | EPOLLRDNORM;
}

static int get_info(struct membw_info __user *argument)
{
	struct membw_info *info = membw_info_get();
	int err;

	if (IS_ERR(info))
		return PTR_ERR(info);
	err = copy_to_user(argument, info, sizeof(*info)) ? -EFAULT : 0;
	kfree(info);
	return err;
}

static int watch_exits(struct membw_reader *reader, const struct membw_watch __user *argument)
{
	struct membw_watch watch;

	if (copy_from_user(&watch, argument, sizeof(watch)))
		return -EFAULT;
	if (!watch.capacity || watch.capacity > MEMBW_EXITS_MAX ||
	    memchr_inv(watch.padding, 0, sizeof(watch.padding)))
		return -EINVAL;
	return membw_exits_watch(&reader->exits, &reader->viewer, watch.capacity);
}

static int end_period(unsigned long argument)
{
	int err;

	if (!perfmon_capable())
		return -EPERM;
	if (argument)
		return -EINVAL;
	err = mutex_lock_killable(&membw_lock);
	if (err)
		return err;
	membw_control_end_period();
	mutex_unlock(&membw_lock);
	membw_sysfs_flush();
	return 0;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct membw_reader *reader = file->private_data;
	void __user *pointer = (void __user *)argument;
	int err = mutex_lock_killable(&reader->lock);

	if (err)
		return err;
	switch (command) {
	case MEMBW_GET_INFO_IOCTL:
		err = get_info(pointer);
		break;
	case MEMBW_GET_SNAPSHOT_IOCTL:
		err = membw_snapshot_take(reader, pointer);
		break;
	case MEMBW_WATCH_EXITS_IOCTL:
		err = watch_exits(reader, pointer);
		break;
	case MEMBW_END_PERIOD_IOCTL:
		err = end_period(argument);
		break;
	default:
		err = -ENOTTY;
	}
	mutex_unlock(&reader->lock);
	return err;
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "membw",
	.fops = &device_ops,
	.mode = 0600,
};

/* Nothing may fail after this: a failed load does not wait for open descriptors. */
int __init membw_device_init(void)
{
	return misc_register(&device);
}

void membw_device_exit(void)
{
	misc_deregister(&device);
}
