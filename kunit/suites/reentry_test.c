// SPDX-License-Identifier: GPL-2.0
/*
 * reentry and "within" under the sweep. The subject is one call of a probed function, so a strike
 * lands on each instruction of ftrace, kprobes, our own hooks, the function and the return hook.
 */

#include "support.h"

#define FUNCTION	"swguard_reentry_test_function"
#define MARK		"swguard_reentry_test_mark"

#define INTERRUPTS	(SWGUARD_STRIKE_SOFTIRQ | SWGUARD_STRIKE_HARDIRQ)
#define TASKS		(SWGUARD_STRIKE_PREEMPT | SWGUARD_STRIKE_MIGRATE | SWGUARD_STRIKE_CPU)

/* Where the subject is. */
enum phase { OUTSIDE, IN_CALL, IN_BODY };

/**
 * struct trials - the state of one sweep
 * @probe: the probe
 * @before: its counts before the trial
 * @phase: where the subject is now
 * @struck: where it was when the intruder ran
 * @same_task: the intruder ran on top of the subject, and not in another task
 * @level: the intruder's level
 * @subject: the subject's task
 * @hits: how many trials had a hit
 * @misses: how many had a miss
 * @stretches: how many unbroken stretches of places had either
 * @in_stretch: the last trial had either
 */
struct trials {
	struct swguard_probe *probe;
	struct swguard_counts before;
	enum phase phase, struck;
	bool same_task;
	int level;
	struct task_struct *subject;
	unsigned int hits, misses, stretches;
	bool in_stretch;
};

noinline void swguard_reentry_test_mark(void);
noinline void swguard_reentry_test_function(enum phase *phase);

noinline void swguard_reentry_test_mark(void)
{
	asm volatile("nop" : : : "memory");
}

static void mark(void)
{
	static void (*function)(void) = swguard_reentry_test_mark;

	READ_ONCE(function)();
}

noinline void swguard_reentry_test_function(enum phase *phase)
{
	WRITE_ONCE(*phase, IN_BODY);
	mark();
	WRITE_ONCE(*phase, IN_CALL);
}

static void call(enum phase *phase)
{
	static void (*function)(enum phase *phase) = swguard_reentry_test_function;

	WRITE_ONCE(*phase, IN_CALL);
	READ_ONCE(function)(phase);
	WRITE_ONCE(*phase, OUTSIDE);
}

/* The first calls of a task take a longer way. */
static void setup(void *data)
{
	struct trials *trials = data;

	call(&trials->phase);
	mark();
	trials->subject = current;
	swguard_probe_read(trials->probe, &trials->before);
}

static void subject(void *data)
{
	call(&((struct trials *)data)->phase);
}

static void subject_marks_outside_too(void *data)
{
	subject(data);
	mark();
}

static void intruder(void *data)
{
	struct trials *trials = data;
	enum phase own;

	trials->struck = READ_ONCE(trials->phase);
	trials->same_task = current == trials->subject;
	trials->level = __swguard_level();
	mark();
	call(&own);
}

static struct swguard_counts counts_of_trial(const struct trials *trials)
{
	struct swguard_counts counts;
	int level;

	swguard_probe_read(trials->probe, &counts);
	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		counts.admitted[level] -= trials->before.admitted[level];
	counts.refused -= trials->before.refused;
	counts.missed -= trials->before.missed;
	counts.filtered -= trials->before.filtered;
	return counts;
}

static u64 all_admitted(const struct swguard_counts *counts)
{
	return counts->admitted[0] + counts->admitted[1] + counts->admitted[2] +
	       counts->admitted[3];
}

/* Between the call and the body lie the hooks, in which a re-entry may be missed. */
static bool reentry_is_exact(void *data)
{
	struct trials *trials = data;
	struct swguard_counts counts = counts_of_trial(trials);
	u64 hits = counts.admitted[trials->level], seen = hits + counts.missed;

	if (hits != all_admitted(&counts) || counts.refused || counts.filtered)
		return false;
	if (!trials->same_task || trials->struck == OUTSIDE)
		return !seen;
	trials->hits += hits;
	trials->misses += counts.missed;
	trials->stretches += seen && !trials->in_stretch;
	trials->in_stretch = seen;
	return trials->struck == IN_BODY ? hits == 1 && seen == 1 : seen <= 1;
}

/* Each side marks once inside its call, and once outside. The intruder's call may be missed. */
static bool within_is_exact(void *data)
{
	struct trials *trials = data;
	struct swguard_counts counts = counts_of_trial(trials);

	trials->misses += counts.missed;
	if (counts.refused || counts.missed > (trials->same_task && trials->struck == IN_CALL))
		return false;
	counts.admitted[SWGUARD_TASK]--;
	return counts.admitted[trials->level] == 1 - counts.missed &&
	       all_admitted(&counts) == 1 - counts.missed && counts.filtered == 2 + counts.missed;
}

/* Returns NULL after skipping the test. */
static struct trials *sweep(struct kunit *test, bool within, unsigned int strikes)
{
	struct trials *trials = kunit_kzalloc(test, sizeof(*trials), GFP_KERNEL);
	const struct swguard_sweep request = {
		setup, within ? subject_marks_outside_too : subject, intruder,
		within ? within_is_exact : reentry_is_exact, trials, strikes
	};

	if (!IS_ENABLED(CONFIG_X86_64)) {
		__swguard_kunit_skip(test, "only on x86-64 can a return hook be stepped through");
		return NULL;
	}
	if (SWGUARD_KRETPROBES_MISS_NMIS && (strikes & SWGUARD_STRIKE_NMI)) {
		__swguard_kunit_skip(test, "this kernel hooks no return in an NMI");
		return NULL;
	}
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, trials);
	trials->probe = swguard_kunit_probe(test, within ? "function:" MARK " within " FUNCTION :
							   "reentry:" FUNCTION);
	SWGUARD_EXPECT_SWEEP(test, &request);
	return trials;
}

static void an_interrupt_that_reenters_is_a_hit_or_is_missed(struct kunit *test)
{
	sweep(test, false, INTERRUPTS);
}

/* No place masks an NMI, so the trials come in the order of their places. */
static void no_place_between_the_two_hooks_loses_an_nmi(struct kunit *test)
{
	struct trials *trials;

	swguard_allow_kretprobes_in_nmi();
	trials = sweep(test, false, SWGUARD_STRIKE_NMI);
	if (!trials || !trials->stretches)
		return;
	KUNIT_EXPECT_EQ(test, trials->stretches, 1);
	KUNIT_EXPECT_GT(test, trials->hits, 0);
	KUNIT_EXPECT_GT(test, trials->misses, 0);
	kunit_info(test, "%u places gave a hit, and %u a miss\n", trials->hits, trials->misses);
}

static void another_task_is_never_a_reentry(struct kunit *test)
{
	sweep(test, false, TASKS);
}

static void within_is_exact_under_an_interrupt(struct kunit *test)
{
	swguard_allow_kretprobes_in_nmi();
	sweep(test, true, SWGUARD_STRIKE_HARDIRQ | SWGUARD_STRIKE_NMI);
}

static void within_is_exact_beside_another_task(struct kunit *test)
{
	sweep(test, true, SWGUARD_STRIKE_MIGRATE);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(an_interrupt_that_reenters_is_a_hit_or_is_missed),
	KUNIT_CASE(no_place_between_the_two_hooks_loses_an_nmi),
	KUNIT_CASE(another_task_is_never_a_reentry),
	KUNIT_CASE(within_is_exact_under_an_interrupt),
	KUNIT_CASE(within_is_exact_beside_another_task),
	{}
};

struct kunit_suite swguard_reentry_suite = { .name = "swguard_reentry", .test_cases = cases };
