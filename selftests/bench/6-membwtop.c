// SPDX-License-Identifier: GPL-2.0-only
/*
 * One refresh of membwtop beside top and pidstat, with 1% of the threads busy.
 * A refresh is the difference between a longer and a shorter run of the
 * program, its time in the kernel included.
 *
 * needs: procps sysstat
 * timeout: 1800
 */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/bench.h"

#define MEMBWTOP	"$TMPDIR/membwtop"
#define OUTPUT		"$TMPDIR/output-$(id -u)"

struct usage {
	double work, resident_mb, descriptors, threads;
};

static struct crowd crowd;
static int threads;

static double entries_of(pid_t pid, const char *directory)
{
	glob_t found = {};
	double count;

	glob(format("/proc/%d/%s/*", pid, directory), GLOB_NOSORT, NULL, &found);
	count = (double)found.gl_pathc;
	globfree(&found);
	return count;
}

static double nanoseconds(struct timeval time)
{
	return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

/* The last argument of @command is to be the number of refreshes. */
static struct usage run(const char *command, int refreshes)
{
	pid_t pid = (pid_t)must(fork());
	struct usage usage = {};
	struct rusage resources;
	int status;

	if (!pid) {
		execl("/bin/sh", "sh", "-c", format("exec %s %d >" OUTPUT, command, refreshes),
		      NULL);
		_exit(EXIT_FAILURE);
	}
	for (int round = 0; !must(wait4(pid, &status, WNOHANG, &resources)); round++) {
		if (round == 3) {
			usage.descriptors = entries_of(pid, "fd");
			usage.threads = entries_of(pid, "task");
		}
		/* With cold caches, every thread that runs has traffic and gets a row. */
		if (bench_counts_instructions())
			xeon_flush();
		crowd_wake(crowd, threads / 100);
		sleep_ms(1000);
	}
	if (status)
		bail_out("'%s' failed", command);
	usage.work = bench_counts_instructions() ?
		     (double)xeon_count(XEON_PROCESS, pid, XEON_INSTRUCTIONS) :
		     nanoseconds(resources.ru_utime) + nanoseconds(resources.ru_stime);
	usage.resident_mb = (double)resources.ru_maxrss * 1024 / 1e6;
	return usage;
}

/* At least @rows must have been printed in each refresh, or the figure would flatter. */
static struct usage own_refresh(const char *options, int rows, int refreshes)
{
	char *command = strdup(format(MEMBWTOP " %s -n", options));
	struct usage shorter = run(command, 1), longer = run(command, 1 + refreshes);

	if (shell("[ $(grep -o 6-membwtop " OUTPUT " | wc -l) -ge %d ]", rows * refreshes))
		bail_out("'%s' printed too few rows", command);
	longer.work = (longer.work - shorter.work) / refreshes;
	free(command);
	return longer;
}

static double peer_refresh(const char *command)
{
	double work;

	bench_setting_up(true);
	work = run(command, 2).work - run(command, 1).work;
	bench_setting_up(false);
	return work;
}

static void compare(const char *what, double own, const char *peer_name, double peer, double ratio)
{
	bench_row(&(struct row){
		.path = format("membwtop %s, %d threads", what, threads),
		.own = own, .peer_name = peer_name, .peer = peer, .ratio = ratio,
	});
}

static void limit(const char *what, const char *unit, double own, double most)
{
	bench_row(&(struct row){
		.path = format("membwtop %s, %d threads", what, threads),
		.unit = unit, .own = own, .limited = true, .limit = most,
	});
}

static void every_format(double top)
{
	static const char *const formats[] = {
		"table", "csv", "json", "prometheus", "influx", "bw-report"
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		char *options = strdup(format("-H --all --format %s", formats[i]));
		struct usage own = own_refresh(options, threads, 1);

		compare(options, own.work, "top -H -b", top, 1);
		free(options);
	}
}

static void replay(void)
{
	struct usage recording = own_refresh("-H --record $TMPDIR/recording", threads / 100, 4);

	compare("--record", recording.work, NULL, 0, 0);
	limit("--record: resident", "MB", recording.resident_mb, 10);
	if (shell("rm $TMPDIR/recording; " MEMBWTOP " -H --all --format json -n2 -o $TMPDIR/all"))
		bail_out("cannot record");
	compare("--replay of every row", own_refresh("--all --replay $TMPDIR/all", threads, 1).work,
		NULL, 0, 0);
}

static void as_root(bool every_path)
{
	double ratio = threads >= 2000 ? 0.05 : 1, top = peer_refresh("top -H -b -d1 -n");
	struct usage own = own_refresh("-H", threads / 100, 4);

	compare("-H", own.work, "top -H -b", top, ratio);
	compare("-H", own.work, "pidstat -t", peer_refresh("pidstat -t 1"), ratio);
	limit("-H: resident", "MB", own.resident_mb, 10);
	limit("-H: descriptors", "", own.descriptors, 4);
	limit("-H: own threads", "", own.threads, 1);
	if (every_path) {
		every_format(top);
		replay();
	}
}

static void as_user(void)
{
	struct usage own;

	become_user(ORDINARY_USER);
	crowd = crowd_start(threads);
	own = own_refresh("-H", threads / 100, 1);
	compare("-H as a user", own.work, "top -H -b", peer_refresh("top -H -b -d1 -n"), 1);
	limit("-H as a user: resident", "MB", own.resident_mb, 10);
	own = own_refresh("", 1, 2);
	compare("as a user", own.work, "top -b", peer_refresh("top -b -d1 -n"), 1);
	reap(crowd.pid);
}

int main(void)
{
	const int sizes[] = { 100, 2000, bench_scaled(10000) };

	bench_use_module(true);
	/* The checkout may be closed to other users. */
	if (shell("chmod 1777 $TMPDIR && cp build/membwtop $TMPDIR"))
		bail_out("cannot copy membwtop");
	for (int i = 0; i < 3; i++) {
		threads = sizes[i];
		crowd = crowd_start(threads);
		as_root(i < 2);
		reap(crowd.pid);
		if (wait_for(spawn(as_user)))
			bail_out("the user's benchmarks failed");
	}
	return 0;
}
