// SPDX-License-Identifier: GPL-2.0
/*
 * The sweep finds each planted race, and none in sound code, ours or the kernel's.
 * $RUNS says how often each verdict on a planted race is repeated.
 */

#include "fixtures.h"
#include "sweeps.h"

static int runs = 1;

static const struct swg_sweep races[] = {
#define RACE(subject, at, by)	{ #subject, .strikes = by, .level = at },
#include "sweeps_races.h"
};

TEST(each_strike_finds_its_planted_races)
{
	unsigned int available = strikes_available();

	for (int i = 0; i < runs * ARRAY_SIZE(races); i++) {
		struct swg_sweep request = races[i / runs], found;
		unsigned int strikes = request.strikes & available;

		request.parameter = SWG_RACY;
		for_each_strike(strike, strikes) {
			request.strikes = strike;
			found = sweep(request);
			EXPECT_TRUE(!found.err && found.trial && found.strike == strike &&
				    found.failures && found.failures < found.places)
			TH_LOG("%s, strike %#x: %s", request.name, strike, found.message);
		}
	}
}

TEST(no_strike_finds_one_once_it_is_mended)
{
	unsigned int available = strikes_available();

	for (int i = 0; i < runs * ARRAY_SIZE(races); i++) {
		struct swg_sweep request = races[i / runs], found;

		request.parameter = SWG_SOUND;
		request.strikes &= available;
		if (!request.strikes)
			continue;
		found = sweep(request);
		EXPECT_TRUE(!found.err && !found.failures && found.skipped < found.places / 4)
		TH_LOG("%s, %u of %u skipped: %s", request.name, found.skipped, found.places,
		       found.message);
	}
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
