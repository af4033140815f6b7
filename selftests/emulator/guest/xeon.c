// SPDX-License-Identifier: GPL-2.0-only
/* xeon: asks the emulated Xeon for the truth, and switches its faults. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../xeon.h"

static const char *const scope_names[XEON_NR_SCOPES] = {
	[XEON_MACHINE] = "machine",
	[XEON_TASKS] = "tasks",
	[XEON_DEVICES] = "devices",
	[XEON_SOCKET] = "socket",
	[XEON_CHANNEL] = "channel",
	[XEON_CPU] = "cpu",
	[XEON_THREAD] = "thread",
	[XEON_PROCESS] = "process",
	[XEON_TREE] = "tree",
	[XEON_CGROUP] = "cgroup",
};

static const char *const counter_names[XEON_NR_COUNTERS] = {
	[XEON_READ_BYTES] = "read_bytes",
	[XEON_WRITE_BYTES] = "write_bytes",
	[XEON_REMOTE_READ_BYTES] = "remote_read_bytes",
	[XEON_REMOTE_WRITE_BYTES] = "remote_write_bytes",
	[XEON_PMEM_READ_BYTES] = "pmem_read_bytes",
	[XEON_PMEM_WRITE_BYTES] = "pmem_write_bytes",
	[XEON_INSTRUCTIONS] = "instructions",
	[XEON_MSR_READS] = "msr_reads",
	[XEON_MSR_WRITES] = "msr_writes",
	[XEON_RDPMCS] = "rdpmcs",
	[XEON_PCI_ACCESSES] = "pci_accesses",
	[XEON_MMIO_ACCESSES] = "mmio_accesses",
	[XEON_LOCKED] = "locked",
	[XEON_INTERRUPTS] = "interrupts",
	[XEON_IPIS] = "ipis",
	[XEON_NMIS] = "nmis",
	[XEON_SWITCHES] = "switches",
	[XEON_TSX_FORCE_ABORTS] = "tsx_force_aborts",
	[XEON_LINES] = "lines",
	[XEON_WRITTEN_LINES] = "written_lines",
	[XEON_CONTENDED_LINES] = "contended_lines",
};

static _Noreturn void usage(void)
{
	fputs("usage: xeon machine|tasks|devices [COUNTER]\n"
	      "       xeon socket|cpu|thread|process|tree NUMBER [COUNTER]\n"
	      "       xeon channel SOCKET.CHANNEL [COUNTER]\n"
	      "       xeon cgroup DIRECTORY [COUNTER]\n"
	      "       xeon set NAME[=VALUE]...\n"
	      "       xeon flush\n", stderr);
	exit(2);
}

static int look_up(const char *const names[], int count, const char *name)
{
	for (int i = 0; i < count; i++)
		if (!strcmp(names[i], name))
			return i;
	warnx("unknown word '%s'", name);
	usage();
}

/* Reads the number at *@text, which @terminator must follow, and steps over both. */
static uint64_t parse_number(const char **text, char terminator)
{
	char *end;
	uint64_t number = strtoull(*text, &end, 10);

	if (end == *text || *end != terminator)
		usage();
	*text = end + 1;
	return number;
}

static uint64_t parse_id(enum xeon_scope scope, const char *text)
{
	struct stat directory;
	uint64_t socket;

	if (!text)
		usage();
	if (scope == XEON_CGROUP) {
		if (stat(text, &directory))
			err(1, "%s", text);
		return directory.st_ino;
	}
	socket = scope == XEON_CHANNEL ? parse_number(&text, '.') : 0;
	return XEON_CHANNEL_ID(socket, parse_number(&text, '\0'));
}

static void report(char **words)
{
	enum xeon_scope scope = look_up(scope_names, XEON_NR_SCOPES, *words++);
	uint64_t id = scope > XEON_DEVICES ? parse_id(scope, *words++) : 0;
	int only = *words ? look_up(counter_names, XEON_NR_COUNTERS, *words++) : -1;
	uint64_t counts[XEON_NR_COUNTERS];

	if (*words)
		usage();
	for (int i = 0; i < XEON_NR_COUNTERS; i++)
		counts[i] = only < 0 || i == only ? xeon_count(scope, id, i) : XEON_UNKNOWN;
	if (counts[only < 0 ? XEON_READ_BYTES : only] == XEON_UNKNOWN)
		errx(1, "the model has no such count for that %s", scope_names[scope]);

	for (int i = 0; i < XEON_NR_COUNTERS; i++) {
		if (i == only)
			printf("%" PRIu64 "\n", counts[i]);
		else if (counts[i] != XEON_UNKNOWN)
			printf("%s: %" PRIu64 "\n", counter_names[i], counts[i]);
	}
}

int main(int argc, char **argv)
{
	if (argc < 2)
		usage();
	if (!xeon_present())
		errx(1, "this is not the emulated Xeon; run me under selftests/vm");

	if (!strcmp(argv[1], "flush")) {
		xeon_flush();
	} else if (!strcmp(argv[1], "set")) {
		for (int i = 2; i < argc; i++)
			if (!xeon_set(argv[i]))
				errx(2, "the model refuses '%s'", argv[i]);
	} else {
		report(argv + 1);
	}
	return 0;
}
