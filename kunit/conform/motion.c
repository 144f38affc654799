// SPDX-License-Identifier: GPL-2.0
/*
 * Judging a guard that is interrupted, preempted or migrated in the middle of a get or a put.
 *
 * Nothing is left to chance. A thread, the subject, gets and puts once for each trial, and is
 * single-stepped meanwhile. Trial N strikes at the Nth instruction, by sending a real interrupt:
 *
 *  interrupted: The interrupt uses the guard at its own level, or from a softirq or an NMI.
 *  preempted:   The interrupt wakes a real-time thread, the rival, which uses the guard.
 *  migrated:    The rival first moves the subject to a second CPU, and then holds the guard on the
 *               first CPU until the subject has finished. A third thread, the gate, keeps the
 *               second CPU busy until the rival has its hold.
 *
 * In each trial every party must be admitted, must then really hold its level, and must leave all
 * levels free. The trials go on until one finds no Nth instruction.
 */

#include <linux/interrupt.h>
#include <linux/kthread.h>

#include "../helper/run_at.h"
#include "compat/base.h"
#include "motion.h"
#include "stepper.h"

/*
 * Each trial steps up to its strike, so the work grows with the square of the guard's length. If a
 * sweep of interrupts would take more steps than this, each trial strikes several times, evenly
 * spaced, so that every instruction is still struck.
 */
#define SWEEP_STEPS	20000

/* A trial can preempt only once. So such a sweep is cut short after this many steps. */
#define PREEMPT_STEPS	400000

#define NEVER		UINT_MAX

const struct motion_rule_text motion_rules[NR_MOTION_RULES] = {
	{ "interrupted", "every rule kept, wherever an interrupt lands in a get or a put" },
	{ "preempted", "every rule kept, wherever another task preempts a get or a put" },
	{ "migrated", "every rule kept, wherever a get or a put moves to another CPU" },
};

/* What is stepped through: a get that is admitted, its put, or a get that is refused. */
enum phase { PHASE_GET, PHASE_PUT, PHASE_REFUSAL, NR_PHASES };

struct helper {
	struct kthread_worker worker;
	struct kthread_work work;
	struct task_struct *task;
};

/**
 * struct motion - the judging of one rule
 * @guard: the guard
 * @rule: the rule
 * @result: the findings
 * @subject: the thread that is stepped, on @home
 * @rival: the thread that preempts it
 * @gate: the thread that delays it on @away
 * @home: the first CPU
 * @away: the second CPU
 * @interrupt: what a strike sends
 * @tasklet: takes a strike on from the interrupt to a softirq
 * @phase: what the sweep steps through
 * @level: the level at which the subject uses the guard
 * @intruder: the level at which an interrupt does
 * @length: how many steps the phase takes when it is not struck
 * @stride: how many places apart the strikes of a trial are
 * @preemptible: what preempt_count() is during a step, if the subject can be preempted there
 * @strikes: how many strikes all trials have made
 * @cut_short: a sweep has not reached its end
 * @fault: the first thing that went wrong, or NULL
 * @ip: where the last strike was
 * @trial: the state of one trial
 */
struct motion {
	const struct contract_guard *guard;
	enum motion_rule rule;
	struct contract_result *result;
	struct helper subject, rival, gate;
	unsigned int home, away;
	struct irq_work interrupt;
	struct tasklet_struct tasklet;

	enum phase phase;
	int level, intruder;
	unsigned int length, stride, preemptible, strikes;
	bool cut_short;
	const char *fault;
	unsigned long ip;

	/* A place is a step at which a strike is possible. */
	struct {
		unsigned int steps, places, next_strike;
		bool struck, disturbed;
		bool interrupt_came, rival_came, gate_closed, rival_holds, subject_done;
	} trial;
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

/* Those who strike */

static void intrude(void *data)
{
	struct motion *motion = data;
	int rctx = motion->guard->get();

	expect_hold(motion, rctx, motion->intruder, "the interrupt was refused");
	put(motion, rctx);
}

static void on_softirq(struct tasklet_struct *tasklet)
{
	intrude(container_of(tasklet, struct motion, tasklet));
}

static void on_interrupt(struct irq_work *work)
{
	struct motion *motion = container_of(work, struct motion, interrupt);

	if (motion->rule != MOTION_INTERRUPTED)
		kthread_queue_work(&motion->rival.worker, &motion->rival.work);
	else if (motion->intruder == SWGUARD_SOFTIRQ)
		tasklet_schedule(&motion->tasklet);
	else
		swguard_run_at(motion->intruder, intrude, motion);
	WRITE_ONCE(motion->trial.interrupt_came, true);
}

static void spin_until(const bool *flag)
{
	while (!READ_ONCE(*flag))
		cpu_relax();
}

static void be_gate(struct kthread_work *work)
{
	struct motion *motion = container_of(work, struct motion, gate.work);

	WRITE_ONCE(motion->trial.gate_closed, true);
	spin_until(&motion->trial.rival_holds);
}

static void be_rival(struct kthread_work *work)
{
	struct motion *motion = container_of(work, struct motion, rival.work);
	bool migrate = motion->rule == MOTION_MIGRATED && motion->trial.struck;
	int rctx;

	WRITE_ONCE(motion->trial.rival_came, true);
	if (migrate) {
		kthread_queue_work(&motion->gate.worker, &motion->gate.work);
		spin_until(&motion->trial.gate_closed);
		set_cpus_allowed_ptr(motion->subject.task, cpumask_of(motion->away));
	}
	rctx = motion->guard->get();
	WRITE_ONCE(motion->trial.rival_holds, true);
	if (migrate)
		spin_until(&motion->trial.subject_done);
	expect_hold(motion, rctx, SWGUARD_TASK, "the other task was refused");
	put(motion, rctx);
}

static void strike(struct motion *motion, unsigned long ip)
{
	motion->trial.struck = true;
	motion->strikes++;
	if (!motion->fault)
		motion->ip = ip;
	/* An NMI that is sent at once also lands where the guard has interrupts off. */
	if (STEPPER_USES_TRAP_FLAG && motion->intruder == SWGUARD_NMI)
		__swguard_run_nmi(intrude, motion);
	else
		irq_work_queue(&motion->interrupt);
}

static bool on_step(void *data, unsigned long ip, bool irqs_on)
{
	struct motion *motion = data;

	motion->trial.steps++;
	if (motion->rule != MOTION_INTERRUPTED) {
		/* The very first step comes before the guard's get has done anything. */
		if (motion->preemptible == NEVER)
			motion->preemptible = preempt_count();
		/* Stepping on would lead into the scheduler, and from there into another task. */
		motion->trial.disturbed = need_resched();
		if (motion->trial.disturbed)
			return false;
		/* A strike here would only take effect at the next preemptible instruction. */
		if (!irqs_on || preempt_count() != motion->preemptible)
			return true;
	}
	if (motion->trial.places++ != motion->trial.next_strike)
		return true;
	strike(motion, ip);
	/* The bound lets a guard finish that starts afresh whenever it has been interrupted. */
	motion->trial.next_strike += motion->stride;
	return motion->rule == MOTION_INTERRUPTED && motion->trial.next_strike < 2 * motion->length;
}

/* The subject */

static void step_through(struct motion *motion, enum phase phase)
{
	if (phase == motion->phase)
		stepper_start(on_step, motion);
}

static void be_refused(struct motion *motion)
{
	int extra = get_extra(motion), rctx;

	step_through(motion, PHASE_REFUSAL);
	rctx = motion->guard->get();
	stepper_stop();
	expect(motion, rctx < 0, "a held level admitted a second get");
	put(motion, rctx);
	put(motion, extra);
	expect(motion, is_held(motion), "a refusal dropped the hold");
}

static int depth(void)
{
	return preempt_count() & PREEMPT_MASK;
}

static void get_and_put(void *data)
{
	struct motion *motion = data;
	int before = depth(), rctx;

	if (motion->rule == MOTION_INTERRUPTED)
		preempt_disable();
	step_through(motion, PHASE_GET);
	rctx = motion->guard->get();
	stepper_stop();
	expect_hold(motion, rctx, motion->level, "a free level refused the get");
	if (rctx >= 0) {
		if (motion->phase == PHASE_REFUSAL)
			be_refused(motion);
		step_through(motion, PHASE_PUT);
		motion->guard->put(rctx);
		stepper_stop();
	}
	if (motion->rule == MOTION_INTERRUPTED)
		preempt_enable();
	expect(motion, depth() == before, "the preempt count was left changed");
	while (depth() > before)
		preempt_enable();
	WRITE_ONCE(motion->trial.subject_done, true);
}

static void await_others(struct motion *motion)
{
	irq_work_sync(&motion->interrupt);
	tasklet_kill(&motion->tasklet);
	kthread_flush_work(&motion->rival.work);
	kthread_flush_work(&motion->gate.work);
}

/* A trial that the scheduler has disturbed has not struck, and so says nothing. It is run again. */
static void run_trial(struct motion *motion, unsigned int first_strike)
{
	do {
		memset(&motion->trial, 0, sizeof(motion->trial));
		motion->trial.next_strike = first_strike;
		swguard_run_at(motion->level, get_and_put, motion);
		await_others(motion);
		swguard_run_at(motion->level, expect_free, motion);
		if (motion->rule == MOTION_INTERRUPTED)
			swguard_run_at(motion->intruder, expect_free, motion);
		if (motion->rule == MOTION_MIGRATED) {
			set_cpus_allowed_ptr(current, cpumask_of(motion->home));
			expect_free(motion);
		}
		cond_resched();
	} while (motion->trial.disturbed && !motion->fault);
}

static void sweep(struct motion *motion)
{
	unsigned int first = 0, steps = 0;

	run_trial(motion, NEVER);
	motion->length = max(motion->trial.steps, 1U);
	motion->stride = NEVER;
	if (motion->rule == MOTION_INTERRUPTED)
		motion->stride = DIV_ROUND_UP(SWEEP_STEPS, motion->length);
	while (!motion->fault && first < motion->stride) {
		run_trial(motion, first++);
		steps += motion->trial.steps;
		if (!motion->trial.struck)
			return;
		if (motion->rule != MOTION_INTERRUPTED && steps > PREEMPT_STEPS) {
			motion->cut_short = true;
			return;
		}
	}
}

static void sweep_phases(struct motion *motion, int level, int intruder)
{
	/* No task can preempt a refused get, because that comes under a hold. */
	enum phase phase, last = motion->rule == MOTION_INTERRUPTED ? PHASE_REFUSAL : PHASE_PUT;

	for (phase = PHASE_GET; phase <= last && !motion->fault; phase++) {
		motion->phase = phase;
		motion->level = level;
		motion->intruder = intruder;
		sweep(motion);
	}
}

static void do_nothing(void *unused)
{
}

static bool can_intrude(struct motion *motion, int level, int intruder)
{
	/* On PREEMPT_RT a softirq is a thread, which interrupts nothing. */
	if (intruder == SWGUARD_SOFTIRQ)
		return !IS_ENABLED(CONFIG_PREEMPT_RT);
	if (swguard_run_at(intruder, do_nothing, NULL)) {
		motion->result->unreached |= BIT(intruder);
		return false;
	}
	return level < SWGUARD_HARDIRQ || STEPPER_USES_TRAP_FLAG;
}

/* The kernel's configuration does not tell, because its command line can switch preemption off. */
static bool kernel_preempts(struct motion *motion)
{
	bool preempts;

	irq_work_queue(&motion->interrupt);
	spin_until(&motion->trial.interrupt_came);
	preempts = READ_ONCE(motion->trial.rival_came);
	await_others(motion);
	return preempts;
}

static void cannot_judge(struct motion *motion, enum contract_verdict verdict, const char *why)
{
	motion->result->verdict = verdict;
	strscpy(motion->result->seen, why, sizeof(motion->result->seen));
}

static void be_subject(struct kthread_work *work)
{
	struct motion *motion = container_of(work, struct motion, subject.work);
	int level, intruder;

	if (motion->rule == MOTION_INTERRUPTED) {
		for (level = 0; level < SWGUARD_NMI; level++)
			for (intruder = level + 1; intruder < SWGUARD_NR_LEVELS; intruder++)
				if (can_intrude(motion, level, intruder))
					sweep_phases(motion, level, intruder);
	} else if (motion->guard->lacks & LACKS_PREEMPTIBLE_CALLER) {
		cannot_judge(motion, VERDICT_UNPROMISED, "its caller has to disable preemption");
	} else if (!kernel_preempts(motion)) {
		cannot_judge(motion, VERDICT_UNAVAILABLE, "this kernel does not preempt");
	} else if (motion->rule == MOTION_MIGRATED && motion->away == motion->home) {
		cannot_judge(motion, VERDICT_UNAVAILABLE, "no second CPU to run on");
	} else {
		sweep_phases(motion, SWGUARD_TASK, SWGUARD_TASK);
	}
}

/* Setting up, and the verdict */

static bool helper_start(struct helper *helper, kthread_work_func_t fn, unsigned int cpu)
{
	struct task_struct *task;

	kthread_init_worker(&helper->worker);
	kthread_init_work(&helper->work, fn);
	task = kthread_run(kthread_worker_fn, &helper->worker, "motion/%u", cpu);
	if (IS_ERR(task))
		return false;
	helper->task = task;
	return !set_cpus_allowed_ptr(task, cpumask_of(cpu));
}

static void helper_stop(struct helper *helper)
{
	if (helper->task)
		kthread_stop(helper->task);
}

static void describe(struct motion *motion)
{
	static const char * const phases[NR_PHASES] = { "get", "put", "refused get" };
	struct contract_result *result = motion->result;

	if (!motion->fault) {
		scnprintf(result->seen, sizeof(result->seen), "as expected at %u places%s%s",
			  motion->strikes, motion->cut_short ? ", which are not all" : "",
			  STEPPER_USES_TRAP_FLAG ? "" :
			  ", none in a call into the kernel or with interrupts off");
		return;
	}
	result->verdict = VERDICT_BROKEN;
	if (motion->rule == MOTION_INTERRUPTED)
		scnprintf(result->seen, sizeof(result->seen),
			  "%s, after %s level struck a %s %s at %pS",
			  motion->fault, contract_level_names[motion->intruder],
			  contract_level_names[motion->level], phases[motion->phase],
			  (void *)motion->ip);
	else
		scnprintf(result->seen, sizeof(result->seen), "%s, after a %s was %s at %pS",
			  motion->fault, phases[motion->phase], motion_rules[motion->rule].name,
			  (void *)motion->ip);
}

void motion_check(const struct contract_guard *guard, struct module *code, enum motion_rule rule,
		  struct contract_result *result)
{
	static struct motion state;	/* the stepper allows one caller at a time anyway */
	struct motion *motion = &state;
	const char *why_not = stepper_init(code);

	*motion = (struct motion){
		.guard = guard,
		.rule = rule,
		.result = result,
		.home = cpumask_first(cpu_online_mask),
		.away = cpumask_last(cpu_online_mask),
		.preemptible = NEVER,
	};
	if (why_not)
		return cannot_judge(motion, VERDICT_UNAVAILABLE, why_not);
	motion->interrupt = IRQ_WORK_INIT_HARD(on_interrupt);
	tasklet_setup(&motion->tasklet, on_softirq);
	result->verdict = VERDICT_OK;

	if (helper_start(&motion->subject, be_subject, motion->home) &&
	    helper_start(&motion->rival, be_rival, motion->home) &&
	    helper_start(&motion->gate, be_gate, motion->away)) {
		sched_set_fifo(motion->rival.task);
		sched_set_fifo(motion->gate.task);
		kthread_queue_work(&motion->subject.worker, &motion->subject.work);
		kthread_flush_work(&motion->subject.work);
	} else {
		cannot_judge(motion, VERDICT_UNAVAILABLE, "no thread to run on");
	}
	helper_stop(&motion->gate);
	helper_stop(&motion->rival);
	helper_stop(&motion->subject);
	stepper_uninit();
	if (result->verdict == VERDICT_OK)
		describe(motion);
}
