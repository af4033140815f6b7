// SPDX-License-Identifier: GPL-2.0-only
/* Describing the events and formulas in use. */
#include <linux/slab.h>

#include "imc/imc.h"
#include "info.h"
#include "period.h"

static void describe_core_events(struct membw_info *info, const struct membw_plan *plan)
{
	enum membw_slot slot;

	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		enum membw_role role = plan->roles[slot];
		struct membw_event *event = &info->events[info->num_events];

		if (role == MEMBW_ROLES)
			continue;
		strscpy(event->name, membw_role_name(role), sizeof(event->name));
		event->config = membw_plan_event(role)->config;
		event->config1 = membw_plan_event(role)->config1;
		event->unit = MEMBW_UNIT_CORE;
		event->bytes_per_count = role == MEMBW_ROLE_STORES ? 0 : MEMBW_LINE_BYTES;
		info->num_events++;
	}
}

static void describe_task_writes(char *text, const struct membw_plan *plan, bool checked)
{
	const char *read = membw_role_name(plan->roles[MEMBW_SLOT_READ]);
	bool owned = plan->roles[MEMBW_SLOT_OFFCORE] == MEMBW_ROLE_OWN;
	int length;

	length = scnprintf(text, MEMBW_TEXT_SIZE, "%s",
			   checked ? "the sockets' write_bytes, shared out by " : "64 * ");
	if (plan->mode == MEMBW_MODE_STORES)
		strlcat(text, membw_role_name(MEMBW_ROLE_STORES), MEMBW_TEXT_SIZE);
	else if (plan->roles[MEMBW_SLOT_STORE] != MEMBW_ROLE_DIRTY)
		strlcat(text, membw_role_name(MEMBW_ROLE_OWN), MEMBW_TEXT_SIZE);
	else
		scnprintf(text + length, MEMBW_TEXT_SIZE - length, "(%smin(dirty_evictions, %s)%s)",
			  !owned ? "" : checked ? "owned_lines, then " : "owned_lines + ", read,
			  plan->own_is_read ? " - owned_lines" : "");
}

static void describe_task_formulas(struct membw_info *info, const struct membw_plan *plan)
{
	static const enum membw_slot slot_of[MEMBW_TASK_COUNTS] = {
		[MEMBW_READ]		= MEMBW_SLOT_READ,
		[MEMBW_REMOTE_READ]	= MEMBW_SLOT_OFFCORE,
		[MEMBW_PMEM_READ]	= MEMBW_SLOT_OFFCORE,
	};
	unsigned long valid = plan->valid;
	unsigned int count;

	for_each_set_bit(count, &valid, MEMBW_TASK_COUNTS) {
		char *text = info->formulas[count];

		if (count == MEMBW_WRITE)
			describe_task_writes(text, plan, info->controller_formulas[count][0]);
		else if (count == MEMBW_PMEM_WRITE)
			scnprintf(text, MEMBW_TEXT_SIZE, "%s the PMem part of %s",
				  "the sockets' pmem_write_bytes, shared out by",
				  "min(dirty_evictions, dram_reads + pmem_reads)");
		else
			scnprintf(text, MEMBW_TEXT_SIZE, "64 * %s",
				  membw_role_name(plan->roles[slot_of[count]]));
	}
}

/* Returns an error, or a description for the caller to kfree(). */
struct membw_info *membw_info_get(void)
{
	struct membw_machine machine;
	struct membw_info *info;
	struct membw_plan plan;
	enum membw_mode mode;
	int err;

	err = membw_read(&machine, &membw_machine, sizeof(machine));
	if (err)
		return ERR_PTR(err);
	info = kzalloc(sizeof(*info), GFP_KERNEL_ACCOUNT);
	if (!info)
		return ERR_PTR(-ENOMEM);

	strscpy(info->version, MEMBW_VERSION, sizeof(info->version));
	strscpy(info->cpu, membw_xeon->name, sizeof(info->cpu));
	for (mode = 0; mode < MEMBW_MODES; mode++)
		if (!membw_plan_make(&plan, mode))
			info->modes |= BIT(mode);

	/* A plan of our own, as membw_plan may only be read under the lock. */
	membw_plan_make(&plan, machine.mode);
	describe_core_events(info, &plan);
	membw_imc_describe(info, machine.controllers.valid);
	describe_task_formulas(info, &plan);
	return info;
}
