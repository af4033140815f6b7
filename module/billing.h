/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_BILLING_H
#define MEMBW_BILLING_H

#include <linux/types.h>

#include "records.h"

/* How long an account waits for its write-backs after it last counted anything. */
#define MEMBW_LINGER_MS	1000

/**
 * struct membw_billing - turning one period's raw counts into bytes
 * @plan: what the raw counts are of
 * @now: the period's end
 * @length_ms: its length, rounded up
 * @counted_since: no unbilled count is older than this
 * @tainted_slots: bits of the slots that have counted another tool's event
 * @written: bytes that the controllers wrote, by &enum membw_count
 * @checked: @written is whole, and so bounds what tasks are billed
 * @pot: the sharing out
 * @strays: out: some raw counts were of threads without a record
 * @discarded: out: some raw counts were impossible, and were dropped
 */
struct membw_billing {
	const struct membw_plan *plan;
	u64 now;
	u64 length_ms;
	u64 counted_since;
	unsigned long tainted_slots;
	const u64 *written;
	bool checked;
	struct membw_pot pot;
	bool strays;
	bool discarded;
};

/* A period: collect from every active account, share out, then pay those that staked. */
bool membw_billing_collect(struct membw_billing *billing, struct membw_account *account);
void membw_billing_share_out(struct membw_billing *billing, bool isolated_tasks);
void membw_billing_pay(const struct membw_billing *billing, struct membw_account *account);

void membw_billing_touch(struct membw_account *account, u64 now);
void membw_billing_withdraw(struct membw_account *account);
void membw_billing_init(void);

#endif
