// SPDX-License-Identifier: GPL-2.0
/* The course of a sweep. Each strike is tried out, the subject is mapped, and each place struck. */

#include <linux/module.h>

#include "report.h"
#include "runner.h"
#include "strike.h"
#include "trial.h"

/*
 * The subject is recorded until it has taken the same path twice, so that a slow path which it
 * takes now and then does not become the map. One that varies for good is mapped by a late
 * recording.
 */
#define RECORDINGS_FOR_VARYING	4
#define RECORDINGS_MAX		8

/* How often a trial is run before its place counts as out of reach. */
#define ATTEMPTS	3

/* The subject stands still for this many times what the intruder takes alone, and a little more. */
#define PATIENCE_FACTOR		3
#define PATIENCE_EXTRA_NS	NSEC_PER_MSEC

static void swguard_runner_nothing(void *unused)
{
	barrier();
}

static bool swguard_runner_yes(void *unused)
{
	return true;
}

/*
 * A trial that has not struck may still have failed, which then has nothing to do with its place.
 */
static bool swguard_runner_reach(struct swguard_run *run, unsigned int number)
{
	int attempt;

	for (attempt = 0; attempt < ATTEMPTS && !READ_ONCE(run->stop); attempt++) {
		swguard_trial_strike(run, number);
		if (run->trial.landed || READ_ONCE(run->stop))
			break;
		swguard_report_undisturbed(run);
	}
	return run->trial.landed;
}

static int swguard_runner_why_unmapped(struct swguard_run *run)
{
	const struct swguard_map *map = &run->map;

	if (run->trial.met_kprobe)
		return swguard_report_error(run, -EOPNOTSUPP,
					    "this kernel cannot be stepped through a kprobe");
	if (!map->nr_places)
		return swguard_report_error(run, -EOPNOTSUPP, "this machine does not single-step");
	if (!run->trial.slept)
		return swguard_report_error(run, -EAGAIN, "the subject cannot be followed past %pS",
					    (void *)map->places[map->nr_places].ip);
	return swguard_report_error(run, -EAGAIN, "the subject sleeps, under %pS", (void *)
				    (swguard_map_in_module(map, map->nr_places) ?: map->entry));
}

/*
 * The first run fills caches, lockdep's among them, and so is not like the others. Returns whether
 * the subject sleeps in the next ones too.
 */
static bool swguard_runner_warm_up(struct swguard_run *run)
{
	int n;

	for (n = 0; n < ATTEMPTS; n++) {
		swguard_trial_undisturbed(run);
		if (!run->trial.slept || READ_ONCE(run->stop))
			return false;
		swguard_report_undisturbed(run);
	}
	return true;
}

static int swguard_runner_map(struct swguard_run *run)
{
	u64 intruder_ns = U64_MAX;
	bool sleeps = swguard_runner_warm_up(run);
	int n;

	for (n = 1; n <= RECORDINGS_MAX && !READ_ONCE(run->stop); n++) {
		bool complete;

		swguard_report_undisturbed(run);
		complete = swguard_trial_record(run);
		intruder_ns = min(intruder_ns, run->trial.intruder_ns);
		if (sleeps || run->map.overflowed ||
		    (complete && (!run->map.changed || n >= RECORDINGS_FOR_VARYING)))
			break;
	}
	if (READ_ONCE(run->stop))
		return -EINTR;
	swguard_report_undisturbed(run);
	if (run->map.overflowed)
		return swguard_report_error(run, -E2BIG, "the subject has more than %u places",
					    SWGUARD_SWEEP_MAX_PLACES);
	/* What it waits for can come before a stepped subject has got as far as the scheduler. */
	if (sleeps && !run->trial.slept)
		return swguard_report_error(run, -EAGAIN, "the subject sleeps");
	run->patience_ns = PATIENCE_FACTOR * intruder_ns + PATIENCE_EXTRA_NS;
	return run->map.complete ? 0 : swguard_runner_why_unmapped(run);
}

static bool swguard_runner_can_break(const struct swguard_run *run)
{
	return run->sweep.level != SWGUARD_NMI;
}

/*
 * The kernel's configuration does not tell whether a strike works: preempt=, threadirqs or a
 * debugger that has taken the debug registers can each stop it. So strike an empty function.
 */
static const char *swguard_runner_try_out(struct swguard_run *run, unsigned int strike)
{
	const struct swguard_sweep empty = {
		.subject = swguard_runner_nothing,
		.intruder = swguard_runner_nothing,
		.check = swguard_runner_yes,
		.level = run->sweep.level,
	};
	const char *why_not = NULL;

	if (strike & (SWGUARD_STRIKE_MIGRATE | SWGUARD_STRIKE_CPU) && run->away == run->home)
		return "there is no second CPU";
	if (!swguard_strike_select(run, strike))
		return swguard_strike_of(strike)->why_not;
	run->code = &empty;
	if (swguard_runner_map(run) || !swguard_runner_reach(run, 1))
		why_not = swguard_strike_of(strike)->why_not;
	else if (swguard_runner_can_break(run) && swguard_map_anchor_at(&run->map, 1) &&
		 !swguard_runner_reach(run, 1))
		why_not = "hardware breakpoints do not work, as under a hypervisor's debugger";
	run->code = &run->sweep;
	return why_not;
}

static u8 swguard_runner_masks(const struct swguard_run *run, unsigned int number)
{
	return run->map.places[number].masks & swguard_strike_of(run->strike)->masked_by;
}

/*
 * An interrupt that is sent anywhere in a stretch with interrupts off arrives at the same
 * instruction, and the subject cannot tell when it was sent. So one trial answers for the stretch.
 */
static bool swguard_runner_repeats(const struct swguard_run *run, unsigned int number)
{
	return !run->sweep.only && number > 1 && run->trial.landed &&
	       swguard_runner_masks(run, number) & swguard_runner_masks(run, number - 1) &
	       SWGUARD_IRQS_OFF;
}

/* Strike the places at which the strike is masked, or the others. Returns whether any landed. */
static bool swguard_runner_pass(struct swguard_run *run, bool masked)
{
	unsigned int number = run->sweep.only ?: 1, last = run->sweep.only ?: run->map.nr_places;
	bool any = false;

	swguard_map_rewind(&run->map);
	for (; number <= last && !READ_ONCE(run->stop); number++) {
		if (!!swguard_runner_masks(run, number) != masked)
			continue;
		if (!swguard_runner_repeats(run, number)) {
			if (swguard_runner_can_break(run))
				swguard_map_move_anchor(&run->map, number);
			swguard_runner_reach(run, number);
		}
		if (!READ_ONCE(run->stop))
			swguard_report_place(run);
		any |= run->trial.landed;
	}
	return any;
}

/*
 * A masked strike fails as one at the unmasking does. That is the place to name, so it goes first.
 */
static int swguard_runner_sweep(struct swguard_run *run)
{
	bool any;

	if (run->sweep.only > run->map.nr_places)
		return swguard_report_error(run, -ERANGE, "there is no trial %u, but only %u",
					    run->sweep.only, run->map.nr_places);
	any = swguard_runner_pass(run, false);
	any |= swguard_runner_pass(run, true);
	if (READ_ONCE(run->stop))
		return -EINTR;
	return any ? 0 : swguard_report_error(run, -ENODATA,
		"no %s strike reached its place, as the subject does not take the same path again",
		swguard_strike_of(run->strike)->name);
}

/* Once run->stop is set, the caller of the sweep does the reporting. */
void swguard_runner(struct swguard_thread *thread)
{
	struct swguard_run *run = container_of(thread, struct swguard_run, runner);
	unsigned int strike;
	const char *why_not;
	int err;

	if ((run->sweep.level == SWGUARD_NMI && !SWGUARD_STEPS_IN_NMI) ||
	    swguard_run_at(run->sweep.level, swguard_runner_nothing, NULL)) {
		swguard_report_error(run, -EOPNOTSUPP, "this machine cannot step code at level %d",
				     run->sweep.level);
		return;
	}
	err = swguard_trial_open(run);
	if (err) {
		swguard_report_error(run, err == -ENOMEM ? err : -EOPNOTSUPP,
				     "no hardware breakpoint is to be had (error %d)", err);
		return;
	}
	for (strike = 1; strike & SWGUARD_ALL_STRIKES && !err; strike <<= 1) {
		if (!(run->sweep.strikes & strike))
			continue;
		why_not = swguard_runner_try_out(run, strike);
		if (READ_ONCE(run->stop))
			return;
		if (why_not)
			swguard_report_error(run, -EOPNOTSUPP, "no %s strike can be made: %s",
					     swguard_strike_of(strike)->name, why_not);
		else
			err = swguard_runner_map(run) ?: swguard_runner_sweep(run);
	}
}
