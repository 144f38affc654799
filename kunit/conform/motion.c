// SPDX-License-Identifier: GPL-2.0
/*
 * Judging a guard that is interrupted, preempted or migrated in the middle of a get or a put.
 *
 * Each rule is a sweep. The subject gets the guard, is refused, and puts. The intruder uses it too:
 *
 *  interrupted: from each level above the subject's.
 *  preempted:   from another task.
 *  migrated:    on the CPU that the subject has left, where it holds the guard until the subject
 *               has finished.
 *
 * In each trial every party must be admitted, must then really hold its level, and must leave all
 * levels free.
 */

#include <linux/smp.h>
#include <swguard/kunit.h>

#include "motion.h"

const struct motion_rule_text motion_rules[NR_MOTION_RULES] = {
	{ "interrupted", "every rule kept, wherever an interrupt lands in a get or a put" },
	{ "preempted", "every rule kept, wherever another task preempts a get or a put" },
	{ "migrated", "every rule kept, wherever a get or a put moves to another CPU" },
};

/**
 * struct motion - the judging of one rule
 * @guard: the guard
 * @rule: the rule
 * @result: the findings
 * @level: the level at which the subject uses the guard
 * @intruder: the level at which the intruder does
 * @places: how many all sweeps have struck
 * @phase: what the subject is doing
 * @struck_phase: what it was doing when the intruder began
 * @last_cpu: where it has ended, or -1 while it runs
 * @fault: the first thing that went wrong, or NULL
 * @jammed: a trial has failed, and may have left the guard in any state, so it is used no more
 */
struct motion {
	const struct contract_guard *guard;
	enum motion_rule rule;
	struct contract_result *result;
	int level, intruder;
	unsigned int places;
	const char *phase, *struck_phase;
	int last_cpu;
	const char *fault;
	bool jammed;
};

/* The checks, which any party can make at any level */

static void expect(struct motion *motion, bool right, const char *otherwise)
{
	if (!right && !READ_ONCE(motion->fault))
		WRITE_ONCE(motion->fault, otherwise);
}

static void put(struct motion *motion, int rctx)
{
	if (rctx >= 0)
		motion->guard->put(rctx);
}

/* Use up the one extra nesting that some guards admit. Returns what there is to put. */
static int get_extra(struct motion *motion)
{
	return motion->guard->lacks & LACKS_FIRST_REFUSAL ? motion->guard->get() : -1;
}

static bool is_held(struct motion *motion)
{
	int extra = get_extra(motion), rctx = motion->guard->get();

	put(motion, rctx);
	put(motion, extra);
	return rctx < 0;
}

static void expect_hold(struct motion *motion, int rctx, int level, const char *if_refused)
{
	unsigned int lacks = LACKS_LEVEL_AS_RCTX;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) && level == SWGUARD_SOFTIRQ)
		lacks |= LACKS_RT_SOFTIRQ;
	expect(motion, rctx >= 0, if_refused);
	if (rctx < 0)
		return;
	expect(motion, rctx == level || (motion->guard->lacks & lacks),
	       "a get returned the wrong level");
	expect(motion, is_held(motion), "a hold did not refuse a second get");
}

static void expect_free(void *data)
{
	struct motion *motion = data;
	int rctx;

	preempt_disable();
	rctx = motion->guard->get();
	expect(motion, rctx >= 0, "a level was left held");
	put(motion, rctx);
	preempt_enable();
}

static int expect_free_here(void *motion)
{
	expect_free(motion);
	return 0;
}

/* The sweep's functions */

static void setup(void *data)
{
	struct motion *motion = data;

	motion->phase = "get";
	motion->last_cpu = -1;
}

static int depth(void)
{
	return preempt_count() & PREEMPT_MASK;
}

static void get_and_put(void *data)
{
	struct motion *motion = data;
	int before = depth(), rctx;

	if (motion->jammed)
		return;
	if (motion->rule == MOTION_INTERRUPTED)
		preempt_disable();
	rctx = motion->guard->get();
	WRITE_ONCE(motion->phase, "refused get");
	expect_hold(motion, rctx, motion->level, "a free level refused the get");
	expect(motion, rctx < 0 || is_held(motion), "a refusal dropped the hold");
	WRITE_ONCE(motion->phase, "put");
	put(motion, rctx);
	if (motion->rule == MOTION_INTERRUPTED)
		preempt_enable();
	expect(motion, depth() == before, "the preempt count was left changed");
	WRITE_ONCE(motion->last_cpu, raw_smp_processor_id());
}

static void intrude(void *data)
{
	struct motion *motion = data;
	int rctx;

	if (motion->jammed)
		return;
	motion->struck_phase = READ_ONCE(motion->phase);
	rctx = motion->guard->get();
	while (motion->rule == MOTION_MIGRATED && READ_ONCE(motion->last_cpu) < 0)
		cpu_relax();
	expect_hold(motion, rctx, motion->intruder,
		    motion->intruder ? "the interrupt was refused" : "the other task was refused");
	put(motion, rctx);
}

static bool check(void *data)
{
	struct motion *motion = data;

	if (motion->jammed)
		return true;
	swguard_run_at(motion->level, expect_free, motion);
	swguard_run_at(motion->intruder, expect_free, motion);
	if (motion->rule == MOTION_MIGRATED)
		smp_call_on_cpu(motion->last_cpu, expect_free_here, motion, false);
	motion->jammed = motion->fault;
	return !motion->jammed;
}

/* The verdict */

static void conclude(struct motion *motion, enum contract_verdict verdict, const char *why)
{
	motion->result->verdict = verdict;
	strscpy(motion->result->seen, why, sizeof(motion->result->seen));
}

static void describe_fault(struct motion *motion, unsigned long ip)
{
	struct contract_result *result = motion->result;

	result->verdict = VERDICT_BROKEN;
	if (motion->rule == MOTION_INTERRUPTED)
		scnprintf(result->seen, sizeof(result->seen),
			  "%s, after %s level struck a %s %s at %pS",
			  motion->fault, contract_level_names[motion->intruder],
			  contract_level_names[motion->level], motion->struck_phase, (void *)ip);
	else
		scnprintf(result->seen, sizeof(result->seen), "%s, after a %s was %s at %pS",
			  motion->fault, motion->struck_phase, motion_rules[motion->rule].name,
			  (void *)ip);
}

/* Does nothing once there is a verdict other than VERDICT_OK. */
static void sweep(struct motion *motion, unsigned int strike, int level, int intruder)
{
	const struct swguard_sweep request = { setup, get_and_put, intrude, check, motion, strike,
					       level };
	struct swguard_sweep_result found;
	const char *message;
	int err;

	if (motion->result->verdict != VERDICT_OK)
		return;
	motion->level = level;
	motion->intruder = intruder;
	err = swguard_sweep(&request, &found);
	motion->places += found.places - found.skipped;
	message = skip_spaces(strrchr(found.message, ':') ? strrchr(found.message, ':') + 1 : "");
	if (motion->fault && found.trial)
		describe_fault(motion, found.ip);
	else if (found.failures || err == -ETIMEDOUT || err == -EFAULT)
		conclude(motion, VERDICT_BROKEN, motion->fault ?: message);
	else if (err == -EOPNOTSUPP && strike == SWGUARD_STRIKE_NMI)
		motion->result->unreached |= BIT(SWGUARD_NMI);
	else if (err)
		conclude(motion, VERDICT_UNAVAILABLE, message);
}

void motion_check(const struct contract_guard *guard, enum motion_rule rule,
		  struct contract_result *result)
{
	static const unsigned int strikes[SWGUARD_NR_LEVELS] = {
		[SWGUARD_SOFTIRQ] = SWGUARD_STRIKE_SOFTIRQ,
		[SWGUARD_HARDIRQ] = SWGUARD_STRIKE_HARDIRQ,
		[SWGUARD_NMI] = SWGUARD_STRIKE_NMI,
	};
	struct motion motion = { guard, rule, result };
	int level, intruder;

	result->verdict = VERDICT_OK;
	if (rule == MOTION_INTERRUPTED) {
		for (level = 0; level < SWGUARD_NMI; level++)
			for (intruder = level + 1; intruder < SWGUARD_NR_LEVELS; intruder++)
				sweep(&motion, strikes[intruder], level, intruder);
	} else if (guard->lacks & LACKS_PREEMPTIBLE_CALLER) {
		conclude(&motion, VERDICT_UNPROMISED, "its caller has to disable preemption");
	} else {
		sweep(&motion, rule == MOTION_MIGRATED ? SWGUARD_STRIKE_MIGRATE :
		      SWGUARD_STRIKE_PREEMPT, SWGUARD_TASK, SWGUARD_TASK);
	}
	if (result->verdict == VERDICT_OK)
		scnprintf(result->seen, sizeof(result->seen), "as expected at %u places",
			  motion.places);
}
