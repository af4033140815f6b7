/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PROC_H
#define MEMBW_PROC_H

#include <linux/types.h>

struct file;
struct inode;
struct seq_file;

#define MEMBW_PROC_NAME	"membw"

/* proc_task.c */
int membw_proc_task_open(struct inode *inode, struct file *file);
void membw_proc_task_release(void *private);

/* proc_cgroups.c */
int membw_proc_cgroups_open(struct inode *inode, struct file *file);

/* proc_hook.c */
int membw_proc_hook_init(void);
void membw_proc_hook_exit(void);

/* proc.c */
int membw_proc_init(void);
void membw_proc_exit(void);

#endif
