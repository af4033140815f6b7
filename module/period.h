/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PERIOD_H
#define MEMBW_PERIOD_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "records.h"

/*
 * Held while a period ends or a setting changes, and by privileged readers that
 * copy many records. No probe and no ordinary user ever takes it.
 */
extern struct mutex membw_lock;

/* The published totals, and the plan that they were counted by. */
extern struct membw_machine membw_machine;
extern struct membw_plan membw_plan;

/* Woken when a period has been published. */
extern wait_queue_head_t membw_published;

/**
 * enum membw_coverage - how much of a period the core counters covered
 * @MEMBW_COVERED: all of it
 * @MEMBW_PAUSED: not all, on purpose
 * @MEMBW_LOST: not all, against our will
 */
enum membw_coverage {
	MEMBW_COVERED,
	MEMBW_PAUSED,
	MEMBW_LOST,
};

/* These need membw_lock. */
void membw_period_await_minimum(void);
void membw_period_publish(enum membw_coverage coverage);
void membw_period_set_state(u32 flags, bool set);

int membw_read_begin(unsigned int *seq);
bool membw_read_retry(unsigned int seq);
int membw_read(void *copy, const void *published, size_t size);

/* A task that stays on an isolated CPU has reported nothing since it last changed. */
static inline u64 membw_thread_timestamp(const struct membw_thread *thread)
{
	return thread->account.isolated ? thread->account.changed_ns : membw_machine.timestamp_ns;
}

static inline u64 membw_process_timestamp(const struct membw_process *process)
{
	return process->isolated_ns ?: membw_machine.timestamp_ns;
}

void membw_period_init(void);

#endif
