// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory controllers through the kernel's perf drivers, without the module. */
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "formats/grid.h"
#include "perf.h"

static void close_channel(const struct channel *channel, unsigned int opened)
{
	while (opened--)
		close(channel->fds[opened]);
}

static void perf_close(struct source *source)
{
	struct perf *perf = (struct perf *)source;

	for (size_t i = 0; i < perf->count; i++)
		close_channel(&perf->channels[i], perf->channels[i].pmu->num_events);
	free(perf->channels);
	free(perf->pmus);
	free(perf);
}

/* Returns 0 or an errno. */
static int open_channel(struct channel *channel, const struct pmu_channel *pmu)
{
	channel->pmu = pmu;
	for (unsigned int i = 0; i < pmu->num_events; i++) {
		const __u64 *config = pmu->events[i].config;
		struct perf_event_attr attr = {
			.type = pmu->type,
			.config = config[0], .config1 = config[1], .config2 = config[2],
		};

		channel->fds[i] = counter_open(&attr, -1, (int)pmu->cpu);
		if (channel->fds[i] < 0) {
			int error = errno;

			close_channel(channel, i);
			return error;
		}
	}
	return 0;
}

static int compare_channels(const void *left, const void *right)
{
	const struct pmu_channel *a = left, *b = right;

	return compare_pids(&a->socket, &b->socket) ?: compare_pids(&a->channel, &b->channel);
}

/* Eight sockets of twelve channels take 384 descriptors; with HBM, far more. */
static void allow_descriptors(size_t count)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < count + 64) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct source *perf_open(void)
{
	struct perf *perf = zalloc(sizeof(*perf));
	size_t found;
	int error = 0;

	perf->source = (struct source){
		.name = "perf", .kinds = KINDS_CONTROLLER, .cheap = true,
		.read = perf_read, .close = perf_close,
	};
	perf->machine.load_id = 1;
	perf->pmus = pmu_find_channels("/sys", &found);
	perf->channels = zalloc((found + 1) * sizeof(*perf->channels));
	if (found)
		qsort(perf->pmus, found, sizeof(*perf->pmus), compare_channels);
	allow_descriptors(found * PMU_EVENTS_MAX);

	for (size_t i = 0; i < found && !error; i++) {
		error = open_channel(&perf->channels[perf->count], &perf->pmus[i]);
		perf->count += !error;
		/* intel_uncore's answer for a channel that only other sockets have. */
		if (error == EINVAL)
			error = 0;
	}
	if (!error && perf->count)
		return &perf->source;
	perf_close(&perf->source);
	errno = error ?: ENOENT;
	return NULL;
}

unsigned int perf_counters_needed(void)
{
	size_t count;
	struct pmu_channel *channels = pmu_find_channels("/sys", &count);
	unsigned int most = 0;

	for (size_t i = 0; i < count; i++)
		if (channels[i].num_events > most)
			most = channels[i].num_events;
	free(channels);
	return most;
}

void perf_print_events(FILE *out, const struct source *source)
{
	static const char *const titles[] = {
		">SOCKET", ">CHANNEL", "PMU", ">CPU", "COUNTS", "EVENT", ">CONFIG", ">BYTES", NULL
	};
	const struct perf *perf = (const struct perf *)source;
	struct libscols_table *grid = grid_new(titles);

	for (size_t i = 0; i < perf->count; i++) {
		const struct pmu_channel *pmu = perf->channels[i].pmu;

		for (unsigned int event = 0; event < pmu->num_events; event++) {
			struct libscols_line *line = grid_line(grid);

			grid_text(line, 0, "%u", pmu->socket);
			grid_text(line, 1, "%u", pmu->channel);
			grid_text(line, 2, "%s", pmu->pmu);
			grid_text(line, 3, "%u", pmu->cpu);
			grid_text(line, 4, "%s", event % 2 ? "writes" : "reads");
			grid_text(line, 5, "%s", pmu->events[event].name);
			grid_text(line, 6, "%#llx", pmu->events[event].config[0]);
			grid_text(line, 7, "%u", pmu->platform->bytes_per_count);
		}
	}
	fprintf(out, "source: perf\nplatform: %s\n\n", perf->channels[0].pmu->platform->name);
	grid_print(grid, out);
	fputs("\nread_bytes  = SUM(reads * BYTES)\n"
	      "write_bytes = SUM(writes * BYTES)\n"
	      "A multiplexed count is scaled by time enabled / time running.\n"
	      "A channel with impossible counts is left out of that interval. To find phantom\n"
	      "channels whose counts are believable takes the membw module.\n", out);
}
