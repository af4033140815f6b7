// SPDX-License-Identifier: GPL-2.0-or-later
#include <poll.h>
#include <signal.h>

#include "monitor.h"

static const int stop_signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };
static sig_atomic_t stop_asked;

static void ask_to_stop(int number)
{
	__atomic_store_n(&stop_asked, 1, __ATOMIC_RELAXED);
}

bool stop_was_asked(void)
{
	return __atomic_load_n(&stop_asked, __ATOMIC_RELAXED);
}

void catch_stop_signals(void)
{
	const struct sigaction action = { .sa_handler = ask_to_stop };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		struct sigaction old;

		sigaction(stop_signals[i], &action, &old);
		if (stop_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &old, NULL);	/* under nohup */
	}
	/* These become errors of the write that caused them. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

int wait_for(__u64 deadline_ns, int fd, short events)
{
	__u64 now = clock_ns(CLOCK_MONOTONIC), left = deadline_ns > now ? deadline_ns - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };
	struct pollfd watched = { fd, events };
	sigset_t all, usual;

	/* No signal may slip in between the test and the sleep. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &usual);
	if (!stop_was_asked())
		ppoll(&watched, 1, deadline_ns ? &timeout : NULL, &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return watched.revents;
}
