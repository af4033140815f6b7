// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who did what. The model watches each CPU's current-task pointer and reads the kernel's own
 * structures, so it owes nothing to the module and costs the guest no instruction.
 */
#include "model.h"

/* A thread, process or cgroup. None is ever freed: cached lines and old accounts refer to them. */
struct identity {
	uint64_t id;
	uint64_t start_time;		/* tells two holders of a pid apart */
	const struct identity *parent;
	struct account *account;	/* a thread's latest */
};

struct account idle_account, device_account;

static struct xeon_layout layout;
static GHashTable *threads, *processes, *cgroups;
static GPtrArray *accounts;

bool truth_set_layout(struct cpu *cpu, uint64_t address)
{
	if (accounts)
		return false;
	threads = g_hash_table_new(g_int64_hash, g_int64_equal);
	processes = g_hash_table_new(g_int64_hash, g_int64_equal);
	cgroups = g_hash_table_new(g_int64_hash, g_int64_equal);
	accounts = g_ptr_array_new();
	return xeon_copy_virtual(cpu->index, address, &layout, sizeof(layout), false);
}

/* 0 if the kernel is not mapped just now. */
static uint64_t peek(const struct cpu *cpu, uint64_t address)
{
	uint64_t value;

	return xeon_copy_virtual(cpu->index, address, &value, sizeof(value), false) ? value : 0;
}

static struct identity *identify(GHashTable *table, uint64_t id, uint64_t start_time, bool *is_new)
{
	struct identity *identity = g_hash_table_lookup(table, &id);

	*is_new = !identity || identity->start_time != start_time;
	if (*is_new) {
		identity = g_new0(struct identity, 1);
		identity->id = id;
		identity->start_time = start_time;
		g_hash_table_replace(table, &identity->id, identity);
	}
	return identity;
}

/* NULL for the idle task. */
static struct identity *identify_task(const struct cpu *cpu, GHashTable *table, uint64_t task,
				      bool *is_new)
{
	uint32_t pid = peek(cpu, task + layout.task_pid);

	*is_new = false;
	return pid ? identify(table, pid, peek(cpu, task + layout.task_start_time), is_new) : NULL;
}

static const struct identity *process_of(const struct cpu *cpu, uint64_t task)
{
	const struct identity *first = NULL, **link = &first;
	bool is_new = true;

	while (is_new) {
		uint64_t leader = peek(cpu, task + layout.task_group_leader);
		struct identity *process = identify_task(cpu, processes, leader, &is_new);

		*link = process;
		if (is_new)
			link = &process->parent;
		task = peek(cpu, leader + layout.task_real_parent);
	}
	return first;
}

static const struct identity *cgroup_of(const struct cpu *cpu, uint64_t css_set)
{
	uint64_t address = peek(cpu, css_set + layout.css_set_cgroup);
	const struct identity *first = NULL, **link = &first;
	bool is_new = true;

	while (is_new && address) {
		uint64_t id = peek(cpu, peek(cpu, address + layout.cgroup_node) + layout.node_id);
		struct identity *cgroup = identify(cgroups, id, 0, &is_new);

		*link = cgroup;
		link = &cgroup->parent;
		address = peek(cpu, address + layout.cgroup_parent);
	}
	return first;
}

static void choose_account(struct cpu *cpu)
{
	const struct identity *cgroup;
	struct identity *thread;
	bool is_new;

	thread = identify_task(cpu, threads, cpu->task, &is_new);
	if (!thread) {
		cpu->account = &idle_account;
		return;
	}
	cpu->css_set = peek(cpu, cpu->task + layout.task_cgroups);
	cgroup = cgroup_of(cpu, cpu->css_set);
	if (is_new || thread->account->cgroup != cgroup) {
		thread->account = g_new0(struct account, 1);
		thread->account->thread = thread;
		thread->account->process = process_of(cpu, cpu->task);
		thread->account->cgroup = cgroup;
		g_ptr_array_add(accounts, thread->account);
	}
	cpu->account = thread->account;
}

void truth_follow_task(struct cpu *cpu)
{
	cpu_count_instructions(cpu);
	charge(cpu, XEON_SWITCHES, 1);
	cpu->task = peek(cpu, cpu->current_task_address);
	choose_account(cpu);
}

/* A running task can be moved; this notices by the end of its CPU's turn. */
void truth_follow_cgroup(struct cpu *cpu)
{
	uint64_t css_set;

	if (cpu->account == &idle_account)
		return;
	css_set = peek(cpu, cpu->task + layout.task_cgroups);
	if (css_set && css_set != cpu->css_set)
		choose_account(cpu);
}

static bool descends(const struct identity *identity, const struct identity *ancestor)
{
	while (identity && identity != ancestor)
		identity = identity->parent;
	return identity;
}

static uint64_t count_accounts(enum xeon_scope scope, uint64_t id, enum xeon_counter counter)
{
	GHashTable *table = scope == XEON_THREAD ? threads :
			    scope == XEON_CGROUP ? cgroups : processes;
	const struct identity *wanted = g_hash_table_lookup(table, &id);
	uint64_t sum = 0;

	if (!wanted && scope != XEON_TASKS)
		return XEON_UNKNOWN;
	for (unsigned int i = 0; i < accounts->len; i++) {
		const struct account *account = g_ptr_array_index(accounts, i);

		if (scope == XEON_TASKS ||
		    (scope == XEON_THREAD && account->thread == wanted) ||
		    (scope == XEON_PROCESS && account->process == wanted) ||
		    (scope == XEON_TREE && descends(account->process, wanted)) ||
		    (scope == XEON_CGROUP && descends(account->cgroup, wanted)))
			sum += account->counts[counter];
	}
	return sum;
}

static uint64_t count_channel(uint64_t socket, uint64_t number, enum xeon_counter counter)
{
	const struct channel *channel;

	if (socket >= settings.sockets || number >= MAX_CHANNELS || counter >= NR_MEMORY_COUNTERS)
		return XEON_UNKNOWN;
	channel = &channels[socket][number];
	if (channel->kind != CHANNEL_POPULATED && channel->kind != CHANNEL_EMPTY)
		return XEON_UNKNOWN;
	return channel->counts[counter];
}

static uint64_t count_socket(uint64_t socket, enum xeon_counter counter)
{
	uint64_t sum = 0;

	if (socket >= settings.sockets || counter >= NR_MEMORY_COUNTERS)
		return XEON_UNKNOWN;
	for (unsigned int i = 0; i < MAX_CHANNELS; i++)
		sum += channels[socket][i].counts[counter];
	return sum;
}

static uint64_t count_machine(enum xeon_counter counter)
{
	uint64_t sum = device_account.counts[counter];

	for (unsigned int i = 0; i < nr_cpus; i++)
		sum += cpus[i].counts[counter];
	return sum;
}

uint64_t truth_count(uint64_t scope, uint64_t id, uint64_t counter)
{
	if (!accounts || counter >= XEON_NR_COUNTERS || (scope == XEON_CPU && id >= nr_cpus))
		return XEON_UNKNOWN;
	if (counter >= NR_TASK_COUNTERS) {
		if (scope != XEON_MACHINE && scope != XEON_CPU)
			return XEON_UNKNOWN;
		return window_count(scope == XEON_CPU ? &cpus[id] : NULL, counter);
	}

	switch (scope) {
	case XEON_MACHINE:
		return count_machine(counter);
	case XEON_DEVICES:
		return counter < NR_MEMORY_COUNTERS ? device_account.counts[counter] : XEON_UNKNOWN;
	case XEON_SOCKET:
		return count_socket(id, counter);
	case XEON_CHANNEL:
		return count_channel(id >> 32, (uint32_t)id, counter);
	case XEON_CPU:
		return cpus[id].counts[counter];
	case XEON_TASKS:
	case XEON_THREAD:
	case XEON_PROCESS:
	case XEON_TREE:
	case XEON_CGROUP:
		return count_accounts(scope, id, counter);
	}
	return XEON_UNKNOWN;
}
