// SPDX-License-Identifier: GPL-2.0-only
/* Which channel holds a line, and the traffic of every channel. */
#include "model.h"

#define MIB_SHIFT		(20 - LINE_SHIFT)
/* q35 puts what exceeds 2 GiB of a large memory at 4 GiB. */
#define HOLE_START_MIB		2048
#define HOLE_END_MIB		4096

#define INTERLEAVE_BITS		10
#define INTERLEAVE_SLOTS	(1 << INTERLEAVE_BITS)
/* Channel n of a node gets BASE_WEIGHT + n shares, so that mixing up two channels shows. */
#define BASE_WEIGHT		32

#define PLAIN_CHANNELS		0x3f	/* where the guest cannot see them */
#define ONE_CONTROLLER		0x0f
#define FIRST_PHANTOM		4

struct node {
	unsigned int socket, cluster;
	enum tier tier;
	struct channel *interleave[INTERLEAVE_SLOTS];
};

struct channel channels[MAX_SOCKETS][MAX_CHANNELS];

static struct node **node_of_mib;
static size_t total_mib;

static void populate(struct channel *socket_channels, unsigned int socket)
{
	const struct uncore *uncore = generation->uncore;
	uint32_t mask = uncore ? uncore->channels : PLAIN_CHANNELS;

	if (settings.phantom_channels) {
		mask = ONE_CONTROLLER;
		socket_channels[FIRST_PHANTOM].kind = socket % 2 ? CHANNEL_JUNK : CHANNEL_MIRROR;
		socket_channels[FIRST_PHANTOM + 1].kind = socket_channels[FIRST_PHANTOM].kind;
	}
	/* Where only whole controllers can be missing, the second one is. */
	if (settings.channel_gaps)
		mask &= uncore && uncore->method == BY_MMIO ? ~(BIT(3) | BIT(4)) : ~BIT(1);
	for (unsigned int i = 0; i < XEON_FIRST_HBM_CHANNEL; i++)
		if (mask & BIT(i))
			socket_channels[i].kind = CHANNEL_POPULATED;
	if (settings.empty_channel)
		socket_channels[g_bit_storage(mask) - 1].kind = CHANNEL_EMPTY;
	if (settings.tier == TIER_HBM)
		for (unsigned int i = 0; i < NR_HBM_CHANNELS; i++)
			socket_channels[XEON_FIRST_HBM_CHANNEL + i].kind = CHANNEL_POPULATED;
}

static void add_node(unsigned int socket, unsigned int cluster, enum tier tier, size_t mib)
{
	unsigned int clusters = tier ? 1 : settings.clusters, found = 0, nr_shares = 0, each;
	struct channel *shares[MAX_CHANNELS * (BASE_WEIGHT + MAX_CHANNELS)], *usable[MAX_CHANNELS];
	unsigned int first = tier == TIER_HBM ? XEON_FIRST_HBM_CHANNEL : 0;
	unsigned int end = tier == TIER_HBM ? MAX_CHANNELS : XEON_FIRST_HBM_CHANNEL;
	struct node *node = g_new0(struct node, 1);

	*node = (struct node){ .socket = socket, .cluster = cluster, .tier = tier };
	for (unsigned int i = first; i < end; i++)
		if (channels[socket][i].kind == CHANNEL_POPULATED)
			usable[found++] = &channels[socket][i];
	each = (found + clusters - 1) / clusters;
	for (unsigned int i = cluster * each; i < MIN(found, (cluster + 1) * each); i++)
		for (unsigned int share = 0; share < BASE_WEIGHT + i; share++)
			shares[nr_shares++] = usable[i];
	g_assert(nr_shares);
	for (unsigned int slot = 0; slot < INTERLEAVE_SLOTS; slot++)
		node->interleave[slot] = shares[slot * nr_shares / INTERLEAVE_SLOTS];

	node_of_mib = g_renew(struct node *, node_of_mib, total_mib + mib);
	while (mib--)
		node_of_mib[total_mib++] = node;
}

/* Nodes lie in memory in the order of their numbers: all DRAM, then each socket's other tier. */
void memory_init(void)
{
	for (unsigned int socket = 0; socket < settings.sockets; socket++) {
		populate(channels[socket], socket);
		for (unsigned int cluster = 0; cluster < settings.clusters; cluster++)
			add_node(socket, cluster, TIER_NONE, settings.node_mib);
	}
	for (unsigned int socket = 0; settings.tier && socket < settings.sockets; socket++)
		add_node(socket, 0, settings.tier, settings.tier_mib);
}

static const struct node *home(uint32_t line)
{
	size_t mib = line >> MIB_SHIFT;

	if (mib >= HOLE_END_MIB)
		mib -= HOLE_END_MIB - HOLE_START_MIB;
	/* Beyond RAM there is only the firmware's ROM. */
	return node_of_mib[mib < total_mib ? mib : 0];
}

static inline void count_line(struct cpu *cpu, struct account *account, struct channel *channel,
			      unsigned int counter)
{
	cpu->counts[counter] += LINE_SIZE;
	account->counts[counter] += LINE_SIZE;
	channel->counts[counter] += LINE_SIZE;
}

/* Moves a line between memory and @socket, for @account. Returns what kind of memory it is. */
enum supplier memory_transfer(struct cpu *cpu, unsigned int socket, struct account *account,
			      uint32_t line, bool write)
{
	const struct node *node = home(line);
	uint32_t hash = line / 2 * 0x9e3779b1U;
	struct channel *channel = node->interleave[hash >> (32 - INTERLEAVE_BITS)];
	bool remote = node->socket != socket;

	if (node->tier == TIER_PMEM || node->tier == TIER_CXL) {
		count_line(cpu, account, channel, XEON_PMEM_READ_BYTES + write);
		/* CXL memory is not behind the memory controllers. */
		channel->signals[PMEM_READS + write] += node->tier == TIER_PMEM;
	} else {
		/* An HBM access moves half a line. */
		channel->signals[(line % 2 ? READS_1 : READS_0) + write] += node->tier ? 2 : 1;
		channel->signals[(remote ? REMOTE_READS : LOCAL_READS) + write]++;
		count_line(cpu, account, channel, XEON_READ_BYTES + write);
		if (remote)
			count_line(cpu, account, channel, XEON_REMOTE_READ_BYTES + write);
	}

	if (node->tier)
		return remote ? REMOTE_TIER : LOCAL_TIER;
	if (remote)
		return REMOTE_DRAM;
	return node->cluster == cpu->cluster ? LOCAL_DRAM : OTHER_CLUSTER_DRAM;
}

/* @signal is one of READS_0 to WRITES_1. */
void memory_device_transfer(struct channel *channel, enum channel_signal signal, uint64_t lines)
{
	bool write = signal == WRITES_0 || signal == WRITES_1;

	channel->signals[signal] += lines;
	channel->signals[DEVICE_READS + write] += lines;
	channel->counts[XEON_READ_BYTES + write] += lines * LINE_SIZE;
	device_account.counts[XEON_READ_BYTES + write] += lines * LINE_SIZE;
}

/* Catches up with the device that writes to all DRAM channels in turn, a page at a time. */
void memory_run_devices(void)
{
	static const unsigned int page_lines = 64;
	static uint64_t last_ns, owed_millibytes;
	static unsigned int turn;
	uint64_t now = xeon_clock_ns(), page = 1000ULL * page_lines * LINE_SIZE;

	if (now <= last_ns)
		return;
	if (settings.cache)
		owed_millibytes += (now - last_ns) * settings.dma;
	last_ns = now;
	while (owed_millibytes >= page) {
		struct channel *channel;

		turn = (turn + 1) % (settings.sockets * XEON_FIRST_HBM_CHANNEL);
		channel = &channels[turn % settings.sockets][turn / settings.sockets];
		if (channel->kind != CHANNEL_POPULATED)
			continue;
		memory_device_transfer(channel, WRITES_0, page_lines / 2);
		memory_device_transfer(channel, WRITES_1, page_lines / 2);
		owed_millibytes -= page;
	}
}
