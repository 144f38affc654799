// SPDX-License-Identifier: GPL-2.0
/*
 * The sweep finds each planted race, and none in sound code, ours or the kernel's.
 * $RUNS says how often each verdict on a planted race is repeated.
 */

#include "fixtures.h"
#include "sweeps.h"

static int runs = 1;

#define NEED_STRIKES(strikes) \
	NEED((strikes) & strikes_available(), "this kernel or machine has none of its strikes")

FIXTURE(race) { };
FIXTURE_VARIANT(race) { struct swg_sweep request; };
FIXTURE_SETUP(race) { NEED_STRIKES(variant->request.strikes); }
FIXTURE_TEARDOWN(race) { }

#define RACE(subject, at, by) \
	FIXTURE_VARIANT_ADD(race, subject) { { #subject, .strikes = by, .level = at } };
SWG_RACES(RACE)

TEST_F(race, is_found_by_each_strike_and_not_once_it_is_mended)
{
	unsigned int strikes = variant->request.strikes & strikes_available();
	struct swg_sweep request = variant->request, found;

	for (int run = 0; run < runs; run++) {
		for_each_strike(strike, strikes) {
			request.strikes = strike;
			request.parameter = SWG_RACY;
			found = sweep(request);
			ASSERT_EQ(0, found.err) TH_LOG("%s", found.message);
			ASSERT_LT(0, found.failures) TH_LOG("strike %#x, run %d", strike, run);
			ASSERT_LT(found.failures, found.places);
			ASSERT_EQ(strike, found.strike);
			ASSERT_LT(0, found.trial) TH_LOG("%s", found.message);
		}
		request.strikes = strikes;
		request.parameter = SWG_SOUND;
		found = sweep(request);
		ASSERT_EQ(0, found.err) TH_LOG("%s", found.message);
		ASSERT_EQ(0, found.failures) TH_LOG("%s", found.message);
	}
	TH_LOG("%u places, %u skipped", found.places, found.skipped);
}

FIXTURE(kernel) { };
FIXTURE_VARIANT(kernel) { struct swg_sweep request; };
FIXTURE_SETUP(kernel) { }
FIXTURE_TEARDOWN(kernel) { }
FIXTURE_VARIANT_ADD(kernel, llist) { { "llist", .strikes = BY_ANY } };
FIXTURE_VARIANT_ADD(kernel, kfifo) { { "kfifo", .strikes = BY_ANY } };
FIXTURE_VARIANT_ADD(kernel, local_t) { { "local_t", .strikes = BY_ANY & ~(BY_MIGRATE | BY_CPU) } };
FIXTURE_VARIANT_ADD(kernel, ring_buffer) { { "ring_buffer", .strikes = BY_ANY } };
FIXTURE_VARIANT_ADD(kernel, kmalloc) { { "kmalloc", .strikes = BY_ANY & ~BY_NMI } };

TEST_F(kernel, code_that_claims_to_be_safe_is)
{
	struct swg_sweep request = variant->request, found;

	request.strikes &= strikes_available();
	/* PREEMPT_RT allows no allocation in a hardirq. */
	if (!strcmp(request.name, "kmalloc") && config_has("PREEMPT_RT"))
		request.strikes &= ~BY_HARDIRQ;
	found = sweep(request);
	ASSERT_EQ(0, found.err) TH_LOG("%s", found.message);
	EXPECT_EQ(0, found.failures) TH_LOG("%s", found.message);
	EXPECT_LT(found.skipped, found.places / 2);
	TH_LOG("%u places, %u skipped", found.places, found.skipped);
}

static void prepare(void)
{
	runs = atoi(getenv("RUNS") ?: "1");
	sweeps_load();
}

SELFTEST_MAIN(prepare)
