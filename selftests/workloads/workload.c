// SPDX-License-Identifier: GPL-2.0-only
/* Runs one of the loops in kernels.c as a program. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "kernels.h"

#define THREADS_MAX	1024
#define EXIT_USAGE	2

static struct {
	const char *name;
	const char *ready;
	long mib, seconds, rate, cpu, node, seed, threads;
} options = { .cpu = -1, .node = LOCAL_NODE, .seed = 1, .threads = 1 };

static pthread_barrier_t all_prepared;

static _Noreturn void usage(FILE *stream, int status)
{
	fputs("Usage: workload NAME [OPTION]...\n"
	      "Runs until it is killed, or until a limit is reached.\n\n"
	      "  --mib N       stop once each thread has swept N MiB\n"
	      "  --seconds N   stop after N seconds\n"
	      "  --rate N      sweep at most N MiB a second in each thread\n"
	      "  --threads N   run N threads, each on memory of its own\n"
	      "  --cpu N       run on this CPU\n"
	      "  --node N      take memory from this NUMA node\n"
	      "  --seed N      seed the random accesses\n"
	      "  --ready FILE  create FILE once the memory has been filled\n\n", stream);
	for (const struct kernel *kernel = kernels; kernel->name; kernel++)
		fprintf(stream, "  %-12s  %s\n", kernel->name, kernel->summary);
	exit(status);
}

static long number(const char *option, long least, long most)
{
	char *end;
	long value = strtol(optarg, &end, 10);

	if (end == optarg || *end || value < least || value > most)
		errx(EXIT_USAGE, "--%s takes a number from %ld to %ld, not '%s'",
		     option, least, most, optarg);
	return value;
}

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "mib", required_argument, NULL, 'm' },
		{ "seconds", required_argument, NULL, 's' },
		{ "rate", required_argument, NULL, 'b' },
		{ "threads", required_argument, NULL, 't' },
		{ "cpu", required_argument, NULL, 'c' },
		{ "node", required_argument, NULL, 'n' },
		{ "seed", required_argument, NULL, 'S' },
		{ "ready", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int letter;

	while ((letter = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		switch (letter) {
		case 'm':
			options.mib = number("mib", 1, INT_MAX);
			break;
		case 's':
			options.seconds = number("seconds", 1, INT_MAX);
			break;
		case 'b':
			options.rate = number("rate", 1, INT_MAX);
			break;
		case 't':
			options.threads = number("threads", 1, THREADS_MAX);
			break;
		case 'c':
			options.cpu = number("cpu", 0, CPU_SETSIZE - 1);
			break;
		case 'n':
			options.node = number("node", 0, 62);
			break;
		case 'S':
			options.seed = number("seed", 0, LONG_MAX);
			break;
		case 'r':
			options.ready = optarg;
			break;
		case 'h':
			usage(stdout, EXIT_SUCCESS);
		default:
			usage(stderr, EXIT_USAGE);
		}
	}
	if (optind != argc - 1)
		usage(stderr, EXIT_USAGE);
	options.name = kernel_find(argv[optind])->name;
	if (!strcmp(argv[optind], "sleep"))
		options.rate = 10;
}

static void *run_thread(void *unused)
{
	long rate = options.rate;
	struct workload load;
	long long start;

	workload_init(&load, options.name, options.seed, (int)options.node);
	if (pthread_barrier_wait(&all_prepared) && options.ready)
		close((int)must(creat(options.ready, 0644)));

	start = now_ns();
	for (long mib = 1; !options.mib || mib <= options.mib; mib++) {
		long elapsed_ms;

		workload_run(&load, MIB);
		elapsed_ms = (now_ns() - start) / NSEC_PER_MSEC;
		if (options.seconds && elapsed_ms >= options.seconds * 1000)
			break;
		if (rate && mib * 1000 / rate > elapsed_ms)
			sleep_ms(mib * 1000 / rate - elapsed_ms);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS_MAX];
	long count;

	parse_options(argc, argv);
	count = options.threads;
	must(prctl(PR_SET_NAME, options.name));
	if (options.cpu >= 0)
		pin_to_cpu((int)options.cpu);

	must(-pthread_barrier_init(&all_prepared, NULL, count));
	for (long i = 1; i < count; i++)
		must(-pthread_create(&threads[i], NULL, run_thread, NULL));
	run_thread(NULL);
	for (long i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	return EXIT_SUCCESS;
}
