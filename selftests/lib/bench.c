// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/futex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bench.h"

#define STACK_BYTES	(16 * KIB)

bool bench_counts_instructions(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = xeon_present() && !getenv("MEMBW_BENCH_WALL_TIME");
	return answer;
}

int bench_scaled(int size)
{
	return size * (int)strtol(getenv("MEMBW_BENCH_SCALE") ?: "1", NULL, 10);
}

static const char *figure(double value)
{
	return format(fabs(value) >= 100 || value == floor(value) ? "%.0f" : "%.1f", value);
}

/* A limit on work is in instructions, and says nothing about time. */
void bench_row(const struct row *row)
{
	const char *unit = row->unit ?: bench_counts_instructions() ? "instructions" : "ns";
	const char *target = "", *verdict = "";

	if (row->ratio) {
		target = format("%g x peer", row->ratio);
		verdict = format("%s (%.3f)", row->own <= row->ratio * row->peer ? "met" : "MISSED",
				 row->own / row->peer);
	} else if (row->limited && (row->unit || bench_counts_instructions())) {
		target = figure(row->limit);
		verdict = row->own <= row->limit ? "met" : "MISSED";
	}
	printf("row\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row->path, unit, figure(row->own),
	       row->peer_name ? figure(row->peer) : "", row->peer_name ?: "", target, verdict);
	fflush(stdout);
}

double bench_work(void)
{
	if (bench_counts_instructions())
		return (double)xeon_count(XEON_MACHINE, 0, XEON_INSTRUCTIONS);
	return (double)now_ns();
}

double bench_least(void (*fn)(void), int runs)
{
	double least = INFINITY;

	while (runs--) {
		double before = bench_work();

		fn();
		least = fmin(least, bench_work() - before);
	}
	return least;
}

void bench_use_module(bool loaded)
{
	/* The benchmark before may have left the caches off, and then no event would count. */
	bench_setting_up(false);
	if (module_loaded())
		must(module_unload());
	if (loaded)
		must(module_load(""));
	/* Until the work that either has left behind is done. */
	sleep_ms(2000);
}

void bench_setting_up(bool setting_up)
{
	if (xeon_present())
		model_set(setting_up ? "cache=0" : "cache=1");
}

struct peer peer_start(const char *command)
{
	int input[2], output[2];
	char byte = '\n';
	pid_t pid;

	must(pipe2(input, O_CLOEXEC));
	must(pipe2(output, O_CLOEXEC));
	bench_setting_up(true);
	pid = (pid_t)must(fork());
	if (!pid) {
		must(dup2(input[0], STDIN_FILENO));
		must(dup2(output[1], STDOUT_FILENO));
		execl("/bin/sh", "sh", "-c", format("exec %s -- cat", command), NULL);
		_exit(EXIT_FAILURE);
	}
	close(output[1]);
	if (write(input[1], &byte, 1) != 1 || read(output[0], &byte, 1) != 1)
		bail_out("this did not start: %s", command);
	close(input[0]);
	close(output[0]);
	sleep_ms(1000);
	bench_setting_up(false);
	return (struct peer){ pid, input[1] };
}

void peer_stop(struct peer peer)
{
	close(peer.input);
	if (wait_for(peer.pid))
		bail_out("a peer failed");
}

static struct crowd forming;
static int forming_threads;

static void *sleep_in_crowd(void *unused)
{
	for (;;)
		syscall(SYS_futex, &forming.shared->futex, FUTEX_WAIT, 0, NULL);
	return NULL;
}

/* One mapping holds all stacks, as a process may have only so many. */
static void form_crowd(void)
{
	char *stacks = mmap(NULL, forming_threads * STACK_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	pthread_attr_t attributes;
	pthread_t thread;

	if (stacks == MAP_FAILED)
		bail_out("cannot map %d stacks: %m", forming_threads);
	madvise(stacks, forming_threads * STACK_BYTES, MADV_NOHUGEPAGE);
	pthread_attr_init(&attributes);
	for (int i = 1; i < forming_threads; i++) {
		must(-pthread_attr_setstack(&attributes, stacks + i * STACK_BYTES, STACK_BYTES));
		must(-pthread_create(&thread, &attributes, sleep_in_crowd, NULL));
	}
	forming.shared->complete = true;
	sleep_in_crowd(NULL);
}

struct crowd crowd_start(int threads)
{
	bench_setting_up(true);
	forming.shared = shared_memory(sizeof(*forming.shared));
	forming_threads = threads;
	forming.pid = spawn(form_crowd);
	if (!eventually(forming.shared->complete, 60000 + threads * 10))
		bail_out("cannot start %d threads", threads);
	sleep_ms(1000);
	bench_setting_up(false);
	return forming;
}

void crowd_wake(struct crowd crowd, int threads)
{
	if (must(syscall(SYS_futex, &crowd.shared->futex, FUTEX_WAKE, threads)) != threads)
		bail_out("fewer than %d threads were asleep", threads);
}
