// SPDX-License-Identifier: GPL-2.0
/*
 * Judging a guard that is interrupted, preempted or migrated in the middle of a get or a put.
 *
 * Each rule is a sweep. The subject gets the guard until it is refused, gets once more, and puts.
 * The intruder uses it too:
 *
 *  interrupted: from each level above the subject's.
 *  preempted:   from another task.
 *  migrated:    on the CPU that the subject has left, where it holds the guard until the subject
 *               has finished. A second sweep has it on another CPU while the subject stands still,
 *               which is the only race between CPUs for a subject that is pinned.
 *
 * In each trial every party must be admitted just as often as the design has room, and must leave
 * all levels free.
 */

#include <linux/smp.h>
#include <swguard/kunit.h>

#include "motion.h"

const char * const motion_rule_names[NR_MOTION_RULES] = { "interrupted", "preempted", "migrated" };

static const char * const expectations[NR_MOTION_RULES] = {
	"every rule kept, wherever an interrupt lands in a get or a put",
	"every rule kept, wherever another task preempts a get or a put",
	"every rule kept, wherever a get or a put moves to another CPU, or meets one there",
};

/**
 * struct motion - the judging of one rule
 * @design: the guard's
 * @capacity: how many gets that admits in a row
 * @rule: the rule
 * @result: the findings
 * @strike: that of the current sweep
 * @level: the level at which the subject uses the guard
 * @intruder: the level at which the intruder does
 * @places: how many all sweeps have struck
 * @subject_holds: the subject's holds
 * @intruder_holds: the intruder's
 * @check_holds: those with which the check sees that a level is free
 * @phase: what the subject is doing
 * @struck_phase: what it was doing when the intruder began
 * @may_swap: the interrupt may have freed the subject's transition slot in place of its own
 * @last_cpu: where the subject has ended, or -1 while it runs
 * @fault: the first thing that went wrong, or NULL
 * @jammed: a trial has failed, and may have left the guard in any state, so it is used no more
 */
struct motion {
	const struct contract_design *design;
	int capacity;
	enum motion_rule rule;
	struct contract_result *result;
	unsigned int strike;
	int level, intruder;
	unsigned int places;
	struct contract_holds subject_holds, intruder_holds, check_holds;
	const char *phase, *struck_phase;
	bool may_swap;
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

static void expect_level(struct motion *motion, const struct contract_holds *holds, int level)
{
	int token;

	expect(motion, motion->design->token || !contract_has_token(holds, level, &token),
	       "a get returned the wrong level");
}

static void expect_free(void *data)
{
	struct motion *motion = data;
	int admitted;

	preempt_disable();
	admitted = contract_take(&motion->check_holds, motion->capacity + 1);
	contract_put_all(&motion->check_holds);
	preempt_enable();
	expect(motion, admitted >= motion->capacity, "a level was left held");
	expect(motion, admitted <= motion->capacity, "a level was left admitting too many");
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
	motion->may_swap = false;
	motion->last_cpu = -1;
}

static void expect_refusal(struct motion *motion, const char *otherwise)
{
	struct contract_holds *holds = &motion->subject_holds;

	if (contract_get(holds))
		expect(motion, READ_ONCE(motion->may_swap) && holds->count == motion->capacity + 1,
		       otherwise);
}

/* An outer hold that the put has freed would otherwise go unnoticed. */
static void put_and_get_again(struct motion *motion)
{
	struct contract_holds *holds = &motion->subject_holds;

	WRITE_ONCE(motion->phase, "put");
	contract_put(holds);
	WRITE_ONCE(motion->phase, "get");
	expect(motion, contract_take(holds, motion->capacity) == motion->capacity,
	       "a put did not make room");
	WRITE_ONCE(motion->phase, "refused get");
	expect_refusal(motion, "a put freed an outer hold too");
}

static void get_and_put(void *data)
{
	struct motion *motion = data;
	bool pins = motion->design->caller_pins || motion->rule == MOTION_INTERRUPTED;
	struct contract_holds *holds = &motion->subject_holds;
	int before = contract_preempt_depth();
	bool irqs_off = irqs_disabled();

	if (motion->jammed)
		return;
	if (pins)
		preempt_disable();
	expect(motion, contract_take(holds, motion->capacity) == motion->capacity,
	       "a free level refused the get");
	WRITE_ONCE(motion->phase, "refused get");
	expect_level(motion, holds, motion->level);
	expect_refusal(motion, "a hold did not refuse a second get");
	expect_refusal(motion, "a refusal dropped the hold");
	if (holds->count > 1)
		put_and_get_again(motion);
	expect(motion, irqs_disabled() || !motion->design->masks_irqs,
	       "interrupts were on during a hold");
	WRITE_ONCE(motion->phase, "put");
	contract_put_all(holds);
	expect(motion, !!irqs_disabled() == irqs_off, "the interrupt flag was left changed");
	if (pins)
		preempt_enable();
	expect(motion, contract_preempt_depth() == before, "the preempt count was left changed");
	WRITE_ONCE(motion->last_cpu, raw_smp_processor_id());
}

/* The room that the intruder has, if the subject has @held holds. */
static int room_over(const struct motion *motion, int held)
{
	if (motion->rule != MOTION_INTERRUPTED)
		return motion->capacity;
	return contract_room_over(motion->design, motion->level, min(held, motion->capacity),
				  motion->intruder);
}

static void intrude(void *data)
{
	struct motion *motion = data;
	struct contract_holds *holds = &motion->intruder_holds;
	int held = READ_ONCE(motion->subject_holds.count);
	/* A get or a put that is under way may count as a hold, or not. */
	int least = room_over(motion, held + 1), most = room_over(motion, held);

	if (motion->jammed)
		return;
	motion->struck_phase = READ_ONCE(motion->phase);
	WRITE_ONCE(motion->may_swap, motion->design->transition && motion->intruder);
	if (motion->design->caller_pins)
		preempt_disable();
	expect(motion, contract_take(holds, most) >= least,
	       motion->intruder ? "the interrupt was refused" : "the other task was refused");
	while (motion->strike == SWGUARD_STRIKE_MIGRATE && READ_ONCE(motion->last_cpu) < 0)
		cpu_relax();
	expect_level(motion, holds, motion->intruder);
	expect(motion, !contract_admits_more(holds),
	       most == motion->capacity ? "a hold did not refuse a second get" :
					  "the interrupt was admitted to a slot that was full");
	contract_put_all(holds);
	if (motion->design->caller_pins)
		preempt_enable();
}

static bool check(void *data)
{
	struct motion *motion = data;

	if (motion->jammed)
		return true;
	swguard_run_at(motion->level, expect_free, motion);
	swguard_run_at(motion->intruder, expect_free, motion);
	if (motion->strike == SWGUARD_STRIKE_MIGRATE)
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
	else if (motion->strike == SWGUARD_STRIKE_CPU)
		scnprintf(result->seen, sizeof(result->seen),
			  "%s, after another CPU used the guard during a %s at %pS",
			  motion->fault, motion->struck_phase, (void *)ip);
	else
		scnprintf(result->seen, sizeof(result->seen), "%s, after a %s was %s at %pS",
			  motion->fault, motion->struck_phase, motion_rule_names[motion->rule],
			  (void *)ip);
}

static void sweep(struct motion *motion, unsigned int strike, int level, int intruder)
{
	const struct swguard_sweep request = { setup, get_and_put, intrude, check, motion, strike,
					       level };
	struct swguard_sweep_result found;
	const char *message;
	int err;

	if (motion->result->verdict == VERDICT_BROKEN)
		return;
	motion->strike = strike;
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
	else if (err && motion->result->verdict == VERDICT_OK)
		conclude(motion, VERDICT_UNAVAILABLE, message);
}

/* NMIs come last, so that a fault which names one is a fault that "no_nmi" excuses. */
static void sweep_all(struct motion *motion)
{
	static const unsigned int strikes[SWGUARD_NR_LEVELS] = {
		[SWGUARD_SOFTIRQ] = SWGUARD_STRIKE_SOFTIRQ,
		[SWGUARD_HARDIRQ] = SWGUARD_STRIKE_HARDIRQ,
		[SWGUARD_NMI] = SWGUARD_STRIKE_NMI,
	};
	int top = motion->design->no_nmi ? SWGUARD_HARDIRQ : SWGUARD_NMI, level, intruder;

	if (motion->rule == MOTION_INTERRUPTED) {
		for (intruder = SWGUARD_SOFTIRQ; intruder <= top; intruder++)
			for (level = SWGUARD_TASK; level < intruder; level++)
				sweep(motion, strikes[intruder], level, intruder);
	} else if (motion->rule == MOTION_PREEMPTED) {
		sweep(motion, SWGUARD_STRIKE_PREEMPT, SWGUARD_TASK, SWGUARD_TASK);
	} else {
		sweep(motion, SWGUARD_STRIKE_MIGRATE, SWGUARD_TASK, SWGUARD_TASK);
		sweep(motion, SWGUARD_STRIKE_CPU, SWGUARD_TASK, SWGUARD_TASK);
	}
}

void motion_check(const struct contract_guard *guard, enum motion_rule rule, bool broken,
		  struct contract_result *result)
{
	static struct motion motion;	/* only one module is loading at a time */

	motion = (struct motion){
		.design = &guard->design,
		.capacity = contract_capacity(&guard->design),
		.rule = rule,
		.result = result,
		.subject_holds.guard = guard,
		.intruder_holds.guard = guard,
		.check_holds.guard = guard,
	};
	*result = (struct contract_result){ .verdict = VERDICT_OK };
	strscpy(result->expected, expectations[rule], sizeof(result->expected));
	if (broken)
		conclude(&motion, VERDICT_BLOCKED, "the guard breaks an earlier rule");
	else
		sweep_all(&motion);
	if (result->verdict == VERDICT_OK)
		scnprintf(result->seen, sizeof(result->seen), "as expected at %u places",
			  motion.places);
}
