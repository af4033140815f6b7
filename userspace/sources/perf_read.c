// SPDX-License-Identifier: GPL-2.0-or-later
/* From perf's counts to channels, sockets and the machine, less what cannot be believed. */
#include <math.h>
#include <string.h>

#include "perf.h"

/* Bytes a second, one way. The fastest channels, DDR5-8800, carry 70e9. */
#define POSSIBLE_RATE		128e9
#define STATE_IMPOSSIBLE	"phantom-counts"

/* Add what @channel moved since the last call, if that is known, and say how it went. */
static const char *poll_channel(struct channel *channel, bool first)
{
	bool multiplexed = false, impossible = false, stale = channel->unread;
	double bytes[2] = {};

	channel->unread = false;
	for (unsigned int i = 0; i < channel->pmu->num_events; i++) {
		struct counter_value before = channel->values[i], *now = &channel->values[i];
		double *sum = &bytes[i % 2];
		__u64 enabled_ns;

		channel->unread |= !counter_read(channel->fds[i], now);
		enabled_ns = now->enabled_ns - before.enabled_ns;
		*sum += counter_between(&before, now) * channel->pmu->platform->bytes_per_count;
		multiplexed |= now->running_ns - before.running_ns < enabled_ns;
		impossible |= per_second(*sum, enabled_ns) > POSSIBLE_RATE;
	}
	channel->total.valid = first ? COUNTS_DRAM : 0;
	if (first)
		return "ok";
	if (stale || channel->unread)
		return "unreadable";
	if (impossible)
		return STATE_IMPOSSIBLE;
	if (isnan(bytes[0] + bytes[1]))
		return "busy";

	channel->proven |= bytes[0] + bytes[1] > 0;
	channel->total.valid = COUNTS_DRAM;
	channel->total.count[MEMBW_READ] += (__u64)bytes[0];
	channel->total.count[MEMBW_WRITE] += (__u64)bytes[1];
	return multiplexed ? "multiplexed" : "ok";
}

static bool counts_impossibly(const struct channel *channel)
{
	return !strcmp(channel->state, STATE_IMPOSSIBLE);
}

/* Whether sums lack this channel's traffic. A phantom has none. */
static bool is_missed(const struct channel *channel)
{
	return !channel->total.valid && (channel->proven || !counts_impossibly(channel));
}

/* A channel that drops out keeps its past, or the sum would fall. */
static void add_channel(struct membw_bytes *sum, const struct channel *channel)
{
	sum->count[MEMBW_READ] += channel->total.count[MEMBW_READ];
	sum->count[MEMBW_WRITE] += channel->total.count[MEMBW_WRITE];
	if (channel->total.valid || is_missed(channel))
		sum->valid = COUNTS_DRAM;
}

static void poll_machine(struct perf *perf)
{
	struct machine *machine = &perf->machine;
	__u64 now = clock_ns(CLOCK_MONOTONIC);
	bool first = !machine->timestamp_ns, whole = true;

	snprintf(machine->state, sizeof(machine->state), "ok");
	machine->controllers = (struct membw_bytes){};
	for (struct channel *channel = perf->channels; channel < perf->channels + perf->count;
	     channel++) {
		channel->state = poll_channel(channel, first);
		add_channel(&machine->controllers, channel);
		whole &= !is_missed(channel);
		if (counts_impossibly(channel) || !strcmp(channel->state, "multiplexed"))
			state_add(machine->state, sizeof(machine->state), channel->state);
		if (counts_impossibly(channel) && !channel->noted) {
			note("leaving out %s on socket %u (channel %u) while it counts impossibly",
			     channel->pmu->pmu, channel->pmu->socket, channel->pmu->channel);
			channel->noted = true;
		}
	}
	if (!whole)
		state_add(machine->state, sizeof(machine->state), "total-partial");
	if (whole && !first)
		machine->controllers_measured_ns += now - machine->timestamp_ns;
	machine->timestamp_ns = now;
}

/* Returns the first channel of the next socket. */
static const struct channel *observe_socket(const struct perf *perf, struct ledger *ledger,
					    const struct channel *channel)
{
	const struct channel *end = perf->channels + perf->count;
	const __u32 number = channel->pmu->socket;
	struct observation socket = {
		controller_identity(number, MEMBW_WHOLE_SOCKET, "ok"), .stood_still = true
	};

	for (; channel < end && channel->pmu->socket == number; channel++) {
		struct observation seen = {
			controller_identity(number, channel->pmu->channel, channel->state),
			channel->total, .stood_still = true
		};

		ledger_observe(ledger, KIND_CHANNEL, &seen);
		add_channel(&socket.bytes, channel);
		if (is_missed(channel))
			socket.who.name = "partial";
	}
	ledger_observe(ledger, KIND_SOCKET, &socket);
	return channel;
}

enum reading perf_read(struct source *source, struct ledger *ledger,
		       const struct request *request)
{
	struct perf *perf = (struct perf *)source;
	const struct channel *channel = perf->channels;

	poll_machine(perf);
	ledger_begin(ledger, &perf->machine, KINDS_CONTROLLER);
	while (channel < perf->channels + perf->count)
		channel = observe_socket(perf, ledger, channel);
	return READING_TAKEN;
}
