// SPDX-License-Identifier: GPL-2.0-only
/*
 * From raw counts to bytes. Reads are counted. Writes are claimed, and paid
 * from what the controllers wrote: see attribution.c.
 */
#include <linux/math64.h>
#include <linux/sizes.h>
#include <linux/topology.h>
#include <asm/processor.h>

#include "billing.h"
#include "group.h"
#include "process.h"

/* No core comes near these rates. */
#define MAX_LINES_PER_NS	4
#define MAX_STORES_PER_NS	16
/* The CPUs are flushed a little before a period's timestamp is taken. */
#define FLUSH_SLACK_NS		(100 * NSEC_PER_MSEC)
/*
 * Any stream of reads pushes the stack's and the kernel's dirty lines out of
 * L1, and they stay in L2. Up to this fraction of the reads, that is no update.
 */
#define BACKGROUND_PARTS	16
/* Keeps a period's stores within a claim's range. */
#define STORES_PER_WEIGHT	32
/* The largest L2 of any generation. An L3 from Skylake on does not include it. */
#define L2_BYTES		SZ_2M

static struct membw_estimator estimator;

/*
 * Written lines that nobody claimed while tasks ran on isolated CPUs. Those
 * report only when they switch, and are then paid from this first.
 */
static u64 isolated_reserve;

static struct membw_thread *thread_to_bill(struct membw_account *account)
{
	if (account->kind == MEMBW_ACCOUNT_STRAYS)
		return NULL;
	if (account->kind == MEMBW_ACCOUNT_LEFT)
		return membw_account_thread(account)->owner;
	return membw_account_thread(account);
}

/* Marks the account, and the thread and process that it stands for, as changed. */
void membw_billing_touch(struct membw_account *account, u64 now)
{
	struct membw_thread *thread = thread_to_bill(account);

	account->changed_ns = now;
	if (!thread)
		return;
	thread->account.changed_ns = now;
	thread->process->cgroup_id = thread->account.group->id;
	membw_process_touch(thread->process, now);
}

static void bill(const struct membw_billing *billing, struct membw_account *account,
		 enum membw_count count, u64 lines)
{
	struct membw_thread *thread = thread_to_bill(account);
	u64 bytes = lines * MEMBW_LINE_BYTES;
	struct membw_group *group;

	if (!lines || !(billing->plan->valid & BIT(count)))
		return;
	if (thread) {
		thread->bytes[count] += bytes;
		thread->process->bytes[count] += bytes;
	}
	for (group = account->group; group; group = group->parent) {
		group->bytes[count] += bytes;
		group->changed_ns = billing->now;
	}
}

/* The most that an account can have counted. More means that a tool rewrote the counter. */
static u64 limit_of(const struct membw_billing *billing, const struct membw_account *account,
		    enum membw_slot slot)
{
	u64 limit = billing->now - billing->counted_since + FLUSH_SLACK_NS;

	if (billing->tainted_slots & BIT(slot))
		return 0;
	if (account->kind == MEMBW_ACCOUNT_STRAYS)
		limit *= num_possible_cpus();
	if (billing->plan->roles[slot] == MEMBW_ROLE_STORES)
		return limit * MAX_STORES_PER_NS;
	return limit * MAX_LINES_PER_NS;
}

/* Returns whether anything was counted. */
static bool take_counts(struct membw_billing *billing, struct membw_account *account, u64 *counts)
{
	enum membw_slot slot;
	bool any = false;

	for (slot = 0; slot < MEMBW_SLOTS; slot++) {
		counts[slot] = local64_read(&account->raw[slot]) - account->seen[slot];
		if (!counts[slot])
			continue;
		account->seen[slot] += counts[slot];
		any = true;
		if (counts[slot] > limit_of(billing, account, slot)) {
			counts[slot] = 0;
			billing->discarded = true;
		}
	}
	return any;
}

/* In pmem mode no line is sure, and the sure claim is on PMem's writes instead. */
static void reckon_claims(const struct membw_plan *plan, const u64 *counts, u64 *sure, u64 *maybe)
{
	u64 read = counts[MEMBW_SLOT_READ], second = counts[MEMBW_SLOT_OFFCORE];
	u64 stored = counts[MEMBW_SLOT_STORE];

	*sure = 0;
	*maybe = min(stored, read);

	if (plan->mode == MEMBW_MODE_STORES) {
		*sure = DIV_ROUND_UP(stored, STORES_PER_WEIGHT);
		*maybe = 0;
	} else if (plan->roles[MEMBW_SLOT_OFFCORE] == MEMBW_ROLE_OWN) {
		*sure = second;
		if (plan->own_is_read)
			*maybe -= min(*maybe, second);
	} else if (plan->mode == MEMBW_MODE_PMEM && second) {
		stored = min(stored, read + second);
		*sure = mul_u64_u64_div_u64(stored, second, read + second);
		*maybe = stored - *sure;
		if (*sure < second / BACKGROUND_PARTS)
			*sure = 0;
	}
	if (*maybe < read / BACKGROUND_PARTS)
		*maybe = 0;
}

static u64 draw_on_reserve(u64 *lines)
{
	u64 drawn = min(*lines, isolated_reserve);

	*lines -= drawn;
	isolated_reserve -= drawn;
	return drawn;
}

/* Bills the account's reads, and stakes its claim. Returns whether it is to be paid. */
bool membw_billing_collect(struct membw_billing *billing, struct membw_account *account)
{
	const struct membw_plan *plan = billing->plan;
	u64 counts[MEMBW_SLOTS], sure = 0, maybe = 0;
	bool counted = take_counts(billing, account, counts);

	if (!counted && membw_claim_is_inert(&account->claim))
		return false;

	account->claim.idle_ms = min_t(u64, account->claim.idle_ms + billing->length_ms,
				       MEMBW_LINGER_MS);
	if (counted) {
		account->claim.idle_ms = 0;
		billing->strays |= account->kind == MEMBW_ACCOUNT_STRAYS;
		membw_billing_touch(account, billing->now);
		bill(billing, account, MEMBW_READ, counts[MEMBW_SLOT_READ]);
		if (plan->mode == MEMBW_MODE_NUMA)
			bill(billing, account, MEMBW_REMOTE_READ, counts[MEMBW_SLOT_OFFCORE]);
		if (plan->mode == MEMBW_MODE_PMEM)
			bill(billing, account, MEMBW_PMEM_READ, counts[MEMBW_SLOT_OFFCORE]);

		reckon_claims(plan, counts, &sure, &maybe);
		if (account->isolated && plan->roles[MEMBW_SLOT_OFFCORE] == MEMBW_ROLE_OWN)
			bill(billing, account, MEMBW_WRITE, draw_on_reserve(&sure));
		if (account->isolated)
			bill(billing, account, MEMBW_WRITE, draw_on_reserve(&maybe));
	}
	membw_claim_stake(&account->claim, &billing->pot, sure, maybe);
	return true;
}

void membw_billing_share_out(struct membw_billing *billing, bool isolated_tasks)
{
	u64 written = billing->written[MEMBW_WRITE] / MEMBW_LINE_BYTES;
	struct membw_pot *pot = &billing->pot;
	u64 unclaimed = 0;

	if (billing->plan->mode == MEMBW_MODE_STORES)
		membw_pot_fill_by_weight(pot, written);
	else if (!billing->checked)
		membw_pot_fill_unchecked(pot);
	else if (billing->plan->mode == MEMBW_MODE_PMEM)
		unclaimed = membw_pot_fill_apart(pot, &estimator,
						 billing->written[MEMBW_PMEM_WRITE] /
						 MEMBW_LINE_BYTES, written);
	else
		unclaimed = membw_pot_fill(pot, &estimator, written);

	isolated_reserve = isolated_tasks ? isolated_reserve + unclaimed : 0;
}

void membw_billing_pay(const struct membw_billing *billing, struct membw_account *account)
{
	u64 sure = membw_claim_pay_sure(&account->claim, &billing->pot);
	u64 maybe = membw_claim_pay_maybe(&account->claim, &billing->pot);

	/* Or a trickle of anyone's writes would keep the claim alive for ever. */
	if (account->claim.idle_ms == MEMBW_LINGER_MS)
		membw_billing_withdraw(account);
	if (!sure && !maybe)
		return;
	membw_billing_touch(account, billing->now);
	if (billing->plan->mode == MEMBW_MODE_PMEM) {
		bill(billing, account, MEMBW_PMEM_WRITE, sure);
		sure = 0;
	}
	bill(billing, account, MEMBW_WRITE, sure + maybe);
}

/* For an account that is looked at no more, or whose claim has lost its meaning. */
void membw_billing_withdraw(struct membw_account *account)
{
	membw_claim_withdraw(&account->claim, &estimator);
}

void __init membw_billing_init(void)
{
	u64 bytes = (u64)boot_cpu_data.x86_cache_size * SZ_1K * topology_max_packages() +
		    (u64)L2_BYTES * num_present_cpus();

	estimator.cache_lines = bytes / MEMBW_LINE_BYTES;
}
