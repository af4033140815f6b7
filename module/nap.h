/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_NAP_H
#define MEMBW_NAP_H

#include <linux/hrtimer.h>
#include <linux/sched.h>

/*
 * usleep_range() for a holder of membw_lock. On PREEMPT_RT that one's timer
 * expires in a thread, which a busy real-time task can hold off for ever.
 */
static inline void membw_nap(unsigned int us)
{
	ktime_t end = ktime_add_us(ktime_get(), us);

	do
		set_current_state(TASK_UNINTERRUPTIBLE);
	while (schedule_hrtimeout_range(&end, us * NSEC_PER_USEC, HRTIMER_MODE_ABS_HARD));
}

#endif
