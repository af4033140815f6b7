/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of the perf source, which perf.c opens and perf_read.c reads. */
#ifndef MEMBWTOP_PERF_H
#define MEMBWTOP_PERF_H

#include "counter.h"
#include "pmu.h"
#include "source.h"

struct channel {
	const struct pmu_channel *pmu;
	int fds[PMU_EVENTS_MAX];
	struct counter_value values[PMU_EVENTS_MAX];
	struct membw_bytes total;
	const char *state;
	bool unread;	/* @values are older than the last reading */
	bool proven;	/* it has counted something possible, so it is no phantom */
	bool noted;
};

struct perf {
	struct source source;
	struct pmu_channel *pmus;
	struct channel *channels;	/* by socket */
	size_t count;
	struct machine machine;
};

enum reading perf_read(struct source *source, struct ledger *ledger,
		       const struct request *request);

#endif
