// SPDX-License-Identifier: GPL-2.0-or-later
/* From perf's counts to channels, sockets and the machine, less what cannot be believed. */
#include <math.h>

#include "perf.h"

/* Bytes a second, one way. The fastest channels, DDR5-8800, carry 70e9. */
#define POSSIBLE_RATE	128e9

/* Add what @channel moved since the last call. False if that is not known. */
static bool poll_channel(struct perf *perf, struct channel *channel, bool first)
{
	bool multiplexed = false, impossible = false;
	double bytes[2] = {};

	for (unsigned int i = 0; i < channel->pmu->num_events; i++) {
		struct counter_value before = channel->values[i], *now = &channel->values[i];
		double *sum = &bytes[i % 2];
		__u64 enabled_ns;

		if (!counter_read(channel->fds[i], now))
			*now = before;
		enabled_ns = now->enabled_ns - before.enabled_ns;
		*sum += counter_between(&before, now) * channel->pmu->platform->bytes_per_count;
		multiplexed |= now->running_ns - before.running_ns < enabled_ns;
		impossible |= per_second(*sum, enabled_ns) > POSSIBLE_RATE;
	}
	channel->state = "ok";
	if (first)
		return true;

	if (impossible) {
		channel->phantom = true;
		note("leaving out %s on socket %u (channel %u): its counts are impossible",
		     channel->pmu->pmu, channel->pmu->socket, channel->pmu->channel);
		return true;
	}
	if (isnan(bytes[0] + bytes[1])) {
		channel->state = "busy";
		return false;
	}
	if (multiplexed) {
		channel->state = "multiplexed";
		state_add(perf->machine.state, sizeof(perf->machine.state), "multiplexed");
	}
	channel->total.count[MEMBW_READ] += (__u64)bytes[0];
	channel->total.count[MEMBW_WRITE] += (__u64)bytes[1];
	return true;
}

static void poll_machine(struct perf *perf)
{
	struct machine *machine = &perf->machine;
	__u64 now = clock_ns(CLOCK_MONOTONIC);
	bool first = !machine->timestamp_ns, whole = true, any = false;

	snprintf(machine->state, sizeof(machine->state), "ok");
	machine->controllers = (struct membw_bytes){};
	for (struct channel *channel = perf->channels; channel < perf->channels + perf->count;
	     channel++) {
		bool known = channel->phantom || poll_channel(perf, channel, first);

		channel->total.valid = COUNTS_DRAM;
		bytes_add(machine->controllers.count, &channel->total);
		if (channel->phantom) {
			channel->state = "phantom-counts";
			state_add(machine->state, sizeof(machine->state), channel->state);
		}
		if (channel->phantom || !known)
			channel->total.valid = 0;
		whole &= known;
		any |= !channel->phantom;
	}
	if (!whole)
		state_add(machine->state, sizeof(machine->state), "total-partial");
	if (any)
		machine->controllers.valid = COUNTS_DRAM;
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
	struct observation socket = { controller_identity(number, MEMBW_WHOLE_SOCKET, "ok") };

	for (; channel < end && channel->pmu->socket == number; channel++) {
		struct observation seen = {
			controller_identity(number, channel->pmu->channel, channel->state),
			channel->total
		};

		ledger_observe(ledger, KIND_CHANNEL, &seen);
		/* A channel that drops out keeps its past, or the sum would fall. */
		seen.bytes.valid = COUNTS_DRAM;
		bytes_add(socket.bytes.count, &seen.bytes);
		socket.bytes.valid |= channel->total.valid;
		if (!channel->total.valid && !channel->phantom)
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
