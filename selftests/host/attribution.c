// SPDX-License-Identifier: GPL-2.0-only
/* Seeded property tests of module/attribution.c, the very file that the module is built from. */
#include <stdlib.h>
#include <string.h>

#include "../../module/attribution.h"
#include "lib/tap.h"

#define ACCOUNTS	16
#define SEEDS		300
#define PERIODS		200
#define CACHE_LINES	100000

enum method { CHECKED, APART, UNCHECKED, BY_WEIGHT, METHODS };

struct world {
	int count;
	struct membw_estimator estimator;
	struct membw_claim claims[ACCOUNTS];
	/* This period's. */
	u64 sure[ACCOUNTS], maybe[ACCOUNTS];
	/* All periods'. */
	u64 staked[ACCOUNTS], paid[ACCOUNTS];
};

static unsigned short random_state[3];

static struct world begin(unsigned short seed, int count)
{
	memcpy(random_state, (unsigned short[]){ 0x330e, seed, seed }, sizeof(random_state));
	return (struct world){ .count = count, .estimator.cache_lines = CACHE_LINES };
}

static u64 below(u64 limit)
{
	return (u64)(erand48(random_state) * (double)limit);
}

/* As often tiny as huge. */
static u64 any_size(unsigned int bits)
{
	return below(1ULL << below(bits + 1));
}

/* Returns the lines paid, and gives those that the pot left unclaimed. */
static u64 run_period(struct world *world, enum method method, u64 written, u64 *unclaimed)
{
	struct membw_pot pot = {};
	u64 total = 0;

	for (int i = 0; i < world->count; i++) {
		membw_claim_stake(&world->claims[i], &pot, world->sure[i], world->maybe[i]);
		world->staked[i] += world->sure[i] + world->maybe[i];
	}

	*unclaimed = 0;
	if (method == CHECKED)
		*unclaimed = membw_pot_fill(&pot, &world->estimator, written);
	else if (method == APART)
		membw_pot_fill_apart(&pot, &world->estimator, written / 2, written - written / 2);
	else if (method == UNCHECKED)
		membw_pot_fill_unchecked(&pot);
	else
		membw_pot_fill_by_weight(&pot, written);

	for (int i = 0; i < world->count; i++) {
		u64 paid = membw_claim_pay_sure(&world->claims[i], &pot) +
			   membw_claim_pay_maybe(&world->claims[i], &pot);

		world->paid[i] += paid;
		total += paid;
	}
	return total;
}

static u64 share(struct world *world, u64 written)
{
	u64 unclaimed;

	return run_period(world, CHECKED, written, &unclaimed);
}

struct violations {
	long created, vanished, beyond_claim, beyond_cache, fell, bad_ratio;
};

static void check_accounts(const struct world *world, const struct world *before,
			   enum method method, struct violations *found)
{
	u64 carried = 0;

	for (int i = 0; i < world->count; i++) {
		const struct membw_claim *claim = &world->claims[i];
		u64 owed = (u64)claim->sure + claim->maybe;

		carried += owed;
		found->beyond_claim += method != BY_WEIGHT &&
				       world->paid[i] + owed > world->staked[i];
		found->fell += world->paid[i] < before->paid[i];
		found->bad_ratio += claim->doubt > MEMBW_RATIO_ONE;
	}
	found->beyond_cache += carried > CACHE_LINES;
}

static void random_periods(unsigned short seed, enum method method, struct violations *found)
{
	struct world world = begin(seed, 1 + seed % ACCOUNTS);

	for (int period = 0; period < PERIODS; period++) {
		u64 written = any_size(44), weight = 0, paid, unclaimed;
		const struct world before = world;

		for (int i = 0; i < world.count; i++) {
			world.sure[i] = any_size(36);
			world.maybe[i] = method == BY_WEIGHT ? 0 : any_size(36);
			weight += world.sure[i];
			if (!below(50))
				membw_claim_withdraw(&world.claims[i], &world.estimator);
		}
		paid = run_period(&world, method, written, &unclaimed);

		found->created += method != UNCHECKED && paid + unclaimed > written;
		/* Each of an account's three tiers is rounded down. */
		if (method == CHECKED || (method == BY_WEIGHT && weight))
			found->vanished += paid + unclaimed + 3ULL * world.count < written;
		check_accounts(&world, &before, method, found);
	}
}

static void test_properties(void)
{
	struct violations found = {};

	for (int seed = 0; seed < SEEDS; seed++)
		for (int method = 0; method < METHODS; method++)
			random_periods(seed, method, &found);

	tap_equal(found.created, 0, "no period pays more than was written");
	tap_equal(found.vanished, 0, "every written line is paid or left unclaimed");
	tap_equal(found.beyond_claim, 0, "nobody is paid or owed more than they claimed");
	tap_equal(found.beyond_cache, 0, "no more is carried over than the caches hold");
	tap_equal(found.fell, 0, "no total falls");
	tap_equal(found.bad_ratio, 0, "every learnt ratio stays between 0 and 1");
}

static void test_a_month_at_a_terabyte_a_second(void)
{
	const u64 periods = 31 * 24 * 3600 / 2, lines = 2 * 1000000000000 / 64;
	struct world world = begin(1, ACCOUNTS);
	u64 paid = 0;

	/* Periods of two seconds: 125 GB for each account, four times what a core can move. */
	for (u64 period = 0; period < periods; period++) {
		for (int i = 0; i < ACCOUNTS; i++) {
			world.sure[i] = below(lines / ACCOUNTS);
			world.maybe[i] = lines / ACCOUNTS - world.sure[i];
		}
		paid += share(&world, lines);
	}
	tap_equal((long long)(paid * 64), 31LL * 24 * 3600 * 1000000000000,
		  "a month at 1 TB/s is billed to the byte");
}

static void test_tiers(void)
{
	struct world world = begin(1, 2);

	world.sure[0] = 1000;
	world.maybe[1] = 1000;
	share(&world, 1500);
	tap_equal((long long)world.paid[0], 1000, "sure lines are paid first");
	tap_equal((long long)world.paid[1], 500, "maybe-lines get the rest");

	world.sure[0] = 0;
	world.maybe[1] = 0;
	tap_near((double)share(&world, 1000000), 500, 0.5,
		 "late write-backs pay what is owed, and a device's writes pay nobody");
}

/* An updater beside a reader whose stores stay in cache, with write-backs that lag. */
static double misplaced_in_open_case(unsigned short seed)
{
	struct world world = begin(seed, 2);
	u64 dirty = 0, truth = 0;

	for (int period = 0; period < PERIODS; period++) {
		u64 written;

		world.maybe[0] = below(10ULL * CACHE_LINES);
		world.maybe[1] = below(10ULL * CACHE_LINES);
		dirty += world.maybe[0];
		written = dirty - below(dirty < CACHE_LINES ? dirty : CACHE_LINES);
		dirty -= written;
		truth += written;
		share(&world, written);
	}
	return 100.0 * (double)world.paid[1] / (double)truth;
}

static void test_learning(void)
{
	double worst = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		double misplaced = misplaced_in_open_case(seed);

		worst = misplaced > worst ? misplaced : worst;
	}
	tap_at_most(worst, 5, "percent of an updater's writes that a cached storer draws");
}

int main(void)
{
	test_properties();
	test_a_month_at_a_terabyte_a_second();
	test_tiers();
	test_learning();
	return tap_done();
}
