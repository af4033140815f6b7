// SPDX-License-Identifier: GPL-2.0-only
/*
 * One refresh of membwtop beside top and pidstat, with 1% of the threads busy.
 * A refresh is all that the program does from one sleep to the next, in the
 * kernel too.
 *
 * needs: procps sysstat
 * timeout: 1800
 */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/bench.h"

#define MEMBWTOP	"$TMPDIR/membwtop"
#define REPLAYED	8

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

static double work_of(pid_t pid)
{
	struct timespec time = {};
	clockid_t clock;

	if (bench_counts_instructions())
		return (double)xeon_count(XEON_PROCESS, pid, XEON_INSTRUCTIONS);
	if (!clock_getcpuclockid(pid, &clock))
		clock_gettime(clock, &time);
	return (double)(time.tv_sec * NSEC_PER_SEC + time.tv_nsec);
}

static const char *output_path(void)
{
	return format("%s/output-%d", getenv("TMPDIR"), getuid());
}

static pid_t start(const char *command)
{
	pid_t pid;

	unlink(output_path());
	pid = (pid_t)must(fork());
	if (!pid) {
		execl("/bin/sh", "sh", "-c", format("exec %s >>%s", command, output_path()), NULL);
		_exit(EXIT_FAILURE);
	}
	return pid;
}

/* Returns the program's work so far, once it has printed and gone back to sleep. */
static double await_refresh(pid_t pid)
{
	double work = 0;
	struct stat output;

	if (truncate(output_path(), 0) && errno != ENOENT)
		bail_out("cannot empty the output");
	/* With cold caches, every thread that runs has traffic and gets a row. */
	if (bench_counts_instructions())
		xeon_flush();
	crowd_wake(crowd, threads / 100);
	if (!eventually(!stat(output_path(), &output) && output.st_size, 600000))
		bail_out("process %d printed nothing", pid);
	while (work != work_of(pid)) {
		work = work_of(pid);
		sleep_ms(50);
	}
	return work;
}

/* The mean of some @refreshes after the first. */
static struct usage watch(const char *command, int refreshes)
{
	pid_t pid = start(command);
	double before = await_refresh(pid);
	struct rusage resources;
	struct usage usage = {};

	for (int i = 0; i < refreshes; i++)
		usage.work = (await_refresh(pid) - before) / refreshes;
	usage.descriptors = entries_of(pid, "fd");
	usage.threads = entries_of(pid, "task");
	kill(pid, SIGKILL);
	must(wait4(pid, NULL, 0, &resources));
	usage.resident_mb = (double)resources.ru_maxrss * 1024 / 1e6;
	return usage;
}

/* At least @rows must have been printed, or the figure would flatter. */
static struct usage own_refresh(const char *options, int rows, int refreshes)
{
	struct usage usage = watch(format(MEMBWTOP " -i1 %s", options), refreshes);

	if (shell("[ $(grep -o 6-membwtop %s | wc -l) -ge %d ]", output_path(), rows))
		bail_out("'%s' printed too few rows", options);
	return usage;
}

static double peer_refresh(const char *command)
{
	double work;

	bench_setting_up(true);
	work = watch(command, 1).work;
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

/* In MB: 10 for up to 10,000 threads. */
static double resident_limit(void)
{
	return threads > 10000 ? threads / 1000.0 : 10;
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

static void record(void)
{
	struct usage own = own_refresh("-H --record $TMPDIR/recording", threads / 100, 4);

	compare("-H --record", own.work, NULL, 0, 0);
	limit("-H --record: resident", "MB", own.resident_mb, resident_limit());
}

static void replay(double top)
{
	siginfo_t ended;
	pid_t pid;

	if (shell(MEMBWTOP " -H --all --format json -n1 -o $TMPDIR/one && "
		  "for i in $(seq %d); do cat $TMPDIR/one; done >$TMPDIR/all", REPLAYED))
		bail_out("cannot record");
	pid = start(MEMBWTOP " --all --replay $TMPDIR/all");
	must(waitid(P_PID, pid, &ended, WEXITED | WNOWAIT));
	compare("--all --replay", work_of(pid) / REPLAYED, "top -H -b", top, 1);
	if (wait_for(pid))
		bail_out("cannot replay");
}

static void as_root(bool every_path)
{
	double ratio = threads >= 2000 ? 0.05 : 1, top = peer_refresh("top -H -b -d1");
	struct usage own = own_refresh("-H", threads / 100, 4);

	compare("-H", own.work, "top -H -b", top, ratio);
	compare("-H", own.work, "pidstat -t", peer_refresh("pidstat -t 10"), ratio);
	limit("-H: resident", "MB", own.resident_mb, resident_limit());
	limit("-H: descriptors", "", own.descriptors, 4);
	limit("-H: own threads", "", own.threads, 1);
	record();
	if (every_path) {
		every_format(top);
		replay(top);
	}
}

static void as_user(void)
{
	struct usage own;

	must(setrlimit(RLIMIT_NPROC, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }));
	become_user(ORDINARY_USER);
	crowd = crowd_start(threads);
	own = own_refresh("-H", threads / 100, 1);
	compare("-H as a user", own.work, "top -H -b", peer_refresh("top -H -b -d1"), 1);
	limit("-H as a user: resident", "MB", own.resident_mb, resident_limit());
	own = own_refresh("", 1, 2);
	compare("as a user", own.work, "top -b", peer_refresh("top -b -d1"), 1);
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
