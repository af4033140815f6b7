// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing out the controllers' writes among tasks.
 *
 * No core counter sees a DRAM write: a line leaves the last-level cache long
 * after the store that dirtied it. So each account stakes two claims a period:
 *
 *   sure   lines fetched for ownership or stored non-temporally
 *   maybe  lines that it both read from DRAM and evicted dirty from its core,
 *          beyond those. They are in-place updates, or else the reads and the
 *          stores are unrelated and the stores never leave L2 or L3.
 *
 * The lines that the controllers wrote pay these in three tiers, each in
 * proportion and never beyond the claim: the sure lines, the likely part of
 * the maybe-lines, and the unlikely part. What is left belongs to no task.
 * Write-backs lag, so unpaid lines are carried over, in the same order, up to
 * what the caches can hold.
 *
 * The likely part is learnt. Tasks' activity swings from period to period, and
 * the writes swing only with the tasks whose maybe-lines are real. A
 * normalised least-mean-squares step fits each account's ratio to that. A
 * wrong ratio changes only who is paid first, never how much is paid in all.
 *
 * This file is pure arithmetic, and is also compiled on the host for tests.
 */
#include <linux/kernel.h>
#include <linux/math64.h>

#include "attribution.h"

/* A running mean spans about this many periods. */
#define MEAN_PERIODS	16
/* Each period takes out half of the fit's error. */
#define FIT_STEP	(MEMBW_RATIO_ONE / 2)
/* Swings are fitted in units of 64 lines, so that their squares fit. */
#define SWING_LINES	64
/* Swings within this fraction of the traffic are mostly write-back lag, and are damped. */
#define NOISE_PARTS	64
/* Limits far beyond any machine, which keep the fit's products in 64 bits. */
#define REST_MAX	((s64)BIT_ULL(46))
#define TRAFFIC_MAX	BIT_ULL(42)
#define ENERGY_MAX	BIT_ULL(62)

static u32 saturate(u64 lines)
{
	return min_t(u64, lines, U32_MAX);
}

static u64 magnitude(s64 value)
{
	return value < 0 ? -value : value;
}

/* Rounds down, so that the parts never add up to more than @amount. */
static u64 part_of(u64 amount, u64 claim, const struct membw_tier *tier)
{
	if (amount == tier->claimed || !claim)
		return claim;
	return mul_u64_u64_div_u64(amount, claim, tier->claimed);
}

static s64 fitted_part(const struct membw_claim *claim, s64 lines)
{
	return lines * (MEMBW_RATIO_ONE - claim->doubt) / MEMBW_RATIO_ONE;
}

/* The fit is noisy, so a ratio within a third of none or all is taken as that. */
static u32 likely_lines(const struct membw_claim *claim)
{
	s64 lines = claim->maybe;

	return clamp(3 * fitted_part(claim, lines) - lines, (s64)0, lines);
}

static s64 swing_of(const struct membw_claim *claim)
{
	return ((s64)claim->fresh - claim->mean) / SWING_LINES;
}

/* Most claims have nothing but sure lines, and are spared the fit. */
static bool has_maybe_lines(const struct membw_claim *claim)
{
	return claim->maybe || claim->mean;
}

void membw_claim_stake(struct membw_claim *claim, struct membw_pot *pot, u64 sure, u64 maybe)
{
	u32 likely;
	s64 swing;

	sure = saturate(sure);
	claim->sure = saturate(claim->sure + sure);
	claim->fresh = saturate(maybe);
	claim->maybe = saturate((u64)claim->maybe + claim->fresh);
	pot->sure.claimed += claim->sure;
	pot->fresh_sure += sure;
	if (!has_maybe_lines(claim))
		return;

	likely = likely_lines(claim);
	pot->likely.claimed += likely;
	pot->unlikely.claimed += claim->maybe - likely;
	pot->fresh_maybe += claim->fresh;

	swing = swing_of(claim);
	pot->predicted += fitted_part(claim, swing);
	pot->energy = min_t(u64, pot->energy + swing * swing, ENERGY_MAX);
}

/* Both take what they can for @tier, and return the remainder. */
static u64 pay_tier(struct membw_tier *tier, u64 lines)
{
	tier->paid = min(tier->claimed, lines);
	return lines - tier->paid;
}

static u64 carry_tier(struct membw_tier *tier, u64 room)
{
	tier->carried = min(tier->claimed - tier->paid, room);
	return room - tier->carried;
}

static void measure_error(struct membw_pot *pot, struct membw_estimator *estimator, s64 rest)
{
	s64 swing = clamp(rest, -REST_MAX, REST_MAX) - estimator->mean_rest;
	u64 traffic = min_t(u64, pot->fresh_sure + pot->fresh_maybe, TRAFFIC_MAX);
	u64 noise = traffic / NOISE_PARTS / SWING_LINES + 1;

	estimator->mean_rest += swing / MEAN_PERIODS;
	pot->error = clamp(swing / SWING_LINES - pot->predicted, -REST_MAX, REST_MAX);
	pot->energy += noise * noise;
}

static u64 pay_maybe_tiers(struct membw_pot *pot, const struct membw_estimator *estimator,
			   u64 lines)
{
	u64 room = estimator->cache_lines;

	lines = pay_tier(&pot->unlikely, pay_tier(&pot->likely, lines));
	carry_tier(&pot->unlikely, carry_tier(&pot->likely, carry_tier(&pot->sure, room)));
	return lines;
}

/* Shares out @written lines. Returns those that belong to no task. */
u64 membw_pot_fill(struct membw_pot *pot, struct membw_estimator *estimator, u64 written)
{
	measure_error(pot, estimator, (s64)(written - pot->fresh_sure));
	return pay_maybe_tiers(pot, estimator, pay_tier(&pot->sure, written));
}

/* For sure and maybe claims on different memories. Returns the unclaimed @written_maybe. */
u64 membw_pot_fill_apart(struct membw_pot *pot, struct membw_estimator *estimator,
			 u64 written_sure, u64 written_maybe)
{
	measure_error(pot, estimator, (s64)written_maybe);
	pay_tier(&pot->sure, written_sure);
	return pay_maybe_tiers(pot, estimator, written_maybe);
}

/* Without the controllers' word, every claim is taken as true. */
void membw_pot_fill_unchecked(struct membw_pot *pot)
{
	pot->sure.paid = pot->sure.claimed;
	pot->likely.paid = pot->likely.claimed;
	pot->unlikely.paid = pot->unlikely.claimed;
}

/* The sure claims are mere weights, and take all of @written between them. */
void membw_pot_fill_by_weight(struct membw_pot *pot, u64 written)
{
	pot->sure.paid = written;
}

/* Returns what @lines is paid, and leaves in it what is carried over. */
static u64 settle(u32 *lines, const struct membw_tier *tier)
{
	u64 paid = part_of(tier->paid, *lines, tier);

	*lines = part_of(tier->carried, *lines, tier);
	return paid;
}

u64 membw_claim_pay_sure(struct membw_claim *claim, const struct membw_pot *pot)
{
	return settle(&claim->sure, &pot->sure);
}

static void learn(struct membw_claim *claim, const struct membw_pot *pot)
{
	s64 swing = swing_of(claim);
	u64 step;

	claim->mean += ((s64)claim->fresh - claim->mean) / MEAN_PERIODS;
	if (!swing || !pot->error)
		return;

	step = mul_u64_u64_div_u64(magnitude(pot->error) * FIT_STEP, magnitude(swing),
				   pot->energy);
	/* With the same sign, more of its lines were written than the ratio said. */
	if ((swing ^ pot->error) >= 0)
		claim->doubt -= min_t(u64, step, claim->doubt);
	else
		claim->doubt += min_t(u64, step, MEMBW_RATIO_ONE - claim->doubt);
}

u64 membw_claim_pay_maybe(struct membw_claim *claim, const struct membw_pot *pot)
{
	u32 likely, unlikely;
	u64 paid;

	if (!has_maybe_lines(claim))
		return 0;
	likely = likely_lines(claim);
	unlikely = claim->maybe - likely;
	paid = settle(&likely, &pot->likely) + settle(&unlikely, &pot->unlikely);
	claim->maybe = likely + unlikely;
	learn(claim, pot);
	return paid;
}

/* Whether a period in which it stakes nothing would neither pay nor teach it. */
bool membw_claim_is_inert(const struct membw_claim *claim)
{
	return !membw_claim_is_open(claim) && claim->mean < SWING_LINES;
}

/* Gives up the claim, and takes its part out of the mean. What was learnt stays. */
void membw_claim_withdraw(struct membw_claim *claim, struct membw_estimator *estimator)
{
	estimator->mean_rest -= fitted_part(claim, claim->mean);
	*claim = (struct membw_claim){ .doubt = claim->doubt };
}
