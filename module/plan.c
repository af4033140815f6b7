// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the core events: which of them work here, and which each mode uses. */
#include <linux/kernel.h>
#include <linux/moduleparam.h>

#include "imc/imc.h"
#include "plan.h"
#include "proof.h"

/* LONGEST_LAT_CACHE.MISS: architectural, by the Intel SDM, volume 3B. */
#define LLC_MISSES	0x412e

const char * const membw_mode_names[MEMBW_MODES] = {
	[MEMBW_MODE_DEFAULT]	= "default",
	[MEMBW_MODE_NUMA]	= "numa",
	[MEMBW_MODE_PMEM]	= "pmem",
	[MEMBW_MODE_STORES]	= "stores",
	[MEMBW_MODE_SHARED]	= "shared",
};

/* Remote and persistent memory may not exist, so no walk can prove those. */
static const struct {
	const char *name;
	unsigned long walks;
} roles[MEMBW_ROLES] = {
	[MEMBW_ROLE_READ]	= { "dram_reads", MEMBW_SEES_LOAD_MISSES },
	[MEMBW_ROLE_OWN]	= { "owned_lines", MEMBW_SEES_STORE_MISSES | MEMBW_SEES_NT_STORES },
	[MEMBW_ROLE_DIRTY]	= { "dirty_evictions", MEMBW_SEES_UPDATES },
	[MEMBW_ROLE_REMOTE]	= { "remote_reads" },
	[MEMBW_ROLE_PMEM]	= { "pmem_reads" },
	[MEMBW_ROLE_STORES]	= { "retired_stores", MEMBW_SEES_UPDATES },
	[MEMBW_ROLE_LLC_MISSES]	= { "llc_misses", MEMBW_SEES_LOAD_MISSES },
};

#define OVERRIDE(name, what) \
	static unsigned long long name[2]; \
	module_param_array(name, ullong, NULL, 0444); \
	MODULE_PARM_DESC(name, "Core event for " what ", as perf's config[,config1]")

OVERRIDE(read_event, "lines read from DRAM");
OVERRIDE(own_event, "lines fetched for ownership or stored non-temporally");
OVERRIDE(dirty_event, "dirty evictions");
OVERRIDE(remote_event, "lines read from remote DRAM");
OVERRIDE(pmem_event, "lines read from PMem or CXL memory");
OVERRIDE(stores_event, "retired stores");

static const unsigned long long * const overrides[MEMBW_ROLES] = {
	[MEMBW_ROLE_READ]	= read_event,
	[MEMBW_ROLE_OWN]	= own_event,
	[MEMBW_ROLE_DIRTY]	= dirty_event,
	[MEMBW_ROLE_REMOTE]	= remote_event,
	[MEMBW_ROLE_PMEM]	= pmem_event,
	[MEMBW_ROLE_STORES]	= stores_event,
};

/* What is known of this machine's events. */
struct findings {
	struct membw_core_event events[MEMBW_ROLES];
	bool works[MEMBW_ROLES];
	unsigned long own_sees;
	bool unproven;
};

/* Written only while the counters are stopped, under membw_lock. */
static struct findings known;

static struct membw_core_event choose_event(enum membw_role role)
{
	struct membw_core_event event = membw_xeon->events[role];

	if (role == MEMBW_ROLE_LLC_MISSES)
		return (struct membw_core_event){ LLC_MISSES };
	if (overrides[role][0])
		return (struct membw_core_event){ overrides[role][0], overrides[role][1] };

	/* HBM answers as PMem does, and counts as DRAM. */
	if (membw_imc_has_hbm()) {
		if (role == MEMBW_ROLE_READ)
			event.config1 = membw_xeon->read_with_hbm;
		if (role == MEMBW_ROLE_PMEM)
			event.config = 0;
	}
	return event;
}

/* Plain stores are still claimed as updates, so it is better to see only the others. */
static int try_nt_stores(struct membw_core_event *own, int seen)
{
	struct membw_core_event event = { own->config, membw_xeon->nt_stores };
	int instead;

	if (!event.config1 || own_event[0])
		return seen;
	instead = membw_prove(&event, roles[MEMBW_ROLE_OWN].walks);
	if (instead < 0 || !(instead & MEMBW_SEES_NT_STORES))
		return instead == -ENOMEM ? instead : seen;
	*own = event;
	return instead;
}

static int prove_role(struct findings *found, enum membw_role role)
{
	int seen;

	found->events[role] = choose_event(role);
	if (!found->events[role].config ||
	    (role == MEMBW_ROLE_LLC_MISSES && found->works[MEMBW_ROLE_READ]))
		return 0;

	seen = membw_prove(&found->events[role], roles[role].walks);
	if (role == MEMBW_ROLE_OWN && seen >= 0 && !(seen & MEMBW_SEES_NT_STORES))
		seen = try_nt_stores(&found->events[role], seen);
	if (seen == -ENOMEM)
		return seen;
	if (seen == -EBUSY) {
		found->unproven = true;
		seen = roles[role].walks;
	}
	if (seen < 0 && overrides[role] && overrides[role][0]) {
		pr_err("perf refuses %#llx,%#llx as the event for %s: error %d\n",
		       found->events[role].config, found->events[role].config1,
		       roles[role].name, seen);
		return -EINVAL;
	}

	found->works[role] = seen > 0 || (!seen && !roles[role].walks);
	if (role == MEMBW_ROLE_OWN)
		found->own_sees = max(seen, 0);
	return 0;
}

/* The counters must be stopped, as the proofs need them. A failure changes nothing. */
int membw_plan_prove_events(void)
{
	struct findings found = {};
	enum membw_role role;
	int err;

	for (role = 0; role < MEMBW_ROLES; role++) {
		err = prove_role(&found, role);
		if (err)
			return err;
	}
	if (!found.works[MEMBW_ROLE_READ] && !found.works[MEMBW_ROLE_LLC_MISSES]) {
		pr_err("no usable PMU: no event counts reads from memory\n");
		return -ENODEV;
	}
	for (role = 0; role < MEMBW_ROLE_LLC_MISSES; role++)
		if (found.events[role].config && roles[role].walks && !found.works[role])
			pr_notice("the event for %s does not count here\n", roles[role].name);
	known = found;
	return 0;
}

/* True if others held every counter, so that some event is taken on trust. */
bool membw_plan_is_unproven(void)
{
	return known.unproven;
}

static enum membw_role if_it_works(enum membw_role role)
{
	return known.works[role] ? role : MEMBW_ROLES;
}

static void assess_writes(struct membw_plan *plan)
{
	unsigned long sees = plan->roles[MEMBW_SLOT_OFFCORE] == MEMBW_ROLE_OWN ? known.own_sees : 0;
	bool dirty = plan->roles[MEMBW_SLOT_STORE] == MEMBW_ROLE_DIRTY;

	plan->own_is_read = sees & MEMBW_SEES_STORE_MISSES;
	if (!dirty && !plan->own_is_read) {
		plan->state |= MEMBW_STATE_NO_TASK_WRITES;
		return;
	}
	plan->valid |= BIT(MEMBW_WRITE);
	if (!dirty)
		plan->state |= MEMBW_STATE_UPDATES_UNSEEN;
	if (!(sees & MEMBW_SEES_NT_STORES))
		plan->state |= MEMBW_STATE_NT_STORES_UNSEEN;
	if (dirty && plan->mode == MEMBW_MODE_PMEM && membw_imc_can_count(MEMBW_PMEM_WRITE))
		plan->valid |= BIT(MEMBW_PMEM_WRITE);
}

/* Returns -EOPNOTSUPP if this machine lacks what @mode is for. */
int membw_plan_make(struct membw_plan *plan, enum membw_mode mode)
{
	bool offcore = known.works[MEMBW_ROLE_READ];

	*plan = (struct membw_plan){
		.mode = mode,
		.roles = {
			[MEMBW_SLOT_READ] = offcore ? MEMBW_ROLE_READ : MEMBW_ROLE_LLC_MISSES,
			[MEMBW_SLOT_OFFCORE] = MEMBW_ROLES,
			[MEMBW_SLOT_STORE] = if_it_works(MEMBW_ROLE_DIRTY),
		},
		.valid = BIT(MEMBW_READ),
		.state = offcore ? 0 : MEMBW_STATE_READS_FROM_LLC_MISSES,
	};

	switch (mode) {
	case MEMBW_MODE_DEFAULT:
		plan->roles[MEMBW_SLOT_OFFCORE] = if_it_works(MEMBW_ROLE_OWN);
		break;
	case MEMBW_MODE_NUMA:
		if (!offcore || !known.works[MEMBW_ROLE_REMOTE])
			return -EOPNOTSUPP;
		plan->roles[MEMBW_SLOT_OFFCORE] = MEMBW_ROLE_REMOTE;
		plan->valid |= BIT(MEMBW_REMOTE_READ);
		break;
	case MEMBW_MODE_PMEM:
		if (!offcore || !known.works[MEMBW_ROLE_PMEM])
			return -EOPNOTSUPP;
		plan->roles[MEMBW_SLOT_OFFCORE] = MEMBW_ROLE_PMEM;
		plan->valid |= BIT(MEMBW_PMEM_READ);
		break;
	case MEMBW_MODE_STORES:
		if (!known.works[MEMBW_ROLE_STORES] || !membw_imc_can_count(MEMBW_WRITE))
			return -EOPNOTSUPP;
		plan->roles[MEMBW_SLOT_STORE] = MEMBW_ROLE_STORES;
		plan->valid |= BIT(MEMBW_WRITE);
		return 0;
	case MEMBW_MODE_SHARED:
		break;
	}
	assess_writes(plan);
	return 0;
}

const struct membw_core_event *membw_plan_event(enum membw_role role)
{
	return &known.events[role];
}

const char *membw_role_name(enum membw_role role)
{
	return roles[role].name;
}
