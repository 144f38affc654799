// SPDX-License-Identifier: GPL-2.0
/*
 * The six ways to run the intruder while the subject is at a place.
 *
 * A strike is sent from a debug exception, where only an irq_work, an NMI or a store can be used.
 * The kernel then delivers it as it would any other, so whatever the subject has masked delays it.
 *
 *  hardirq: The irq_work is the intruder.
 *  softirq: The irq_work schedules a tasklet. On PREEMPT_RT it wakes "near", which runs the softirq
 *           as the thread of an interrupt would.
 *  NMI:     The CPU sends itself one.
 *  preempt: The irq_work wakes "near", which is a real-time thread.
 *  migrate: So too, but "near" first moves the subject to the CPU on which "far" is spinning.
 *  CPU:     "far" is spinning already, and sees the store. The subject takes interrupts meanwhile.
 */

#include <linux/ktime.h>

#include "compat/base.h"
#include "strike.h"

/*
 * An emulator that runs one CPU at a time changes to the next at each poll, however little time
 * passes, and a busy host can let any time pass without a poll. So patience is both.
 */
#define PATIENCE_POLLS	64

/* The subject may hold a lock that the scheduler needs before the intruder can even begin. */
#define BEGIN_NS	NSEC_PER_SEC

#define ANY_MASK	(SWGUARD_IRQS_OFF | SWGUARD_SOFTIRQS_OFF | SWGUARD_PREEMPTION_OFF)
#define NO_PREEMPTION	"this kernel does not preempt (try preempt=full)"

static const struct swguard_strike strikes[] = {
	{ "softirq", SWGUARD_TASK,
	  IS_ENABLED(CONFIG_PREEMPT_RT) ? ANY_MASK : SWGUARD_IRQS_OFF | SWGUARD_SOFTIRQS_OFF,
	  "softirqs interrupt nothing here, as with threadirqs" },
	{ "hardirq", SWGUARD_SOFTIRQ, SWGUARD_IRQS_OFF, "an irq_work does not arrive at once" },
	{ "NMI", SWGUARD_HARDIRQ, 0, "this machine has no NMI to ask for" },
	{ "preempt", SWGUARD_TASK, ANY_MASK, NO_PREEMPTION },
	{ "migrate", SWGUARD_TASK, ANY_MASK, NO_PREEMPTION },
	{ "CPU", SWGUARD_NMI, 0, "the second CPU does not run the intruder" },
};

const struct swguard_strike *swguard_strike_of(unsigned int strike)
{
	return &strikes[__ffs(strike)];
}

static void swguard_strike_intrude(void *data)
{
	struct swguard_run *run = data;
	struct swguard_trial *trial = &run->trial;
	unsigned long sleeps = current->nvcsw;
	u64 start = ktime_get_mono_fast_ns();

	WRITE_ONCE(trial->began, true);
	if (!swguard_call(&run->intruder, run->code->intruder, run->code->arg))
		swguard_run_fault(run, SWGUARD_UNBALANCED);
	trial->intruder_ns = ktime_get_mono_fast_ns() - start;
	if (run->strike == SWGUARD_STRIKE_PREEMPT && current->nvcsw != sleeps)
		trial->delayed = true;
	/* Pairs with swguard_strike_has_ended(). */
	smp_store_release(&trial->ended, true);
	if (!in_nmi())
		complete(&run->intruded);
}

static bool swguard_strike_has_ended(struct swguard_run *run)
{
	/* Whoever sees this sees what the intruder wrote. */
	return smp_load_acquire(&run->trial.ended);
}

/*
 * Whether the subject is to stand still any longer for an intruder on another CPU. An intruder that
 * takes much longer than it did alone is taken to be waiting for the subject.
 */
static bool swguard_strike_is_patient(struct swguard_run *run)
{
	struct swguard_trial *trial = &run->trial;
	u64 now = ktime_get_mono_fast_ns();

	cpu_relax();
	if (swguard_strike_has_ended(run) || READ_ONCE(run->stop))
		return false;
	if (!READ_ONCE(trial->began))
		return now - trial->since < BEGIN_NS;
	if (!trial->polls++)
		trial->since = now;
	if (trial->polls < PATIENCE_POLLS || now - trial->since < run->patience_ns)
		return true;
	trial->delayed = true;
	return false;
}

static void swguard_strike_spin_until(struct swguard_run *run, const bool *flag)
{
	while (!READ_ONCE(*flag) && !READ_ONCE(run->stop)) {
		cpu_relax();
		cond_resched();
	}
}

static void swguard_strike_call_far(struct swguard_run *run)
{
	swguard_thread_wake(&run->far);
	swguard_strike_spin_until(run, &run->trial.far_waits);
}

static void swguard_strike_on_far(struct swguard_thread *thread)
{
	struct swguard_run *run = container_of(thread, struct swguard_run, far);

	WRITE_ONCE(run->trial.far_waits, true);
	if (run->strike == SWGUARD_STRIKE_MIGRATE) {
		while (swguard_strike_is_patient(run))
			;
		return;
	}
	swguard_strike_spin_until(run, &run->trial.sent);
	smp_rmb();	/* pairs with swguard_strike_send(), to see what the subject has written */
	if (!READ_ONCE(run->stop))
		swguard_strike_intrude(run);
}

static void swguard_strike_on_near(struct swguard_thread *thread)
{
	struct swguard_run *run = container_of(thread, struct swguard_run, near);

	if (run->strike == SWGUARD_STRIKE_MIGRATE) {
		swguard_strike_call_far(run);
		/* Under migrate_disable(), this sleeps and the subject runs to migrate_enable(). */
		set_cpus_allowed_ptr(run->runner.task, cpumask_of(run->away));
	}
	swguard_run_at(run->strike == SWGUARD_STRIKE_SOFTIRQ ? SWGUARD_SOFTIRQ : SWGUARD_TASK,
		       swguard_strike_intrude, run);
}

static void swguard_strike_in_softirq(struct tasklet_struct *tasklet)
{
	struct swguard_run *run = container_of(tasklet, struct swguard_run, tasklet);

	WRITE_ONCE(run->trial.strayed, current != run->runner.task);
	swguard_strike_intrude(run);
}

static void swguard_strike_in_hardirq(struct irq_work *work)
{
	struct swguard_run *run = container_of(work, struct swguard_run, irq);

	WRITE_ONCE(run->trial.interrupted, true);
	if (run->strike == SWGUARD_STRIKE_HARDIRQ)
		swguard_strike_intrude(run);
	else if (run->strike == SWGUARD_STRIKE_SOFTIRQ && !IS_ENABLED(CONFIG_PREEMPT_RT))
		tasklet_schedule(&run->tasklet);
	else
		swguard_thread_wake(&run->near);
}

void swguard_strike_prepare(struct swguard_run *run)
{
	reinit_completion(&run->intruded);
	if (run->strike == SWGUARD_STRIKE_CPU && run->trial.number)
		swguard_strike_call_far(run);
}

/* With interrupts off. */
void swguard_strike_send(struct swguard_run *run)
{
	run->trial.since = ktime_get_mono_fast_ns();
	/* Pairs with swguard_strike_on_far(). */
	smp_store_release(&run->trial.sent, true);
	if (run->strike == SWGUARD_STRIKE_NMI) {
		run->nmi = (struct swguard_request){ swguard_strike_intrude, run };
		if (swguard_request_nmi(&run->nmi) && SWGUARD_STRIKES_ARE_PROMPT)
			swguard_request_wait(&run->nmi);
	} else if (run->strike != SWGUARD_STRIKE_CPU) {
		irq_work_queue(&run->irq);
	}
}

/* Whether the subject has to stay at its place, now that the strike has been sent. */
bool swguard_strike_holds(struct swguard_run *run, bool irqs_on)
{
	if (run->strike == SWGUARD_STRIKE_CPU)
		return swguard_strike_is_patient(run);
	if (SWGUARD_STRIKES_ARE_PROMPT || READ_ONCE(run->stop))
		return false;
	if (run->strike == SWGUARD_STRIKE_NMI)
		return !swguard_strike_has_ended(run);
	return irqs_on && !READ_ONCE(run->trial.interrupted);
}

static void swguard_strike_send_late(struct swguard_run *run)
{
	if (run->strike == SWGUARD_STRIKE_CPU && !run->trial.number)
		swguard_strike_call_far(run);
	run->trial.sent_late = true;
	local_irq_disable();
	swguard_strike_send(run);
	local_irq_enable();
}

static void swguard_strike_await(struct swguard_run *run, struct swguard_thread *thread)
{
	while (!swguard_thread_wait(thread) && !READ_ONCE(run->given_up))
		;
}

/* The subject has returned. Make sure that the intruder runs, and wait for all that it took. */
void swguard_strike_finish(struct swguard_run *run)
{
	if (!run->trial.sent && !READ_ONCE(run->stop))
		swguard_strike_send_late(run);
	if (run->strike == SWGUARD_STRIKE_NMI && run->trial.sent)
		swguard_request_wait(&run->nmi);
	while (!swguard_strike_has_ended(run) && !READ_ONCE(run->stop))
		wait_for_completion_timeout(&run->intruded, HZ / 10);
	irq_work_sync(&run->irq);
	tasklet_kill(&run->tasklet);
	swguard_strike_await(run, &run->near);
	swguard_strike_await(run, &run->far);
	if (run->strike == SWGUARD_STRIKE_MIGRATE)
		set_cpus_allowed_ptr(current, cpumask_of(run->home));
}

static void swguard_strike_nothing(void *unused)
{
}

/* Returns false if the machine lacks what the strike is sent with. */
bool swguard_strike_select(struct swguard_run *run, unsigned int strike)
{
	run->strike = strike;
	if (strike == SWGUARD_STRIKE_NMI)
		return !swguard_run_at(SWGUARD_NMI, swguard_strike_nothing, NULL);
	/*
	 * "far" keeps a migrated subject off its CPU. Otherwise it spins too much for that class.
	 */
	if (strike == SWGUARD_STRIKE_MIGRATE)
		sched_set_fifo(run->far.task);
	else if (strike == SWGUARD_STRIKE_CPU)
		sched_set_normal(run->far.task, MIN_NICE);
	return true;
}

int swguard_strike_init(struct swguard_run *run)
{
	int err;

	run->irq = SWGUARD_HARDIRQ_WORK(swguard_strike_in_hardirq);
	tasklet_setup(&run->tasklet, swguard_strike_in_softirq);
	init_completion(&run->intruded);
	err = swguard_thread_start(&run->near, swguard_strike_on_near, "near", run->home) ?:
	      swguard_thread_start(&run->far, swguard_strike_on_far, "far", run->away);
	if (!err)
		sched_set_fifo(run->near.task);
	return err;
}
