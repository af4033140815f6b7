// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two real-time tasks on one CPU yield to each other. Each figure is the least
 * of many short rounds, so that it holds no timer tick.
 */
#include <math.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "switching.h"

#define ROUNDS		40
/* A second pair of threads, on the first CPU. */
#define PAIR_ELSEWHERE	PAIR_KINDS
#define PAIRS		(PAIR_KINDS + 1)

static const enum xeon_counter counters[SWITCH_COSTS] = {
	[COST_WORK] = XEON_INSTRUCTIONS,
	[COST_RDPMCS] = XEON_RDPMCS,
	[COST_MSR_READS] = XEON_MSR_READS,
	[COST_MSR_WRITES] = XEON_MSR_WRITES,
	[COST_LOCKED] = XEON_LOCKED,
	[COST_LINES] = XEON_LINES,
	[COST_WRITTEN_LINES] = XEON_WRITTEN_LINES,
};

static struct pair {
	int kind;
	int cpu;
	pid_t pids[2];
	/* What the leader does when it is started, while the partner keeps yielding. */
	void (*job)(struct pair *pair);
	sem_t start_leader, start_partner, finished;
	atomic_bool yielding;
	struct costs costs;
} __attribute__((aligned(64))) *pairs;

static void switch_and_return(const struct pair *pair, int times)
{
	while (times--) {
		if (pair->kind == PAIR_IDLE)
			usleep(200);
		else
			sched_yield();
	}
}

static double read_cost(const struct pair *pair, enum switch_cost cost)
{
	if (!bench_counts_instructions())
		return (double)now_ns();
	return (double)xeon_count(XEON_CPU, pair->cpu, counters[cost]);
}

static double one_round(const struct pair *pair, enum switch_cost cost)
{
	int times = bench_counts_instructions() ? 2 : 200;
	double before;

	if (cost >= COST_LINES) {
		xeon_set("window=1");
		switch_and_return(pair, 1);
		xeon_set("window=0");
		return read_cost(pair, cost);
	}
	before = read_cost(pair, cost);
	switch_and_return(pair, times);
	return (read_cost(pair, cost) - before) / (2 * times);
}

static void measure(struct pair *pair)
{
	for (int cost = 0; cost < (bench_counts_instructions() ? SWITCH_COSTS : 1); cost++) {
		double least = INFINITY;

		for (int round = 0; round < ROUNDS; round++)
			least = fmin(least, one_round(pair, cost));
		pair->costs.of[cost] = least;
	}
}

static void take_cpu(const struct pair *pair)
{
	pin_to_cpu(pair->cpu);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
}

static void *lead(void *argument)
{
	struct pair *pair = argument;

	take_cpu(pair);
	for (;;) {
		sem_wait(&pair->start_leader);
		pair->yielding = true;
		if (pair->kind != PAIR_IDLE)
			sem_post(&pair->start_partner);
		pair->job(pair);
		pair->yielding = false;
		sched_yield();
		sem_post(&pair->finished);
	}
	return NULL;
}

static void *follow(void *argument)
{
	struct pair *pair = argument;

	take_cpu(pair);
	for (;;) {
		sem_wait(&pair->start_partner);
		while (pair->yielding)
			sched_yield();
	}
	return NULL;
}

static void run_threads(void)
{
	start_thread(lead, &pairs[PAIR_ELSEWHERE]);
	start_thread(follow, &pairs[PAIR_ELSEWHERE]);
	start_thread(follow, &pairs[PAIR_THREADS]);
	lead(&pairs[PAIR_THREADS]);
}

static const char *cgroup_at(int side, int depth)
{
	const char *path = side ? "/" PAIR_CGROUP_B : "/" PAIR_CGROUP_A;

	while (depth--)
		path = format("%s/down", path);
	return path;
}

static pid_t start_process(struct pair *pair, int side)
{
	pid_t pid = (pid_t)must(fork());

	if (pid)
		return pid;
	if (pair->kind == PAIR_CGROUPS || pair->kind == PAIR_DEEP_CGROUPS)
		cgroup_move(cgroup_at(side, pair->kind == PAIR_CGROUPS ? 0 : PAIR_DEPTH), 0);
	(side ? follow : lead)(pair);
	_exit(1);
}

void pairs_start(void)
{
	pairs = shared_memory(PAIRS * sizeof(*pairs));
	for (int depth = 0; depth <= PAIR_DEPTH; depth++)
		for (int side = 0; side < 2; side++)
			cgroup_make(cgroup_at(side, depth));

	for (int kind = 0; kind < PAIRS; kind++) {
		struct pair *pair = &pairs[kind];

		pair->kind = kind;
		pair->cpu = kind == PAIR_ELSEWHERE ? 0 : cpu_count() - 1;
		sem_init(&pair->start_leader, true, 0);
		sem_init(&pair->start_partner, true, 0);
		sem_init(&pair->finished, true, 0);
		for (int side = 0; side < 2 && kind != PAIR_THREADS && kind != PAIR_ELSEWHERE;
		     side++)
			pair->pids[side] = start_process(pair, side);
	}
	pairs[PAIR_THREADS].pids[0] = spawn(run_threads);
	pin_to_cpu(0);
	sleep_ms(1000);
}

void pairs_stop(void)
{
	for (int kind = 0; kind < PAIRS; kind++)
		for (int side = 0; side < 2; side++)
			if (pairs[kind].pids[side])
				reap(pairs[kind].pids[side]);
	for (int depth = PAIR_DEPTH; depth >= 0; depth--)
		for (int side = 0; side < 2; side++)
			cgroup_remove(cgroup_at(side, depth));
	pin_to_cpu(-1);
}

static void run_job(struct pair *pair, void (*job)(struct pair *pair))
{
	pair->job = job;
	sem_post(&pair->start_leader);
	sem_wait(&pair->finished);
}

struct costs pair_measure(enum pair_kind kind)
{
	run_job(&pairs[kind], measure);
	return pairs[kind].costs;
}

static void switch_a_few_times(struct pair *pair)
{
	switch_and_return(pair, 4);
}

double pairs_contended_lines(void)
{
	double least = INFINITY;

	for (int round = 0; round < ROUNDS; round++) {
		xeon_set("window=1");
		run_job(&pairs[PAIR_THREADS], switch_a_few_times);
		run_job(&pairs[PAIR_ELSEWHERE], switch_a_few_times);
		xeon_set("window=0");
		least = fmin(least, (double)xeon_count(XEON_MACHINE, 0, XEON_CONTENDED_LINES));
	}
	return least;
}
