/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tools for tests. swguard_run_at() and swguard_sweep() are in swguard_kunit.ko, which needs
 * neither KUnit nor any other module. The macros need KUnit, and those for probes need swguard.ko.
 */
#ifndef _SWGUARD_KUNIT_H
#define _SWGUARD_KUNIT_H

#include <kunit/test.h>
#include <swguard/swguard.h>

/**
 * swguard_run_at() - run a function on this CPU in a real softirq, hardirq or NMI
 * @level: SWGUARD_TASK to SWGUARD_NMI; at the caller's own level @fn is simply called
 * @fn: records what it sees, for the test to assert afterwards. It may call
 *      swguard_run_at() again for a higher level.
 * @arg: passed to @fn
 *
 * Context: Any. Does not sleep, except for a softirq on PREEMPT_RT.
 * Return: 0 once @fn has returned. -EOPNOTSUPP, without calling it, if @level
 *         cannot interrupt the caller: it is lower or masked, the machine has
 *         no NMI to ask for, or it is a softirq on PREEMPT_RT and preemption is off.
 */
int swguard_run_at(int level, void (*fn)(void *), void *arg);

/* Where the intruder of a sweep runs. */
#define SWGUARD_STRIKE_SOFTIRQ	0x01U	/* in a softirq of the subject's CPU */
#define SWGUARD_STRIKE_HARDIRQ	0x02U	/* in a hardirq there */
#define SWGUARD_STRIKE_NMI	0x04U	/* in an NMI there */
#define SWGUARD_STRIKE_PREEMPT	0x08U	/* in a task that preempts the subject */
#define SWGUARD_STRIKE_MIGRATE	0x10U	/* in a task on the CPU that the subject was moved from */
#define SWGUARD_STRIKE_CPU	0x20U	/* in a task on another CPU, while the subject stands */

/* A subject that runs more instructions than this is refused. */
#define SWGUARD_SWEEP_MAX_PLACES	65536

/**
 * struct swguard_sweep - code to be interrupted at each of its instructions, one in each trial
 * @setup: optional. Runs before each trial, and may sleep.
 * @subject: the code under test, with all that it calls. Undisturbed, it must not sleep.
 * @intruder: runs once in each trial, at one instruction of @subject. If @subject has masked the
 *            strike there, it runs at the unmasking.
 * @check: runs after both have returned, and may sleep. False fails the trial.
 * @arg: passed to all four
 * @strikes: SWGUARD_STRIKE_* values. Each is swept in turn.
 * @level: where @subject runs, from SWGUARD_TASK up. Each strike must be able to interrupt it.
 * @only: if not 0, the one trial to run for each strike, as for a debugger
 *
 * @setup, @subject and @check run in one kernel thread, on the CPU from which the sweep was called.
 * All four are also called a few times with @intruder after @subject, to find the places.
 */
struct swguard_sweep {
	void (*setup)(void *arg);
	void (*subject)(void *arg);
	void (*intruder)(void *arg);
	bool (*check)(void *arg);
	void *arg;
	unsigned int strikes;
	int level;
	unsigned int only;
};

/**
 * struct swguard_sweep_result - what a sweep has found. The counts add up all strikes.
 * @places: how many places were tried. Each turn of a loop has places of its own.
 * @skipped: how many of those were not struck, because the subject took another path
 * @failures: at how many the check failed, or the trial warned, crashed or hung. A crash or a hang
 *            ends the sweep.
 * @trial: the first failure's place, from 1; or 0 if the code fails only when nothing overlaps.
 *         Places at which the intruder runs at once come before those at which it has to wait.
 * @strike: that failure's strike
 * @ip: the instruction that the subject was about to run
 * @message: the failure or the error, in words. The kernel's log has it too.
 */
struct swguard_sweep_result {
	unsigned int places, skipped, failures;
	unsigned int trial, strike;
	unsigned long ip;
	char message[320];
};

/**
 * swguard_sweep() - run an intruder at every instruction of a subject
 * @sweep: what to run
 * @result: filled in, whatever is returned
 *
 * Context: Process context. May sleep.
 * Return: 0 if the sweep ran, whether or not trials failed. Otherwise:
 * * -EINVAL     - @sweep is wrong, or the caller cannot sleep
 * * -EOPNOTSUPP - this kernel or machine cannot make a strike; the other strikes have been swept
 * * -EBUSY      - another sweep is running
 * * -E2BIG      - the subject has more than SWGUARD_SWEEP_MAX_PLACES places
 * * -ERANGE     - it has fewer places than @sweep->only
 * * -EAGAIN     - it sleeps, or cannot be followed to its end
 * * -ENODATA    - no trial reached its place
 * * -EFAULT     - the code crashed, or its thread exited, with no strike in the subject
 * * -ETIMEDOUT  - it hung, with no strike in the subject
 * * -EINTR      - the calling task was killed
 * * -ENOMEM     - out of memory
 */
int swguard_sweep(const struct swguard_sweep *sweep, struct swguard_sweep_result *result);

/* A skip would hide an earlier failure. Where KUnit cannot skip, the log says what was left out. */
#ifdef kunit_mark_skipped
static inline void __swguard_kunit_skip(struct kunit *test, const char *why)
{
	if (test->status != KUNIT_FAILURE)
		kunit_skip(test, "%s", why);
}
#else
static inline void __swguard_kunit_skip(struct kunit *test, const char *why)
{
	kunit_info(test, "SKIP %s\n", why);
}
#endif

/**
 * SWGUARD_EXPECT_SWEEP() - expect that a sweep runs, and that no trial fails
 * @test: the KUnit test. It is skipped if a strike cannot be made, and nothing has failed.
 * @sweep: a pointer to the struct swguard_sweep
 *
 * Context: That of a KUnit test case.
 */
#define SWGUARD_EXPECT_SWEEP(test, sweep...)					\
do {										\
	struct swguard_sweep_result __result;					\
	struct kunit *__test = (test);						\
	int __err = swguard_sweep(sweep, &__result);				\
										\
	if (__result.failures || (__err && __err != -EOPNOTSUPP))		\
		KUNIT_FAIL(__test, "%s", __result.message);			\
	else if (__err)								\
		__swguard_kunit_skip(__test, __result.message);			\
	else if (__result.skipped)						\
		kunit_info(__test, "%u of %u places were not reached\n",	\
			   __result.skipped, __result.places);			\
} while (0)

static inline void __swguard_kunit_probe_free(struct kunit_resource *resource)
{
	swguard_probe_destroy(resource->data);
}

/**
 * swguard_kunit_probe() - attach a probe until the end of a test
 * @test: the KUnit test. It fails and ends if the probe cannot be attached.
 * @line: as for swguard_probe_attach()
 *
 * Context: That of a KUnit test case.
 * Return: The probe, which must not be destroyed.
 */
static inline struct swguard_probe *swguard_kunit_probe(struct kunit *test, const char *line)
{
	/* First, so that the probe does not count the allocation. */
	struct kunit_resource *resource =
		kunit_alloc_and_get_resource(test, NULL, __swguard_kunit_probe_free, GFP_KERNEL,
					     NULL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, resource);
	kunit_put_resource(resource);
	resource->data = swguard_probe_attach(line);
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, resource->data,
					 "cannot attach \"%s\": the log says why", line);
	return resource->data;
}

/* A refused hit has not been through the filter, so it may or may not be one that is asked for. */
static inline bool __swguard_counts_are(const struct swguard_counts *counts, u64 hits,
					u64 *admitted)
{
	int level;

	*admitted = 0;
	for (level = 0; level < SWGUARD_NR_LEVELS; level++)
		*admitted += counts->admitted[level];
	return *admitted == hits && !counts->missed && !counts->refused;
}

/**
 * SWGUARD_EXPECT_HITS() - expect that a probe has been hit so often, at all levels together
 * @test: the KUnit test. It fails too if a hit was missed or refused.
 * @probe: a created or an attached probe
 * @hits: how many it has admitted since it was made
 *
 * Context: That of a KUnit test case.
 */
#define SWGUARD_EXPECT_HITS(test, probe, hits)						\
do {											\
	struct swguard_counts __counts;							\
	u64 __hits = (hits), __admitted;						\
											\
	swguard_probe_read(probe, &__counts);						\
	if (!__swguard_counts_are(&__counts, __hits, &__admitted))			\
		KUNIT_FAIL(test, "Expected %llu hits of %s, but it has %llu, and %llu "	\
			   "missed and %llu refused", __hits, #probe, __admitted,	\
			   __counts.missed, __counts.refused);				\
} while (0)

#endif /* _SWGUARD_KUNIT_H */
