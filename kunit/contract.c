// SPDX-License-Identifier: GPL-2.0
/*
 * Each scenario runs at a real level and only records what it sees. A broken
 * guard may leak or lose a preempt count, so every scenario puts that back as
 * it found it, after looking: the verdict is more use than the crash.
 */

#include <linux/bottom_half.h>
#include <linux/completion.h>
#include <linux/kernel.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/smp.h>
#include <linux/string.h>
#include <swguard/kunit.h>

#include "contract.h"

#define PAIRS		1000
#define NOT_RUN		(-2)

const char * const contract_rule_names[NR_RULES] = {
	"level", "refuse", "nest", "per-CPU", "preempt", "clean-refusal", "release"
};

const char * const contract_level_names[] = { "task", "softirq", "hardirq", "NMI" };

/* What one scenario saw. */
struct sight {
	int first, second, third;	/* results of gets */
	int held_depth, refused_depth, final_depth;	/* preempt count, from the start */
	bool irqs_changed;
};

struct trial {
	const struct contract_guard *guard;
	enum contract_rule rule;
	struct contract_result *result;
	void (*scenario)(struct trial *trial);
	int level, other_level;
	struct sight saw;
	int chain[SWGUARD_NR_LEVELS];
	struct completion done;

	/* The holder on another CPU. */
	struct completion remote_done;
	int remote_rctx;
	bool remote_may_put;
};

static int get(struct trial *trial)
{
	return trial->guard->get();
}

static void put(struct trial *trial, int rctx)
{
	if (rctx >= 0)
		trial->guard->put(rctx);
}

static int get_and_put(struct trial *trial)
{
	int rctx = get(trial);

	put(trial, rctx);
	return rctx;
}

static int depth(void)
{
	return preempt_count() & PREEMPT_MASK;
}

/* The cushion keeps a put that enables too often from reaching zero. */
#define CUSHION	8

static void run_cushioned(struct trial *trial, void (*scenario)(struct trial *trial))
{
	int before = depth(), i;

	for (i = 0; i < CUSHION; i++)
		preempt_disable();
	scenario(trial);
	while (depth() > before)
		preempt_enable();
}

static void enter_scenario(void *data)
{
	struct trial *trial = data;

	run_cushioned(trial, trial->scenario);
}

/* Returns false if the level cannot be reached. */
static bool run(struct trial *trial, int level, void (*scenario)(struct trial *trial))
{
	trial->saw = (struct sight){ .first = NOT_RUN, .second = NOT_RUN, .third = NOT_RUN };
	trial->scenario = scenario;
	trial->level = level;
	if (!swguard_run_at(level, enter_scenario, trial))
		return true;
	trial->result->unreached |= BIT(level);
	return false;
}

/* The worst finding stands, and the first of its rank. */
static __printf(3, 4) void find(struct trial *trial, enum contract_verdict verdict,
				const char *fmt, ...)
{
	struct contract_result *result = trial->result;
	va_list args;

	if (verdict <= result->verdict)
		return;
	result->verdict = verdict;
	va_start(args, fmt);
	vsnprintf(result->seen, sizeof(result->seen), fmt, args);
	va_end(args);
}

static enum contract_verdict broken_unless(struct trial *trial, unsigned int lack)
{
	return trial->guard->lacks & lack ? VERDICT_UNPROMISED : VERDICT_BROKEN;
}

/* Most scenarios need a first get that is admitted. */
static bool held(struct trial *trial, int rctx)
{
	if (rctx < 0)
		find(trial, VERDICT_BLOCKED, "a free %s level refused the first get",
		     contract_level_names[trial->level]);
	return rctx >= 0;
}

static void plain_get(struct trial *trial)
{
	trial->saw.first = get_and_put(trial);
}

static void irqs_off_get(struct trial *trial)
{
	unsigned long flags;

	local_irq_save(flags);
	plain_get(trial);
	local_irq_restore(flags);
}

static void judge_level(struct trial *trial, const char *how)
{
	unsigned int lack = LACKS_LEVEL_AS_RCTX;

	if (IS_ENABLED(CONFIG_PREEMPT_RT) && trial->level == SWGUARD_SOFTIRQ)
		lack |= LACKS_RT_SOFTIRQ;
	if (held(trial, trial->saw.first) && trial->saw.first != trial->level)
		find(trial, broken_unless(trial, lack), "%d at %s level%s", trial->saw.first,
		     contract_level_names[trial->level], how);
}

static void check_level(struct trial *trial, int level)
{
	if (!run(trial, level, plain_get))
		return;
	judge_level(trial, "");
	run(trial, level, irqs_off_get);
	judge_level(trial, " with interrupts off");
	if (level != SWGUARD_TASK)
		return;
	local_bh_disable();
	run(trial, level, plain_get);
	local_bh_enable();
	judge_level(trial, " with bottom halves off");
}

static void double_get(struct trial *trial)
{
	trial->saw.first = get(trial);
	trial->saw.second = get_and_put(trial);
	put(trial, trial->saw.first);
}

static void check_refuse(struct trial *trial, int level)
{
	if (run(trial, level, double_get) && held(trial, trial->saw.first) &&
	    trial->saw.second != -1)
		find(trial, broken_unless(trial, LACKS_FIRST_REFUSAL),
		     "%d from a second get at %s level", trial->saw.second,
		     contract_level_names[level]);
}

static void intruder_get(struct trial *trial)
{
	trial->saw.second = get_and_put(trial);
}

static void enter_intruder(void *trial)
{
	run_cushioned(trial, intruder_get);
}

static void hold_and_intrude(struct trial *trial)
{
	trial->saw.first = get(trial);
	swguard_run_at(trial->other_level, enter_intruder, trial);
	put(trial, trial->saw.first);
}

/* Hold this level, and under that each higher one that can be entered. */
static void hold_chain(void *data)
{
	struct trial *trial = data;
	int level = trial->other_level, before = depth();

	preempt_disable();
	trial->chain[level] = get(trial);
	while (++trial->other_level < SWGUARD_NR_LEVELS &&
	       swguard_run_at(trial->other_level, hold_chain, trial))
		;
	put(trial, trial->chain[level]);
	while (depth() > before)
		preempt_enable();
}

static void start_chain(struct trial *trial)
{
	trial->other_level = trial->level;
	hold_chain(trial);
}

static void check_nest(struct trial *trial, int level)
{
	int other;

	for (other = level + 1; other < SWGUARD_NR_LEVELS; other++) {
		trial->other_level = other;
		if (!run(trial, level, hold_and_intrude) || !held(trial, trial->saw.first) ||
		    trial->saw.second != -1)
			continue;
		/* It is the hold's fault only if the intruder gets in without one. */
		if (run(trial, other, plain_get) && held(trial, trial->saw.first))
			find(trial, VERDICT_BROKEN, "%s level refused under a hold at %s level",
			     contract_level_names[other], contract_level_names[level]);
	}
	if (trial->result->verdict != VERDICT_OK)
		return;
	memset(trial->chain, 0, sizeof(trial->chain));
	run(trial, level, start_chain);
	for (other = level; other < SWGUARD_NR_LEVELS; other++)
		if (trial->chain[other] < 0)
			find(trial, VERDICT_BROKEN, "%s level refused with all from %s level held",
			     contract_level_names[other], contract_level_names[level]);
}

static void remote_hold(struct trial *trial)
{
	int rctx = get(trial);

	WRITE_ONCE(trial->remote_rctx, rctx);
	while (!READ_ONCE(trial->remote_may_put))
		cpu_relax();
	put(trial, rctx);
}

static void enter_remote(void *trial)
{
	run_cushioned(trial, remote_hold);
}

static int remote_thread(void *data)
{
	struct trial *trial = data;

	if (swguard_run_at(trial->other_level, enter_remote, trial))
		WRITE_ONCE(trial->remote_rctx, -1);
	complete(&trial->remote_done);
	return 0;
}

static void check_per_cpu(struct trial *trial, int level)
{
	unsigned int cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	struct task_struct *thread = NULL;

	if (!run(trial, level, plain_get) || !held(trial, trial->saw.first))
		return;
	if (num_online_cpus() > 1)
		thread = kthread_create(remote_thread, trial, "contract/%u", cpu);
	if (IS_ERR_OR_NULL(thread)) {
		trial->result->verdict = VERDICT_UNAVAILABLE;
		strscpy(trial->result->seen, "no second CPU to run on",
			sizeof(trial->result->seen));
		return;
	}
	trial->other_level = level;
	trial->remote_rctx = NOT_RUN;
	trial->remote_may_put = false;
	init_completion(&trial->remote_done);
	kthread_bind(thread, cpu);
	get_task_struct(thread);

	/* Nothing else may run here meanwhile: it could wait for the CPU that waits for us. */
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || level != SWGUARD_SOFTIRQ)
		preempt_disable();
	wake_up_process(thread);
	while (READ_ONCE(trial->remote_rctx) == NOT_RUN)
		cpu_relax();
	run(trial, level, plain_get);
	WRITE_ONCE(trial->remote_may_put, true);
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || level != SWGUARD_SOFTIRQ)
		preempt_enable();
	wait_for_completion(&trial->remote_done);
	kthread_stop(thread);
	put_task_struct(thread);

	if (held(trial, trial->remote_rctx) && trial->saw.first < 0) {
		/* It is the other CPU's fault only if we get in again now. */
		run(trial, level, plain_get);
		if (held(trial, trial->saw.first))
			find(trial, VERDICT_BROKEN, "%s level refused while another CPU held it",
			     contract_level_names[level]);
	}
}

static void watch_pair(struct trial *trial)
{
	bool irqs_off = irqs_disabled();
	struct sight *saw = &trial->saw;
	int before = depth();

	saw->first = get(trial);
	saw->held_depth = depth() - before;
	saw->irqs_changed = irqs_disabled() != irqs_off;
	put(trial, saw->first);
	saw->final_depth = depth() - before;
	saw->irqs_changed |= irqs_disabled() != irqs_off;
}

static void watch_pair_and_repair(struct trial *trial)
{
	unsigned long flags;

	local_save_flags(flags);
	watch_pair(trial);
	local_irq_disable();
	local_irq_restore(flags);
}

static void watch_pair_irqs_off(struct trial *trial)
{
	unsigned long flags;

	local_irq_save(flags);
	watch_pair_and_repair(trial);
	local_irq_restore(flags);
}

static void judge_preempt(struct trial *trial)
{
	const char *level = contract_level_names[trial->level];
	struct sight *saw = &trial->saw;

	if (!held(trial, saw->first))
		return;
	if (saw->irqs_changed)
		find(trial, VERDICT_BROKEN, "the interrupt flag changed at %s level", level);
	if (saw->final_depth)
		find(trial, VERDICT_BROKEN, "preempt count %+d after the put at %s level",
		     saw->final_depth, level);
	/* Without a preempt count, nothing is ever preempted. */
	if (IS_ENABLED(CONFIG_PREEMPT_COUNT) && saw->held_depth <= 0)
		find(trial, broken_unless(trial, LACKS_PREEMPT_OFF),
		     "preempt count %+d while held at %s level", saw->held_depth, level);
}

static void check_preempt(struct trial *trial, int level)
{
	if (!run(trial, level, watch_pair_and_repair))
		return;
	judge_preempt(trial);
	run(trial, level, watch_pair_irqs_off);
	judge_preempt(trial);
}

static void refuse_twice(struct trial *trial)
{
	struct sight *saw = &trial->saw;
	int extra = -1, before;

	saw->first = get(trial);
	if (trial->guard->lacks & LACKS_FIRST_REFUSAL)
		extra = get(trial);
	before = depth();
	saw->second = get_and_put(trial);
	saw->refused_depth = depth() - before;
	saw->third = get_and_put(trial);
	put(trial, extra);
	put(trial, saw->first);
}

static void check_clean_refusal(struct trial *trial, int level)
{
	const char *name = contract_level_names[level];
	struct sight *saw = &trial->saw;

	/* A plain pair first: if that jams the level, it is not the refusal's doing. */
	if (!run(trial, level, plain_get) || !held(trial, saw->first) ||
	    !run(trial, level, refuse_twice) || !held(trial, saw->first))
		return;
	if (saw->second >= 0)
		find(trial, VERDICT_BLOCKED, "no refusal at %s level to look at", name);
	else if (saw->refused_depth)
		find(trial, VERDICT_BROKEN, "preempt count %+d after a refusal at %s level",
		     saw->refused_depth, name);
	else if (saw->third >= 0)
		find(trial, VERDICT_BROKEN, "a refusal at %s level dropped the hold", name);
	else if (run(trial, level, plain_get) && saw->first < 0)
		find(trial, VERDICT_BROKEN, "a refusal at %s level left a hold behind", name);
}

static void many_pairs(struct trial *trial)
{
	int before = depth(), n;

	for (n = 0; n < PAIRS && get_and_put(trial) >= 0; n++) {
		while (depth() > before)
			preempt_enable();
		while (depth() < before)
			preempt_disable();
	}
	trial->saw.first = n;
}

static void hold_past_intruder(struct trial *trial)
{
	struct sight *saw = &trial->saw;
	int extra, before_intruder;

	saw->first = get(trial);
	extra = trial->guard->lacks & LACKS_FIRST_REFUSAL ? get(trial) : -1;
	get_and_put(trial); /* a refusal that drops the hold must not pass for the put's fault */
	before_intruder = get_and_put(trial);
	swguard_run_at(trial->other_level, enter_intruder, trial);
	/* A guard that never refuses cannot show that its hold is gone. */
	if (before_intruder < 0)
		saw->third = get_and_put(trial);
	put(trial, extra);
	put(trial, saw->first);
}

static void check_release(struct trial *trial, int level)
{
	int other;

	if (!run(trial, level, many_pairs))
		return;
	if (trial->saw.first < PAIRS) {
		find(trial, VERDICT_BROKEN, "%d of %d pairs admitted at %s level", trial->saw.first,
		     PAIRS, contract_level_names[level]);
		return;
	}
	for (other = level + 1; other < SWGUARD_NR_LEVELS; other++) {
		trial->other_level = other;
		run(trial, level, hold_past_intruder);
		if (held(trial, trial->saw.first) && trial->saw.second >= 0 &&
		    trial->saw.third >= 0)
			find(trial, VERDICT_BROKEN, "a put at %s level also freed %s level",
			     contract_level_names[other], contract_level_names[level]);
	}
}

static const struct {
	void (*check)(struct trial *trial, int level);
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
};

static int contract_thread(void *data)
{
	struct trial *trial = data;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS && trial->result->verdict; level++)
		rules[trial->rule].check(trial, level);
	complete(&trial->done);
	return 0;
}

void contract_check(const struct contract_guard *guard, enum contract_rule rule,
		    struct contract_result *result)
{
	struct trial trial = { .guard = guard, .rule = rule, .result = result };
	struct task_struct *thread = kthread_create(contract_thread, &trial, "contract");

	*result = (struct contract_result){ .verdict = VERDICT_OK, .seen = "as expected" };
	strscpy(result->expected, rules[rule].expected, sizeof(result->expected));
	if (IS_ERR(thread)) {
		result->verdict = VERDICT_UNAVAILABLE;
		strscpy(result->seen, "no thread to run on", sizeof(result->seen));
		return;
	}
	init_completion(&trial.done);
	kthread_bind(thread, cpumask_first(cpu_online_mask));
	get_task_struct(thread);
	wake_up_process(thread);
	wait_for_completion(&trial.done);
	kthread_stop(thread);	/* it must be out of this module's code before we return */
	put_task_struct(thread);
}
