// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel thread that ends each period.
 *
 * It is woken from hard interrupts only. On PREEMPT_RT an ordinary timer or
 * irq_work runs in a thread of its CPU, which a busy real-time task there can
 * hold off for ever.
 */
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/swait.h>
#include <linux/timekeeping.h>

#include "control.h"
#include "move.h"
#include "period.h"
#include "pool.h"
#include "worker.h"

static struct task_struct *worker;
static DECLARE_SWAIT_QUEUE_HEAD(wakeup);
static atomic_t kicked;

static void wake_worker(struct irq_work *work)
{
	swake_up_one(&wakeup);
}

static struct irq_work kick_work = IRQ_WORK_INIT_HARD(wake_worker);

/* Has the worker do its chores now, without ending the period. Works in any probe. */
void membw_worker_kick(void)
{
	if (!atomic_xchg(&kicked, 1))
		irq_work_queue(&kick_work);
}

/* Returns the time until the next period is due. */
static ktime_t work(void)
{
	s64 remaining;

	mutex_lock(&membw_lock);
	if (atomic_xchg(&kicked, 0)) {
		membw_move_catch_up();
		membw_pools_fill();
	}
	if (ktime_get_ns() >= membw_control_period_due_ns())
		membw_control_end_period();
	remaining = membw_control_period_due_ns() - ktime_get_ns();
	mutex_unlock(&membw_lock);

	/* However long a period's work takes, leave the lock and the CPU to others for a while. */
	return max_t(s64, remaining, NSEC_PER_MSEC);
}

static void sleep_for(ktime_t time)
{
	DECLARE_SWAITQUEUE(wait);

	prepare_to_swait_exclusive(&wakeup, &wait, TASK_INTERRUPTIBLE);
	if (!atomic_read(&kicked) && !kthread_should_stop())
		schedule_hrtimeout_range(&time, current->timer_slack_ns, HRTIMER_MODE_REL_HARD);
	finish_swait(&wakeup, &wait);
}

static int run(void *unused)
{
	/* Figures matter most when every CPU is busy. */
	set_user_nice(current, MIN_NICE);

	while (!kthread_should_stop())
		sleep_for(work());
	return 0;
}

int __init membw_worker_start(void)
{
	worker = kthread_run(run, NULL, "membw");
	return PTR_ERR_OR_ZERO(worker);
}

void membw_worker_stop(void)
{
	kthread_stop(worker);
}

/* Once nothing is left that could kick. */
void membw_worker_exit(void)
{
	irq_work_sync(&kick_work);
}
