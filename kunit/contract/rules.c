// SPDX-License-Identifier: GPL-2.0
/*
 * Each rule is checked at each level, against what the guard's design promises. A fault is blamed
 * on one rule alone, so a check first makes sure of what it takes for granted.
 */

#include <linux/bottom_half.h>
#include <linux/slab.h>

#include "rules.h"
#include "thread.h"
#include "trial.h"

#define PAIRS	1000

/* An interrupt just after the put makes up for a lost reschedule, but not so often in a row. */
#define WAKE_UPS	20

const char * const contract_rule_names[NR_RULES] = {
	"level", "refuse", "nest", "per-CPU", "preempt", "clean-refusal", "release", "resched"
};

const char * const contract_level_names[] = { "task", "softirq", "hardirq", "NMI" };

/**
 * struct check - the checking of one rule
 * @trial: for its scenarios
 * @design: the guard's
 * @capacity: how many gets that admits in a row
 * @rule: the rule
 * @result: the findings
 * @chain: how many gets each level was admitted, with all the lower ones held
 * @remote_holds: how many gets the holder on another CPU was admitted
 * @remote_may_put: that holder can stop
 */
struct check {
	struct contract_trial trial;
	const struct contract_design *design;
	int capacity;
	enum contract_rule rule;
	struct contract_result *result;
	int chain[SWGUARD_NR_LEVELS];
	int remote_holds;
	bool remote_may_put;
};

static struct check *check_of(struct contract_trial *trial)
{
	return container_of(trial, struct check, trial);
}

/* The worst finding stands, and the first of its rank. Any context. */
static __printf(3, 4) void find(struct check *check, enum contract_verdict verdict,
				const char *fmt, ...)
{
	struct contract_result *result = check->result;
	va_list args;

	if (verdict <= result->verdict)
		return;
	result->verdict = verdict;
	va_start(args, fmt);
	vsnprintf(result->seen, sizeof(result->seen), fmt, args);
	va_end(args);
}

static void give_up(struct check *check, const char *why)
{
	if (check->result->verdict == VERDICT_BROKEN)
		return;
	check->result->verdict = VERDICT_UNAVAILABLE;
	strscpy(check->result->seen, why, sizeof(check->result->seen));
}

/* Where the design promises something else than the rule does. */
#define expect(check, ...) \
	snprintf((check)->result->expected, sizeof((check)->result->expected), __VA_ARGS__)

static enum contract_verdict broken_unless(bool by_design)
{
	return by_design ? VERDICT_UNPROMISED : VERDICT_BROKEN;
}

static const char *level_of(const struct contract_trial *trial)
{
	return contract_level_names[trial->level];
}

static const char *intruder_of(const struct contract_trial *trial)
{
	return contract_level_names[trial->intruder];
}

/* Most scenarios need all of their first gets to be admitted. */
static bool holds_all(struct contract_trial *trial)
{
	int admitted = trial->saw.admitted;

	if (!admitted)
		find(check_of(trial), VERDICT_BLOCKED, "a free %s level refused the first get",
		     level_of(trial));
	else if (admitted < trial->gets)
		find(check_of(trial), VERDICT_BLOCKED, "a free %s level admitted %d of %d gets",
		     level_of(trial), admitted, trial->gets);
	return admitted >= trial->gets;
}

static bool run(struct check *check, int level, int gets, contract_scenario *scenario)
{
	return contract_trial_run(&check->trial, level, gets, scenario) && holds_all(&check->trial);
}

static bool is_free(struct check *check, int level)
{
	return run(check, level, check->capacity, contract_take_and_put);
}

/* A refusal that drops the hold must not pass for another fault, so this asks twice. */
static bool is_full(struct contract_holds *holds)
{
	return !contract_admits_more(holds) && !contract_admits_more(holds);
}

/* level */

static void get_with_irqs_off(struct contract_trial *trial)
{
	unsigned long flags;

	local_irq_save(flags);
	contract_take_and_put(trial);
	local_irq_restore(flags);
}

/* A token does not show which slot a get has taken, but a refusal does. */
static void mask_while_full(struct contract_trial *trial)
{
	struct contract_holds *holds = contract_trial_take(trial);
	const char *masked = NULL;
	unsigned long flags;

	if (is_full(holds)) {
		local_irq_save(flags);
		if (contract_admits_more(holds))
			masked = "interrupts";
		local_irq_restore(flags);
		if (!irqs_disabled() && (!IS_ENABLED(CONFIG_PREEMPT_RT) || preemptible())) {
			local_bh_disable();
			if (contract_admits_more(holds))
				masked = masked ?: "bottom halves";
			local_bh_enable();
		}
	}
	contract_put_all(holds);
	if (masked)
		find(check_of(trial), VERDICT_BROKEN, "a held %s level admitted a get with %s off",
		     level_of(trial), masked);
}

static void judge_level(struct check *check, int level, contract_scenario *scenario,
			const char *how)
{
	struct contract_sight *saw = &check->trial.saw;

	if (run(check, level, check->capacity, scenario) && saw->has_token)
		find(check, broken_unless(check->design->token), "%d at %s level%s", saw->token,
		     contract_level_names[level], how);
}

static void check_level(struct check *check, int level)
{
	if (check->design->token)
		expect(check, "0 or more at each level, and the same slot whatever is masked");
	if (level == SWGUARD_NMI && check->design->no_nmi)
		find(check, VERDICT_UNPROMISED, "not called at NMI level");
	judge_level(check, level, contract_take_and_put, "");
	judge_level(check, level, get_with_irqs_off, " with interrupts off");
	if (level != SWGUARD_TASK)
		return;
	local_bh_disable();
	judge_level(check, level, contract_take_and_put, " with bottom halves off");
	local_bh_enable();
	if (check->design->token)
		run(check, level, check->capacity, mask_while_full);
}

/* refuse */

static void check_refuse(struct check *check, int level)
{
	struct contract_trial *trial = &check->trial;
	const char *name = contract_level_names[level];
	struct contract_sight *saw = &trial->saw;

	if (check->capacity > 1)
		expect(check, "%d gets admitted at a level, and the next refused", check->capacity);
	else if (check->design->token)
		expect(check, "a negative value from a second get at a held level");
	if (!contract_trial_run(trial, level, CONTRACT_MAX_HOLDS, contract_take_and_put))
		return;
	if (!saw->admitted)
		holds_all(trial);
	else if (!saw->refusal)
		find(check, VERDICT_BROKEN, "none of %d gets refused at %s level", saw->admitted,
		     name);
	else if (saw->admitted > 1 || check->capacity > 1)
		find(check, broken_unless(saw->admitted == check->capacity),
		     "get %d refused at %s level, and none before it", saw->admitted + 1, name);
	if (saw->refusal && saw->refusal != -1)
		find(check, broken_unless(check->design->token),
		     "%d from a refused get at %s level", saw->refusal, name);
}

/* nest */

static void check_pair(struct check *check, int level, int holders, int other)
{
	int room = contract_room_over(check->design, level, holders, other), intruded;
	struct contract_trial *trial = &check->trial;
	enum contract_verdict verdict;

	/* To admit more than a free level does is a fault against "refuse". */
	trial->intruder = other;
	trial->intruder_gets = min(room + 1, check->capacity);
	if (!run(check, level, holders, contract_hold_for_intruder))
		return;
	intruded = trial->saw.intruded;
	if (intruded == CONTRACT_NOT_RUN ||
	    (intruded == room && room >= contract_depth(check->design)))
		return;
	/* It is the hold's fault only if the intruder gets in without one. */
	if (intruded < room && !is_free(check, other))
		return;
	verdict = broken_unless(intruded == room);
	if (check->capacity == 1)
		find(check, verdict, "%s level %s under a hold at %s level", intruder_of(trial),
		     intruded ? "admitted" : "refused", contract_level_names[level]);
	else
		find(check, verdict,
		     "%s level admitted %s%d under %d at %s level, with room for %d",
		     intruder_of(trial), intruded > room ? "at least " : "", intruded, holders,
		     contract_level_names[level], room);
}

/* Hold this level, and under that each higher one that can be entered. */
static void hold_chain(struct contract_trial *trial)
{
	struct contract_holds *holds = &trial->holds[trial->intruder];

	check_of(trial)->chain[trial->intruder] = contract_take(holds, 1);
	while (++trial->intruder < SWGUARD_NR_LEVELS &&
	       !contract_trial_enter(trial, trial->intruder, hold_chain))
		;
	contract_put_all(holds);
}

static void check_chain(struct check *check, int level)
{
	int held[SWGUARD_NR_LEVELS] = { }, other;

	for (other = 0; other < SWGUARD_NR_LEVELS; other++)
		check->chain[other] = CONTRACT_NOT_RUN;
	check->trial.intruder = level;
	contract_trial_run(&check->trial, level, 1, hold_chain);
	for (other = level; other < SWGUARD_NR_LEVELS; other++) {
		if (check->chain[other] == CONTRACT_NOT_RUN)
			continue;
		if (check->chain[other] != !!contract_room(check->design, held, other))
			find(check, VERDICT_BROKEN, "%s level %s with all from %s level held",
			     contract_level_names[other],
			     check->chain[other] ? "admitted" : "refused",
			     contract_level_names[level]);
		held[other] = check->chain[other];
	}
}

static void check_nest(struct check *check, int level)
{
	int other;

	if (check->design->shares[level] || check->design->transition)
		expect(check, "each level admitted just as far as its slot has room");
	for (other = level + 1; other < SWGUARD_NR_LEVELS; other++) {
		check_pair(check, level, 1, other);
		if (check->capacity > 1)
			check_pair(check, level, check->capacity, other);
	}
	if (check->result->verdict <= VERDICT_UNPROMISED)
		check_chain(check, level);
}

/* per-CPU */

static void hold_remotely(struct contract_trial *trial)
{
	struct check *check = check_of(trial);

	WRITE_ONCE(check->remote_holds, contract_take(&trial->other_task, check->capacity));
	while (!READ_ONCE(check->remote_may_put))
		cpu_relax();
	contract_put_all(&trial->other_task);
}

static void on_other_cpu(void *data)
{
	struct check *check = data;

	if (!contract_trial_enter(&check->trial, check->trial.intruder, hold_remotely))
		WRITE_ONCE(check->remote_holds, 0);
}

static void check_other_task(struct check *check)
{
	struct contract_trial *trial = &check->trial;
	int intruded;

	expect(check, "each level admitted while another CPU or another task holds it");
	trial->intruder_gets = check->capacity;
	if (!run(check, SWGUARD_TASK, check->capacity, contract_hold_for_rival))
		return;
	intruded = trial->saw.intruded;
	if (intruded != CONTRACT_NOT_RUN && intruded < check->capacity &&
	    is_free(check, SWGUARD_TASK))
		find(check, VERDICT_BROKEN,
		     "a task refused while another held the guard on its CPU");
}

static void check_per_cpu(struct check *check, int level)
{
	unsigned int cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	bool pins = !IS_ENABLED(CONFIG_PREEMPT_RT) || level != SWGUARD_SOFTIRQ;
	struct contract_trial *trial = &check->trial;
	struct contract_thread remote;

	if (!is_free(check, level))
		return;
	if (level == SWGUARD_TASK && check->design->per_task)
		check_other_task(check);
	if (num_online_cpus() == 1 || contract_thread_start(&remote, cpu, on_other_cpu, check)) {
		give_up(check, "no second CPU to run on");
		return;
	}
	trial->intruder = level;
	check->remote_holds = CONTRACT_NOT_RUN;
	check->remote_may_put = false;

	/* Nothing else may run here meanwhile: it could wait for the CPU that waits for us. */
	if (pins)
		preempt_disable();
	contract_thread_wake(&remote);
	while (READ_ONCE(check->remote_holds) == CONTRACT_NOT_RUN)
		cpu_relax();
	contract_trial_run(trial, level, check->capacity, contract_take_and_put);
	WRITE_ONCE(check->remote_may_put, true);
	if (pins)
		preempt_enable();
	contract_thread_wait(&remote);
	contract_thread_stop(&remote);

	if (check->remote_holds < check->capacity)
		find(check, VERDICT_BLOCKED, "a free %s level refused a get on another CPU",
		     level_of(trial));
	/* It is the other CPU's fault only if we get in again now. */
	else if (trial->saw.admitted < check->capacity && is_free(check, level))
		find(check, VERDICT_BROKEN, "%s level refused while another CPU held it",
		     level_of(trial));
}

/* preempt */

static void watch_masks_with_irqs_off(struct contract_trial *trial)
{
	unsigned long flags;

	local_irq_save(flags);
	contract_watch_masks(trial);
	local_irq_disable();
	local_irq_restore(flags);
}

static bool may_leave_preemption_on(const struct contract_design *design)
{
	return design->caller_pins || design->masks_irqs || design->per_task;
}

static void judge_masks(struct check *check, int level, contract_scenario *scenario)
{
	const struct contract_design *design = check->design;
	const char *name = contract_level_names[level];
	struct contract_sight *saw = &check->trial.saw;

	if (!run(check, level, check->capacity, scenario))
		return;
	if (saw->final_changed)
		find(check, VERDICT_BROKEN, "the interrupt flag changed by the put at %s level",
		     name);
	if (design->masks_irqs && !saw->held_masked)
		find(check, VERDICT_BROKEN, "interrupts on while held at %s level", name);
	if (saw->held_changed)
		find(check, broken_unless(design->masks_irqs),
		     "the interrupt flag changed while held at %s level", name);
	if (saw->final_depth)
		find(check, VERDICT_BROKEN, "preempt count %+d after the put at %s level",
		     saw->final_depth, name);

	/* Only a task is ever preempted, and on PREEMPT_RT a softirq. */
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT) ||
	    level > (IS_ENABLED(CONFIG_PREEMPT_RT) ? SWGUARD_SOFTIRQ : SWGUARD_TASK))
		return;
	if (saw->held_depth <= 0 || design->caller_pins)
		find(check, broken_unless(!saw->held_depth && may_leave_preemption_on(design)),
		     "preempt count %+d while held at %s level", saw->held_depth, name);
}

static void check_preempt(struct check *check, int level)
{
	const struct contract_design *design = check->design;

	if (may_leave_preemption_on(design))
		expect(check, "preemption %s; interrupts %s",
		       design->caller_pins ? "untouched" : "as it was after the put",
		       design->masks_irqs ? "off while held, then as they were" : "untouched");
	judge_masks(check, level, contract_watch_masks);
	judge_masks(check, level, watch_masks_with_irqs_off);
}

/* clean-refusal */

static void refuse_twice(struct contract_trial *trial)
{
	struct contract_holds *holds = contract_trial_take(trial);
	int before = contract_preempt_depth();
	struct check *check = check_of(trial);
	const char *name = level_of(trial);
	bool irqs_off = irqs_disabled();

	if (contract_admits_more(holds))
		find(check, VERDICT_BLOCKED, "no refusal at %s level to look at", name);
	else if (contract_preempt_depth() != before)
		find(check, VERDICT_BROKEN, "preempt count %+d after a refusal at %s level",
		     contract_preempt_depth() - before, name);
	else if (check->design->masks_irqs && irqs_off && !irqs_disabled())
		find(check, VERDICT_BROKEN, "a refusal at %s level enabled interrupts", name);
	else if (contract_admits_more(holds))
		find(check, VERDICT_BROKEN, "a refusal at %s level dropped the hold", name);
	else if (trial->intruder && !contract_trial_intrude(trial) && contract_admits_more(holds))
		find(check, VERDICT_BROKEN, "a refusal at %s level dropped the hold at %s level",
		     intruder_of(trial), name);
	contract_put_all(holds);
}

static void check_clean_refusal(struct check *check, int level)
{
	struct contract_trial *trial = &check->trial;
	int other;

	/* A plain pair first: if that jams the level, it is not the refusal's doing. */
	if (!is_free(check, level))
		return;
	trial->intruder_gets = 1;
	for (other = level; other < SWGUARD_NR_LEVELS; other++) {
		if (other != level && !(check->design->shares[level] & BIT(other)))
			continue;
		trial->intruder = other == level ? 0 : other;
		if (!run(check, level, check->capacity, refuse_twice) ||
		    check->result->verdict != VERDICT_OK)
			return;
		contract_trial_run(trial, level, check->capacity, contract_take_and_put);
		if (trial->saw.admitted < check->capacity)
			find(check, VERDICT_BROKEN, "a refusal at %s level left a hold behind",
			     contract_level_names[other]);
	}
}

/* release */

static void many_pairs(struct contract_trial *trial)
{
	int before = contract_preempt_depth(), n;

	for (n = 0; n < PAIRS && contract_admits_more(&trial->holds[trial->level]); n++) {
		while (contract_preempt_depth() > before)
			preempt_enable();
		while (contract_preempt_depth() < before)
			preempt_disable();
	}
	trial->saw.admitted = n;
}

/* Put the innermost one, two and so on, and see that just as many can be had again. */
static void put_inner_holds(struct contract_trial *trial)
{
	struct contract_holds *holds = contract_trial_take(trial);
	int all = holds->count, puts, room;

	for (puts = 1; puts < all && holds->count == all && is_full(holds); puts++) {
		while (holds->count > all - puts)
			contract_put(holds);
		room = contract_take(holds, all + 1) - (all - puts);
		if (room != puts)
			find(check_of(trial), VERDICT_BROKEN,
			     "putting %d of %d holds at %s level made room for %s%d", puts, all,
			     level_of(trial), room > puts ? "at least " : "", room);
	}
	contract_put_all(holds);
}

/*
 * A guard that never refuses cannot show that its hold is gone. If the interrupt has freed the
 * transition slot, it must have left its own held, or recursion would have no bound.
 */
static void hold_past_intruder(struct contract_trial *trial)
{
	struct contract_holds *holds = contract_trial_take(trial);
	struct check *check = check_of(trial);
	int before;

	before = is_full(holds) ? contract_trial_intrude(trial) : 0;
	if (before > 0 && contract_get(holds) &&
	    (!check->design->transition || !is_full(holds) ||
	     contract_trial_intrude(trial) >= before))
		find(check, VERDICT_BROKEN, "a put at %s level also freed %s level",
		     intruder_of(trial), level_of(trial));
	contract_put_all(holds);
}

static void check_release(struct check *check, int level)
{
	struct contract_trial *trial = &check->trial;

	if (!contract_trial_run(trial, level, 1, many_pairs))
		return;
	if (trial->saw.admitted < PAIRS) {
		find(check, VERDICT_BROKEN, "%d of %d pairs admitted at %s level",
		     trial->saw.admitted, PAIRS, level_of(trial));
		return;
	}
	run(check, level, check->capacity, put_inner_holds);
	trial->intruder_gets = check->capacity;
	for (trial->intruder = level + 1; trial->intruder < SWGUARD_NR_LEVELS; trial->intruder++)
		run(check, level, check->capacity, hold_past_intruder);
}

/* resched */

static int pin(void)
{
	preempt_disable();
	return 0;
}

static void unpin(int unused)
{
	preempt_enable();
}

static bool loses_reschedule(const struct contract_guard *guard, struct contract_thread *rival)
{
	bool lost = false;
	int n, rctx;

	for (n = 0; n < WAKE_UPS && !lost; n++) {
		rctx = guard->get();
		contract_thread_wake(rival);
		if (rctx >= 0)
			guard->put(rctx);
		lost = contract_thread_is_overdue(rival);
		contract_thread_wait(rival);
	}
	return lost;
}

static void check_resched(struct check *check, int level)
{
	static const struct contract_guard control = { pin, unpin };
	struct contract_sight *saw = &check->trial.saw;
	struct contract_thread rival;

	if (level != SWGUARD_TASK || !is_free(check, level) ||
	    !run(check, level, 1, contract_watch_masks))
		return;
	if (saw->final_depth || saw->final_changed) {
		find(check, VERDICT_BLOCKED, "the put does not undo what the get has disabled");
		return;
	}
	if (contract_thread_start_rival(&rival, NULL, NULL)) {
		give_up(check, "no thread to run on");
		return;
	}
	if (loses_reschedule(&control, &rival))
		give_up(check, "this kernel does not preempt (try preempt=full)");
	else if (saw->held_depth > 0 && loses_reschedule(check->trial.guard, &rival))
		find(check, VERDICT_BROKEN,
		     "a real-time task that was woken during a hold had not run after the put");
	contract_thread_stop_rival(&rival);
}

static const struct {
	void (*check)(struct check *check, int level);
	const char *expected;
} rules[NR_RULES] = {
	[RULE_LEVEL] = { check_level, "0, 1, 2 and 3 at task, softirq, hardirq and NMI level" },
	[RULE_REFUSE] = { check_refuse, "-1 from a second get at a held level" },
	[RULE_NEST] = { check_nest, "each level admitted under holds at the others" },
	[RULE_PER_CPU] = { check_per_cpu, "each level admitted while another CPU holds it" },
	[RULE_PREEMPT] = { check_preempt,
			   "preemption off while held, then as it was; interrupts untouched" },
	[RULE_CLEAN_REFUSAL] = { check_clean_refusal,
				 "holds and preempt count unchanged by a refusal" },
	[RULE_RELEASE] = { check_release, "each put frees its own level, and no other" },
	[RULE_RESCHED] = { check_resched,
			   "a reschedule that comes due during a hold happens at the put" },
};

static void check_each_level(void *data)
{
	struct check *check = data;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS && check->result->verdict; level++)
		rules[check->rule].check(check, level);
	check->result->unreached = check->trial.unreached;
}

void contract_check(const struct contract_guard *guard, enum contract_rule rule,
		    struct contract_result *result)
{
	struct check *check = kzalloc(sizeof(*check), GFP_KERNEL);

	*result = (struct contract_result){ .verdict = VERDICT_OK, .seen = "as expected" };
	strscpy(result->expected, rules[rule].expected, sizeof(result->expected));
	if (check) {
		contract_trial_init(&check->trial, guard);
		check->design = &guard->design;
		check->capacity = contract_capacity(&guard->design);
		check->rule = rule;
		check->result = result;
	}
	if (!check || contract_thread_call(check_each_level, check)) {
		result->verdict = VERDICT_UNAVAILABLE;
		strscpy(result->seen, "no memory, or no thread to run on", sizeof(result->seen));
	}
	kfree(check);
}
