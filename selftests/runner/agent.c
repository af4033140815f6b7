// SPDX-License-Identifier: GPL-2.0-only
/*
 * The guest's half of selftests/run:
 *
 *	agent [NAME=VALUE]... -- SECONDS PROGRAM [SECONDS PROGRAM]...
 *
 * Runs each program between two marker lines, and then puts the machine back
 * as it was. Where it cannot, it stops, and the rest get another boot.
 */
#include <ftw.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/xeon.h"
#include "lib/module.h"

/* What selftests/vm sets TMPDIR to. */
#define SCRATCH		"/run/tmp"
/* Bad page, oops, warning and soft lockup. */
#define FATAL_TAINTS	(1 << 5 | 1 << 7 | 1 << 9 | 1 << 14)

static void interrupt_wait(int signal)
{
}

/* Returns how the test ended badly, or "". */
static const char *run_test(const char *program, unsigned int seconds)
{
	int status;
	pid_t pid;

	pid = (pid_t)must(fork());
	if (!pid) {
		setsid();
		execl(program, program, NULL);
		bail_out("cannot run %s: %m", program);
	}
	alarm(seconds);
	if (waitpid(pid, &status, 0) < 0)
		return "timed out";
	alarm(0);

	if (file_number("/proc/sys/kernel/tainted") & FATAL_TAINTS)
		return "the kernel reported a bug";
	if (WIFSIGNALED(status))
		return format("killed by signal %d", WTERMSIG(status));
	return status ? format("exit status %d", WEXITSTATUS(status)) : "";
}

/* The agent is a subreaper: whatever a test left running becomes its child. */
static void kill_descendants(void)
{
	do {
		char *list = file_read("/proc/thread-self/children");

		while (list && *list) {
			pid_t child = (pid_t)strtol(list, &list, 10);

			if (child <= 0)
				break;
			kill(child, SIGKILL);
		}
		while (waitpid(-1, NULL, WNOHANG) > 0)
			;
	} while (wait(NULL) > 0);
}

static int remove_below_top(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	if (walk->level)
		(void)remove(path);
	return 0;
}

static void empty_directory(const char *path)
{
	nftw(path, remove_below_top, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* The module's parameters in one string, which is empty while it is not loaded. */
static char *describe_module(void)
{
	const char *text = "";
	glob_t files;

	if (glob("/sys/module/membw/parameters/*", 0, NULL, &files))
		return strdup(text);
	for (size_t i = 0; i < files.gl_pathc; i++)
		text = format("%s%s\n", text, file_read(files.gl_pathv[i]) ?: "");
	globfree(&files);
	return strdup(text);
}

static bool module_is(const char *wanted)
{
	char *present = describe_module();
	bool same = !strcmp(present, wanted);

	free(present);
	return same;
}

static bool restore_machine(const char *module_at_boot)
{
	if (xeon_present())
		xeon_set("cache=1");
	empty_directory(CGROUP_ROOT);
	empty_directory(SCRATCH);
	if (!module_is(module_at_boot)) {
		knob_write("mode", "default");
		knob_write("enabled", "1");
		knob_write("period_ms", format("%d", DEFAULT_PERIOD_MS));
	}
	if (!module_is(module_at_boot)) {
		module_unload();
		if (*module_at_boot)
			module_load("");
	}
	return module_is(module_at_boot) &&
	       !(file_number("/proc/sys/kernel/tainted") & FATAL_TAINTS);
}

int main(int argc, char **argv)
{
	char *module_at_boot = describe_module();
	int i;

	setlinebuf(stdout);
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	must(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL));

	for (i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
		must(putenv(argv[i]));
	for (i++; i + 1 < argc; i += 2) {
		char ending[64];

		printf("\n@@ begin\n");
		snprintf(ending, sizeof(ending), "%s",
			 run_test(argv[i + 1], strtoul(argv[i], NULL, 10)));
		kill_descendants();
		printf("\n@@ end %s\n", ending);
		if (i + 2 < argc && (*ending || !restore_machine(module_at_boot)))
			break;
	}
	free(module_at_boot);
	return EXIT_SUCCESS;
}
