// SPDX-License-Identifier: GPL-2.0-only
/* The boxes that this machine has, and the events to count in them. */
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <asm/cpufeature.h>

#include "../xeon.h"
#include "box.h"
#include "imc.h"

/* Keeps the channels of a package's second die apart from those of its first. */
#define DIE_CHANNELS	128

LIST_HEAD(membw_boxes);
struct membw_imc_event membw_imc_events[MEMBW_IMC_EVENTS] __ro_after_init;

static unsigned short imc_read_event[2], imc_write_event[2];
module_param_array(imc_read_event, ushort, NULL, 0444);
MODULE_PARM_DESC(imc_read_event, "Controller event for reads, as umask << 8 | event; one for each sub-channel");
module_param_array(imc_write_event, ushort, NULL, 0444);
MODULE_PARM_DESC(imc_write_event, "Controller event for writes, likewise");

/* Adds a copy of @found, or else releases what it holds. */
int __init membw_box_add(const struct membw_box *found)
{
	struct membw_box *box = kmemdup(found, sizeof(*found), GFP_KERNEL), *other;

	if (!box) {
		found->ops->release(found);
		return -ENOMEM;
	}
	box->unfreeze_msr = box->unfreeze_msr ?: membw_xeon->imc->unfreeze_msr;

	list_for_each_entry(other, &membw_boxes, link) {
		if (other->socket == box->socket && other->channel == box->channel)
			box->channel += DIE_CHANNELS;
		else if (other->socket > box->socket ||
			 (other->socket == box->socket && other->channel > box->channel))
			break;
	}
	list_add_tail(&box->link, &other->link);
	return 0;
}

bool __init membw_socket_has_box(unsigned int socket)
{
	const struct membw_box *box;

	list_for_each_entry(box, &membw_boxes, link)
		if (box->socket == socket)
			return true;
	return false;
}

static int __init override_events(enum membw_count count, const unsigned short *configs)
{
	const struct membw_imc *imc = membw_xeon->imc;
	unsigned int i, used = 0;

	if (!configs[0])
		return 0;
	if (imc->find == membw_imc_find_free_running) {
		pr_err("this CPU's controllers have fixed counters, and take no event\n");
		return -EINVAL;
	}
	for (i = 0; i < MEMBW_IMC_EVENTS && used < 2; i++)
		if (imc->events[i].name && imc->events[i].count == count && configs[used])
			membw_imc_events[i].config = configs[used++];
	return 0;
}

bool membw_imc_can_count(enum membw_count count)
{
	unsigned int i;

	for (i = 0; i < MEMBW_IMC_EVENTS; i++)
		if (membw_imc_events[i].name && membw_imc_events[i].count == count)
			return !list_empty(&membw_boxes);
	return false;
}

bool membw_imc_has_hbm(void)
{
	const struct membw_box *box;

	list_for_each_entry(box, &membw_boxes, link)
		if (box->hbm)
			return true;
	return false;
}

/* Adds the events behind @counts, and their formulas, to @info. */
void membw_imc_describe(struct membw_info *info, u32 counts)
{
	const struct membw_imc_event *source;

	for (source = membw_imc_events; source < membw_imc_events + MEMBW_IMC_EVENTS; source++) {
		struct membw_event *event = &info->events[info->num_events];
		char *formula = info->controller_formulas[source->count];
		size_t length = strlen(formula);

		if (!source->name || !(counts & BIT(source->count)))
			continue;
		strscpy(event->name, source->name, sizeof(event->name));
		event->config = source->config;
		event->unit = MEMBW_UNIT_CONTROLLER;
		event->bytes_per_count = MEMBW_LINE_BYTES;
		info->num_events++;

		scnprintf(formula + length, MEMBW_TEXT_SIZE - length, "%s64 * %s%s",
			  length ? " + " : "", source->name,
			  membw_imc_has_hbm() ? " (32 * on HBM channels)" : "");
	}
}

void membw_boxes_exit(void)
{
	struct membw_box *box, *next;

	list_for_each_entry_safe(box, next, &membw_boxes, link) {
		box->ops->release(box);
		kfree(box);
	}
}

/* Finding no box is no error. */
int __init membw_boxes_init(void)
{
	const struct membw_imc *imc = membw_xeon->imc;
	int err;

	/* A guest sees its host's model number, but never its controllers. */
	if (!imc || boot_cpu_has(X86_FEATURE_HYPERVISOR))
		return 0;

	memcpy(membw_imc_events, imc->events, sizeof(imc->events));
	err = override_events(MEMBW_READ, imc_read_event) ?:
	      override_events(MEMBW_WRITE, imc_write_event) ?: imc->find(imc);
	if (err)
		membw_boxes_exit();
	return err;
}
