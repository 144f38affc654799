// SPDX-License-Identifier: GPL-2.0
/* The sweep itself: where each strike lands, and how bad calls and bad subjects end. */

#include "fixtures.h"
#include "sweeps.h"

#define STEPS		40
#define EVERY_STEP	((2ULL << STEPS) - 1)
#define PANIC_ON_WARN	"/proc/sys/kernel/panic_on_warn"

#define EXPECT_SAYS(found, words) \
	EXPECT_NE(NULL, strstr((found).message, words)) TH_LOG("%s", (found).message)

#define ASSERT_PASSES(found)						\
do {									\
	ASSERT_EQ(0, (found).err) TH_LOG("%s", (found).message);	\
	ASSERT_EQ(0, (found).failures) TH_LOG("%s", (found).message);	\
} while (0)

/* Only an NMI from another CPU gets through to code that has interrupts off. */
#ifdef __x86_64__
#define NEED_RESCUE_BY_NMI()	NEED_CPUS(2)
#else
#define NEED_RESCUE_BY_NMI()	NEED(false, "only x86 lets a module send another CPU an NMI")
#endif

FIXTURE(strike) { };
FIXTURE_VARIANT(strike) { unsigned int strike; int top_level; const char *name; };
FIXTURE_VARIANT_ADD(strike, softirq) { BY_SOFTIRQ, TASK, "softirq" };
FIXTURE_VARIANT_ADD(strike, hardirq) { BY_HARDIRQ, SOFTIRQ, "hardirq" };
FIXTURE_VARIANT_ADD(strike, nmi) { BY_NMI, HARDIRQ, "NMI" };
FIXTURE_VARIANT_ADD(strike, preempt) { BY_PREEMPT, TASK, "preempt" };
FIXTURE_VARIANT_ADD(strike, migrate) { BY_MIGRATE, TASK, "migrate" };
FIXTURE_VARIANT_ADD(strike, cpu) { BY_CPU, NMI, "CPU" };
FIXTURE_SETUP(strike) { }
FIXTURE_TEARDOWN(strike) { }

#define NEED_STRIKE() \
	NEED(variant->strike & strikes_available(), "this kernel or machine cannot make it")

TEST_F(strike, lands_in_every_turn_of_a_loop_at_each_level_below_it)
{
	struct swg_sweep found = SWEEP("walk", STEPS, variant->strike);

	if (!(variant->strike & strikes_available())) {
		EXPECT_EQ(-EOPNOTSUPP, found.err);
		EXPECT_SAYS(found, "strike can be made: ");
		return;
	}
	for (int level = TASK; level < NR_LEVELS; level++) {
		found = SWEEP("walk", STEPS, variant->strike, level);
		if (level > variant->top_level) {
			EXPECT_EQ(-EINVAL, found.err);
			continue;
		}
#ifdef __aarch64__
		if (level == NMI) {
			EXPECT_EQ(-EOPNOTSUPP, found.err);
			continue;
		}
#endif
		ASSERT_PASSES(found);
		EXPECT_EQ(EVERY_STEP, found.seen) TH_LOG("level %d", level);
		EXPECT_EQ(0, found.skipped);
		EXPECT_LE(3 * STEPS, found.places);
	}
}

TEST_F(strike, comes_at_the_unmasking)
{
	struct swg_sweep found;

	NEED_STRIKE();
	found = SWEEP("masked_walk", STEPS, variant->strike);
	ASSERT_PASSES(found);
	EXPECT_EQ(variant->strike & (BY_NMI | BY_CPU) ? EVERY_STEP : 1 | 1ULL << STEPS, found.seen);
	EXPECT_EQ(0, found.skipped);
}

TEST_F(strike, that_has_failed_can_be_run_alone)
{
	struct swg_sweep all, one;

	NEED_STRIKE();
	all = SWEEP("counter", SWG_RACY, variant->strike);
	ASSERT_LT(1, all.trial);
	EXPECT_TRUE(is_in_function(all.ip, "counter"));
	EXPECT_SAYS(all, text("strike of trial %u at counter+0x", all.trial));
	EXPECT_LOGGED(all.message);

	one = SWEEP("counter", SWG_RACY, variant->strike, .only = all.trial);
	EXPECT_EQ(1, one.places);
	EXPECT_EQ(1, one.failures);
	EXPECT_EQ(all.ip, one.ip);
	one = SWEEP("counter", SWG_RACY, variant->strike, .only = all.trial - 1);
	ASSERT_PASSES(one);
	EXPECT_EQ(-ERANGE, SWEEP("counter", SWG_RACY, variant->strike, .only = 1 << 30).err);
}

/* For that time, real-time throttling or the fair server puts ordinary tasks before all others. */
TEST_F(strike, lands_while_the_scheduler_favours_a_starved_task)
{
	struct swg_sweep found;

	NEED_STRIKE();
	found = SWEEP("starved_walk", STEPS, variant->strike, .only = 1);
	ASSERT_PASSES(found);
	EXPECT_EQ(1 | 1ULL << STEPS, found.seen);

	/* The fair server goes on for a while, and lets the subject overtake a strike's thread. */
	found = SWEEP("walk", STEPS, variant->strike);
	ASSERT_PASSES(found);
	EXPECT_EQ(0, found.skipped);
}

TEST(every_instruction_is_one_place)
{
	struct swg_sweep few = SWEEP("nops_500", 0, BY_HARDIRQ);
	struct swg_sweep many = SWEEP("nops_5000", 0, BY_HARDIRQ);

	ASSERT_PASSES(few);
	ASSERT_PASSES(many);
	EXPECT_EQ(4500, many.places - few.places);
	EXPECT_EQ(0, few.skipped + many.skipped);
}

TEST(a_subject_that_aligns_its_stack_is_reached_everywhere)
{
	struct swg_sweep found = SWEEP("align_stack", 0, BY_HARDIRQ);

	ASSERT_PASSES(found);
	EXPECT_EQ(0, found.skipped);
}

/* An earlier place fails too, but there the strike is masked, or the intruder waits for a mutex. */
TEST(a_failure_names_the_window_and_not_the_lock_before_it)
{
	struct swg_sweep requests[] = {
		{ "lock_dropped", SWG_RACY, BY_HARDIRQ }, { "mutex_dropped", 0, BY_PREEMPT }
	};

	for (int i = 0; i < 1 + !!(strikes_available() & BY_PREEMPT); i++) {
		struct swg_sweep found = sweep(requests[i]);

		ASSERT_LT(1, found.trial);
		EXPECT_SAYS(found, i ? " drop_mutex+0x" : " lock_dropped+0x");
		for (requests[i].only = found.trial - 1; requests[i].only; requests[i].only--)
			if (sweep(requests[i]).failures)
				break;
		EXPECT_LT(0, requests[i].only) TH_LOG("%s", found.message);
	}
}

TEST(lockdep_lets_a_hardirq_take_a_spinlock)
{
	struct swg_sweep found;

	NEED(!config_has("PREEMPT_RT"), "on PREEMPT_RT no hardirq may");
	found = SWEEP("spinlock", 0, BY_HARDIRQ);
	ASSERT_PASSES(found);
}

TEST(a_check_that_always_fails_does_so_at_every_place)
{
	struct swg_sweep found = SWEEP("never_right", 0, BY_SOFTIRQ | BY_HARDIRQ);

	EXPECT_EQ(0, found.err);
	EXPECT_EQ(found.places, found.failures);
	EXPECT_EQ(BY_SOFTIRQ, found.strike);
	EXPECT_EQ(1, found.trial);
}

TEST(a_wrong_call_runs_nothing)
{
	const struct swg_sweep wrong[] = {
		{ "walk", 1, 0 }, { "walk", 1, BY_ANY + 1 }, { "walk", 1, BY_CPU, NR_LEVELS },
		{ "walk", 1, BY_CPU, -1 }, { "no_intruder", 0, BY_HARDIRQ },
	};

	for (int i = 0; i < ARRAY_SIZE(wrong); i++) {
		struct swg_sweep found = sweep(wrong[i]);

		EXPECT_EQ(-EINVAL, found.err);
		EXPECT_EQ(0, found.trials);
		EXPECT_SAYS(found, "sweep refused: ");
	}
}

TEST(a_second_sweep_is_refused)
{
	EXPECT_EQ(EBUSY, SWEEP("nested_in_setup", 0, BY_HARDIRQ).seen);
	EXPECT_EQ(EINVAL, SWEEP("nested_in_intruder", 0, BY_HARDIRQ).seen);
}

TEST(too_long_a_subject_is_refused_before_any_strike)
{
	struct swg_sweep found = SWEEP("turns", 1400, BY_HARDIRQ);

	EXPECT_EQ(-E2BIG, found.err);
	EXPECT_EQ(2, found.trials);
	EXPECT_SAYS(found, "more than 65536 places");
}

TEST(places_that_another_path_avoids_are_skipped)
{
	unsigned int skipped = 0;

	/* The map is of a path that some later calls cut short. */
	for (int i = 0; i < 4; i++) {
		struct swg_sweep found = SWEEP("wander", 0, BY_HARDIRQ);

		ASSERT_PASSES(found);
		EXPECT_LT(found.skipped, found.places);
		skipped += found.skipped;
	}
	EXPECT_LT(0, skipped);
}

TEST(a_sweep_that_strikes_nothing_is_an_error)
{
	struct swg_sweep found = SWEEP("tire", 0, BY_HARDIRQ, .only = 100);

	EXPECT_EQ(-ENODATA, found.err) TH_LOG("%s", found.message);
	EXPECT_EQ(1, found.skipped);
}

TEST(a_subject_that_sleeps_is_an_error)
{
	struct swg_sweep found = SWEEP("sleep_always", 0, BY_HARDIRQ);

	EXPECT_EQ(-EAGAIN, found.err);
	EXPECT_SAYS(found, "the subject sleeps");
	/* On a debug kernel the timer can expire before the stepped subject gets to sleep. */
	if (strstr(found.message, "under"))
		EXPECT_SAYS(found, "under sleep_always+0x");
}

TEST(a_subject_that_seldom_sleeps_is_swept)
{
	struct swg_sweep found = SWEEP("sleep_seldom", STEPS, BY_HARDIRQ);

	ASSERT_PASSES(found);
	EXPECT_EQ(EVERY_STEP, found.seen);
}

TEST(a_subject_is_followed_through_a_fault)
{
	struct swg_sweep found = SWEEP("bad_pointer", 0, BY_HARDIRQ);

	ASSERT_PASSES(found);
	EXPECT_EQ(0xf, found.seen);
}

#ifdef __aarch64__
TEST(a_subject_that_masks_debug_exceptions_is_an_error)
{
	struct swg_sweep found = SWEEP("mask_debug", 0, BY_HARDIRQ);

	EXPECT_EQ(-EAGAIN, found.err);
	EXPECT_SAYS(found, "cannot be followed past mask_debug+0x");
}
#endif

TEST(preemption_that_is_left_off_fails_the_trial)
{
	struct swg_sweep found;

	NEED(config_has("PREEMPT_COUNT"), "this kernel has no preempt count");
	found = SWEEP("unbalanced", 0, BY_HARDIRQ);
	EXPECT_LT(0, found.failures);
	EXPECT_SAYS(found, "were not restored");
}

static struct swg_sweep sweep_that_warns(struct swg_sweep request)
{
	long panics = read_number(PANIC_ON_WARN);
	struct swg_sweep found;

	must(write_file(PANIC_ON_WARN, "0"));
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings expected\n"));
	found = sweep(request);
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings over\n"));
	must(write_file(PANIC_ON_WARN, "%ld", panics));
	return found;
}

TEST_F(strike, that_warns_fails_its_trial)
{
	struct swg_sweep found;

	NEED_STRIKE();
	found = sweep_that_warns((struct swg_sweep){ "warning", 3, variant->strike });
	EXPECT_EQ(0, found.err);
	EXPECT_LT(0, found.failures);
	EXPECT_LT(found.failures, found.places / 2);
	EXPECT_SAYS(found, text("the kernel warned, after the %s strike of trial ", variant->name));
}

TEST_F(strike, may_print)
{
	struct swg_sweep found;

	NEED_STRIKE();
	log_clear();
	found = SWEEP("printing", 3, variant->strike);
	ASSERT_PASSES(found);
	EXPECT_LOGGED("struck in the middle");
}

TEST(a_warning_in_another_task_fails_no_trial)
{
	struct swg_sweep found;

	found = sweep_that_warns((struct swg_sweep){ "warning_elsewhere", 0, BY_HARDIRQ });
	ASSERT_PASSES(found);
	EXPECT_TRUE(found.seen);
}

static int sweep_for_long(void *unused)
{
	return SWEEP("turns", 1000, BY_HARDIRQ).err;
}

TEST(a_sweep_ends_when_its_caller_is_killed)
{
	pid_t child;

	log_clear();
	child = spawn(sweep_for_long, NULL);
	while (system("grep -qs sweep/runner /proc/[0-9]*/comm"))
		usleep(10000);
	EXPECT_EQ(-EBUSY, SWEEP("walk", 1, BY_HARDIRQ).err);
	EXPECT_TRUE(kill_and_reap(child));
	EXPECT_LOGGED("the caller was killed");
	EXPECT_EQ(EVERY_STEP, SWEEP("walk", STEPS, BY_HARDIRQ).seen);
}

FIXTURE(hang) { long timeout; };

FIXTURE_SETUP(hang)
{
	self->timeout = read_number(SWEEP_TIMEOUT);
	must(write_file(SWEEP_TIMEOUT, "1000"));
}

/* The machine is as good as before. */
FIXTURE_TEARDOWN(hang)
{
	must(write_file(SWEEP_TIMEOUT, "%ld", self->timeout));
	EXPECT_EQ(EVERY_STEP, SWEEP("walk", STEPS, BY_HARDIRQ).seen);
}

TEST_F(hang, of_the_subject_alone_is_an_error)
{
	struct swg_sweep found = SWEEP("spin_for_ever", false, BY_HARDIRQ);

	EXPECT_EQ(-ETIMEDOUT, found.err);
	EXPECT_SAYS(found, "endless loop in subject(), with no hardirq strike inside");
}

TEST_F(hang, with_interrupts_off_is_an_error)
{
	NEED_RESCUE_BY_NMI();
	for (int level = TASK; level < NMI; level++)
		EXPECT_EQ(-ETIMEDOUT, SWEEP("spin_for_ever", true, BY_NMI, level).err);
}

TEST_F(hang, of_an_interrupt_on_the_subjects_lock_names_the_place)
{
	struct swg_sweep found;

	NEED_RESCUE_BY_NMI();
	found = SWEEP("deadlock", 0, BY_HARDIRQ);
	EXPECT_EQ(0, found.err);
	EXPECT_EQ(1, found.failures);
	EXPECT_EQ(found.places, found.trial);
	EXPECT_TRUE(is_in_function(found.ip, "take_lock"));
	EXPECT_SAYS(found, "a deadlock or an endless loop in intruder(), after the hardirq strike");
}

TEST_F(hang, of_a_softirq_on_the_subjects_lock_names_the_place)
{
	struct swg_sweep found;

	NEED(!config_has("PREEMPT_RT"), "on PREEMPT_RT, disabling preemption masks softirqs");
	found = SWEEP("deadlock", 0, BY_SOFTIRQ);
	EXPECT_EQ(1, found.failures);
	EXPECT_SAYS(found, "in intruder(), after the softirq strike");
}

TEST_F(hang, is_not_seen_in_another_cpu_that_waits_for_a_lock)
{
	struct swg_sweep found;

	NEED_CPUS(2);
	found = SWEEP("deadlock", 0, BY_CPU);
	ASSERT_PASSES(found);
}

SELFTEST_MAIN(sweeps_load)
