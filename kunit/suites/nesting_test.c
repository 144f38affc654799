// SPDX-License-Identifier: GPL-2.0
/*
 * The verdict on a stack that has a frame of PEBS or IBS. No emulator has that hardware, so these
 * stacks are made of the addresses of the kernel's functions. The selftest "sample" has real ones.
 */

#include "core/symbols.h"
#include "support.h"

#if defined(CONFIG_X86) && defined(CONFIG_EVENT_TRACING) && defined(CONFIG_KPROBES)

#include "borrowed/perf_frames.h"
#include "perf/nesting.h"

static bool withholds_under(struct kunit *test, const char *function)
{
	unsigned long frames[] = { _THIS_IP_, swguard_symbol_find(function) + 8, _RET_IP_ };

	KUNIT_EXPECT_NE_MSG(test, frames[1], 8UL, "%s", function);
	return swguard_nesting_judge(frames, ARRAY_SIZE(frames), SWGUARD_NMI);
}

static void a_driver_that_has_fetched_a_call_chain_withholds_a_sample(struct kunit *test)
{
	if (!SWGUARD_HAS_PEBS || !SWGUARD_HAS_IBS)
		kunit_skip(test, "the kernel lacks the drivers of PEBS and IBS");
	KUNIT_EXPECT_TRUE(test, withholds_under(test, "intel_pmu_drain_pebs_nhm"));
	KUNIT_EXPECT_TRUE(test, withholds_under(test, "intel_pmu_drain_pebs_icl"));
	KUNIT_EXPECT_TRUE(test, withholds_under(test, "perf_ibs_handle_irq"));
	KUNIT_EXPECT_FALSE(test, withholds_under(test, "perf_event_nmi_handler"));
}

#else

static void a_driver_that_has_fetched_a_call_chain_withholds_a_sample(struct kunit *test)
{
	kunit_skip(test, "needs x86, with sampling and kprobes");
}

#endif

static struct kunit_case cases[] = {
	KUNIT_CASE(a_driver_that_has_fetched_a_call_chain_withholds_a_sample),
	{}
};

struct kunit_suite swguard_nesting_suite = {
	.name = "swguard_nesting",
	.test_cases = cases,
};
