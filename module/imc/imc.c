// SPDX-License-Identifier: GPL-2.0-only
/* The controllers as a whole: summing the boxes into sockets and the machine. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "../nap.h"
#include "../text.h"
#include "box.h"
#include "imc.h"

/* Enough to thaw a box and to find a phantom out, before anything is published. */
#define SETTLING_POLLS	4

static const char * const state_names[] = {
	[MEMBW_BOX_OK]			= "ok",
	[MEMBW_BOX_DISABLED]		= "disabled",
	[MEMBW_BOX_RESET]		= "reset",
	[MEMBW_BOX_BUSY]		= "busy",
	[MEMBW_BOX_FROZEN]		= "frozen",
	[MEMBW_BOX_OFFLINE]		= "offline",
	[MEMBW_BOX_UNREADABLE]		= "unreadable",
	[MEMBW_BOX_PHANTOM_COUNTS]	= "phantom-counts",
	[MEMBW_BOX_PHANTOM_DEAD]	= "phantom-dead",
	[MEMBW_BOX_PHANTOM_NO_DIMM]	= "phantom-no-dimm",
};

/* The published values: each socket, followed by its channels. */
static struct membw_channel *rows __ro_after_init;
static unsigned int row_count __ro_after_init;
/* Some package has CPUs and no box. */
static bool socket_missing __ro_after_init;

static u32 chosen_counts;
static bool running, just_started;

static bool starts_socket(const struct membw_box *box)
{
	return list_is_first(&box->link, &membw_boxes) ||
	       list_prev_entry(box, link)->socket != box->socket;
}

static void settle(void)
{
	struct membw_box *box;
	unsigned int i;

	for (i = 0; i < SETTLING_POLLS; i++) {
		membw_nap(200);
		list_for_each_entry(box, &membw_boxes, link)
			membw_box_poll(box);
	}
}

/* Shows those of @counts that the controllers have, and counts them if @run. */
void membw_imc_choose(u32 counts, bool run)
{
	unsigned long events = 0;
	struct membw_box *box;
	unsigned int i;

	chosen_counts = 0;
	for (i = 0; i < MEMBW_IMC_EVENTS; i++) {
		if (!membw_imc_events[i].name || !(counts & BIT(membw_imc_events[i].count)))
			continue;
		chosen_counts |= BIT(membw_imc_events[i].count);
		events |= run ? BIT(i) : 0;
	}
	just_started = run && !running;
	running = run;

	cpus_read_lock();
	list_for_each_entry(box, &membw_boxes, link)
		membw_box_choose(box, events);
	if (just_started)
		settle();
	cpus_read_unlock();
}

static void log_phantom(struct membw_box *box)
{
	if (box->logged)
		return;
	box->logged = true;
	pr_notice("leaving out socket %u channel %u: %s\n", box->socket, box->channel,
		  state_names[box->state]);
}

/* Adds the bytes since the last poll to @counted. */
enum membw_imc_result membw_imc_poll(u64 *counted)
{
	bool partial = socket_missing, any_real = false, socket_real = true;
	enum membw_count count;
	struct membw_box *box;
	bool paused = just_started || !running;

	just_started = false;
	cpus_read_lock();
	list_for_each_entry(box, &membw_boxes, link) {
		membw_box_poll(box);
		if (starts_socket(box)) {
			partial |= !socket_real;
			socket_real = false;
		}
		if (membw_box_is_phantom(box)) {
			log_phantom(box);
			continue;
		}
		socket_real = true;
		any_real = true;
		partial |= box->state != MEMBW_BOX_OK;
		for (count = 0; count < MEMBW_COUNTS; count++) {
			box->total[count] += box->fresh[count];
			counted[count] += box->fresh[count];
		}
	}
	cpus_read_unlock();

	if (!any_real)
		return MEMBW_IMC_NONE;
	if (running && (partial || !socket_real))
		return MEMBW_IMC_PARTIAL;
	return paused ? MEMBW_IMC_PAUSED : MEMBW_IMC_WHOLE;
}

/* A sum keeps what a channel once added to it, and so is valid once any channel has been. */
static void add_to_sum(struct membw_bytes *sum, const struct membw_box *box)
{
	enum membw_count count;

	if (box->state <= MEMBW_BOX_RESET || box->total[MEMBW_READ])
		sum->valid = chosen_counts;
	for (count = 0; count < MEMBW_COUNTS; count++)
		if (chosen_counts & BIT(count))
			sum->count[count] += box->total[count];
}

static void set_state(struct membw_channel *row, const char *state)
{
	if (strcmp(row->state, state))
		strscpy_pad(row->state, state, sizeof(row->state));
}

/* Brings the rows, and the machine's @total, up to the last poll. */
void membw_imc_publish(struct membw_bytes *total)
{
	struct membw_channel *row = rows, *socket = rows;
	const struct membw_box *box;
	bool real = false, missed = false;

	*total = (struct membw_bytes){};
	list_for_each_entry(box, &membw_boxes, link) {
		if (starts_socket(box)) {
			socket = row++;
			socket->bytes = (struct membw_bytes){};
			real = false;
			missed = false;
		}
		add_to_sum(&socket->bytes, box);
		add_to_sum(total, box);
		if (!membw_box_is_phantom(box)) {
			real = true;
			missed |= box->state > MEMBW_BOX_DISABLED;
		}
		if (list_is_last(&box->link, &membw_boxes) ||
		    starts_socket(list_next_entry(box, link)))
			set_state(socket, real && !missed ? "ok" : "partial");

		membw_bytes_set(&row->bytes, box->total,
				box->state <= MEMBW_BOX_RESET ? chosen_counts : 0);
		set_state(row++, state_names[box->state]);
	}
}

unsigned int membw_imc_rows(const struct membw_channel **result)
{
	*result = rows;
	return row_count;
}

int __init membw_imc_init(void)
{
	const struct membw_box *box;
	struct membw_channel *row;
	unsigned int cpu;
	int err = membw_boxes_init();

	if (err)
		return err;
	for_each_online_cpu(cpu)
		socket_missing |= !membw_socket_has_box(topology_physical_package_id(cpu));

	list_for_each_entry(box, &membw_boxes, link)
		row_count += 1 + starts_socket(box);
	rows = kcalloc(row_count, sizeof(*rows), GFP_KERNEL);
	if (!rows) {
		membw_boxes_exit();
		return -ENOMEM;
	}

	row = rows;
	list_for_each_entry(box, &membw_boxes, link) {
		if (starts_socket(box))
			*row++ = (struct membw_channel){ box->socket, MEMBW_WHOLE_SOCKET };
		*row++ = (struct membw_channel){ box->socket, box->channel };
	}
	return 0;
}

void membw_imc_exit(void)
{
	kfree(rows);
	membw_boxes_exit();
}
