// SPDX-License-Identifier: GPL-2.0-only
/* Each part is compiled alone, and only a kernel with the newer API accepts it. Never linked. */

#ifdef PROBE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifdef PROBE_FTRACE_REGS
#include <linux/ftrace.h>
typeof(ftrace_get_regs(NULL)) probe;
#endif

#ifdef PROBE_HK_TYPE
#include <linux/sched/isolation.h>
enum hk_type probe = HK_TYPE_TICK;
#endif

#ifdef PROBE_LOOKUP_NOPERM
#include <linux/namei.h>
void *probe = lookup_noperm_unlocked;
#endif

#ifdef PROBE_PATH_PERMISSION
#include <linux/fs.h>
void *probe = path_permission;
#endif

#ifdef PROBE_RDMSRQ
#include <linux/smp.h>
#include <asm/msr.h>
void *probe = wrmsrq_safe_on_cpu;
#endif

#ifdef PROBE_SYSTEM_DFL_WQ
#include <linux/workqueue.h>
void *probe = &system_dfl_wq;
#endif

#ifdef PROBE_EXIT_GROUP_DEAD
#include <trace/events/sched.h>
typeof(trace_sched_process_exit(NULL, true)) *probe;
#endif

#ifdef PROBE_SWITCH_PREV_STATE
#include <trace/events/sched.h>
typeof(trace_sched_switch(true, NULL, NULL, 0)) *probe;
#endif

#ifdef PROBE_NEWTASK_U64_FLAGS
#include <linux/sched.h>
#include <trace/events/task.h>
void probe(struct task_struct *task, u64 clone_flags);
static_assert(__same_type(probe, trace_task_newtask));
#endif
