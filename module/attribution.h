/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_ATTRIBUTION_H
#define MEMBW_ATTRIBUTION_H

#include <linux/types.h>

/* A ratio of one, in fixed point. */
#define MEMBW_RATIO_ONE		16384

/**
 * struct membw_claim - one account's claim on DRAM writes, in cache lines
 * @sure: lines that will be written, and have not been paid for
 * @maybe: lines that may be written, and have not been paid for
 * @fresh: the part of @maybe that is new in this period
 * @mean: the running mean of @fresh
 * @doubt: the learnt part of @maybe that never reaches DRAM
 * @idle_ms: how long ago its account last counted anything
 *
 * All zero is a new claim. A count saturates at 2^32 lines, 275 GB a period.
 */
struct membw_claim {
	u32 sure;
	u32 maybe;
	u32 fresh;
	u32 mean;
	u16 doubt;
	u16 idle_ms;
};

/* One kind of claim, summed over all accounts. */
struct membw_tier {
	u64 claimed;
	u64 paid;
	u64 carried;
};

/**
 * struct membw_pot - one period's sharing out. Starts as all zero
 * @sure: the tier that is paid first
 * @likely: the tier of maybe-lines that past periods bear out
 * @unlikely: the tier of the other maybe-lines
 * @fresh_sure: the part of @sure that is new in this period
 * @fresh_maybe: all new maybe-lines
 * @predicted: the swing in written lines that the learnt ratios predict
 * @energy: the sum of the squares of the accounts' swings
 * @error: the swing that came, less @predicted
 */
struct membw_pot {
	struct membw_tier sure;
	struct membw_tier likely;
	struct membw_tier unlikely;
	u64 fresh_sure;
	u64 fresh_maybe;
	s64 predicted;
	u64 energy;
	s64 error;
};

/**
 * struct membw_estimator - what lasts from period to period
 * @cache_lines: the most dirty lines that the machine's caches can hold back
 * @mean_rest: the running mean of written lines beyond the sure ones
 */
struct membw_estimator {
	u64 cache_lines;
	s64 mean_rest;
};

/* A period: stake every claim, fill the pot in one way, then pay every claim. */
void membw_claim_stake(struct membw_claim *claim, struct membw_pot *pot, u64 sure, u64 maybe);
u64 membw_pot_fill(struct membw_pot *pot, struct membw_estimator *estimator, u64 written);
u64 membw_pot_fill_apart(struct membw_pot *pot, struct membw_estimator *estimator,
			 u64 written_sure, u64 written_maybe);
void membw_pot_fill_unchecked(struct membw_pot *pot);
void membw_pot_fill_by_weight(struct membw_pot *pot, u64 written);
u64 membw_claim_pay_sure(struct membw_claim *claim, const struct membw_pot *pot);
u64 membw_claim_pay_maybe(struct membw_claim *claim, const struct membw_pot *pot);
void membw_claim_withdraw(struct membw_claim *claim, struct membw_estimator *estimator);

bool membw_claim_is_inert(const struct membw_claim *claim);

static inline bool membw_claim_is_open(const struct membw_claim *claim)
{
	return claim->sure || claim->maybe;
}

#endif
