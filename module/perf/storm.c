// SPDX-License-Identifier: GPL-2.0
/*
 * Ending the loops in which one output leads to the next.
 *
 * An output (a sample, or the trace event) wakes its reader by an irq_work. If a
 * probe lies on the way of that irq_work, its hit makes another output, and so on
 * for ever. The guard does not see this, because each hit ends before the next
 * begins, and neither does perf's throttling, because each of our samples is the
 * first of its call. No rate tells such a loop from honest traffic on every
 * machine, so we test for its cause.
 *
 * The inquiry. Once in a while, after an output that asked for a wakeup, we queue
 * an irq_work of our own, the echo, which queues itself again. One run of the echo
 * to the next is a round. The interrupted code gets no turn between rounds, so the
 * only thing that can cause a hit in round after round is the irq_work machinery
 * itself. With honest traffic the rounds are empty, and the inquiry ends after
 * three. A probe whose outputs ask for a wakeup in many rounds is feeding itself,
 * and has its outputs withheld until the loop has died.
 *
 * The plug. On PREEMPT_RT the irq_work runs in a thread, which preempts the task
 * that made the output. A probe on the way back to that task has it preempted
 * again before it has done anything. The echo cannot show that, but it can be
 * ended without a loss. irq_work wakes its thread at once only for the first item
 * of its list, and not at all for a lazy item, which waits for the tick. So when
 * a task is getting nowhere we put a lazy item first, and the task runs until then.
 */

#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "compat.h"
#include "core/emit.h"
#include "core/refusal_log.h"
#include "perf/storm.h"

/* An inquiry costs honest traffic three interrupts, so hold one for this many wakeups. */
#define WAKEUPS_PER_INQUIRY	64

/*
 * Each round takes a credit, and each output that asks for a wakeup gives one back.
 * The order of a list of irq_works reverses each time, so a loop with one output
 * a round can show as two and none in turn. This much credit bridges that.
 */
#define CREDIT_MAX		3

/* Far more rounds than an honest interrupt or NMI can land in, of so short an inquiry. */
#define STRIKES_MAX		16

/* The last round's interrupt still has to return, so go on withholding for a while. */
#define REST_NS			(100 * NSEC_PER_MSEC)

/* The plug goes in after this many wakeups in a row, and stays for one whole tick at least. */
#define STREAK_MAX		16
#define PLUG_JIFFIES		2

/* No preemption makes this many outputs. A reader that is woken so rarely needs it at once. */
#define OUTPUTS_PER_WAKEUP	1024

/* One CPU's. Only that CPU writes to it, and a race with an NMI costs one round at most. */
struct swguard_storm {
	struct irq_work echo;
	struct task_struct *work_task;	/* on PREEMPT_RT, the irq_work thread */
	u64 rest_until;
	u32 inquiry;
	u16 round;
	u8 wakeups;			/* since the last inquiry */
	u8 credit;			/* 0 between inquiries */

	struct irq_work plug;
	unsigned long plug_until;
	unsigned long user_state;	/* see swguard_storm_user_state() */
	u16 outputs;			/* since the last wakeup */
	u16 streak;
};

static DEFINE_PER_CPU(struct swguard_storm, storms);

static void __hit_path swguard_storm_echo(struct irq_work *work)
{
	struct swguard_storm *storm = container_of(work, struct swguard_storm, echo);
	int rctx;

	storm->work_task = current;
	storm->round++;
	if (storm->credit == 1)
		storm->rest_until = ktime_get_mono_fast_ns() + REST_NS;
	if (!storm->credit || !--storm->credit)
		return;
	/* Under the guard, as an output would queue it: a probe in there is no part of a loop. */
	rctx = __swguard_get(&swguard_guard, swguard_caller_token(_THIS_IP_));
	irq_work_queue(work);
	if (rctx >= 0)
		__swguard_put(&swguard_guard, rctx);
}

static void __hit_path swguard_storm_plug(struct irq_work *work)
{
	container_of(work, struct swguard_storm, plug)->work_task = current;
}

/*
 * On PREEMPT_RT other tasks and interrupts do run between rounds, and prove nothing.
 * NMI level counts, because that is where x86 runs the handler of a breakpoint.
 */
static __always_inline bool swguard_storm_in_round(const struct swguard_storm *storm, int level)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) ||
	       (level != SWGUARD_HARDIRQ && current == storm->work_task);
}

bool __hit_path swguard_storm_admit(const struct swguard_hit *hit)
{
	const struct swguard_suspect *suspect = &raw_cpu_ptr(hit->probe->cpu)->suspect;
	struct swguard_storm *storm = raw_cpu_ptr(&storms);

	if (unlikely(suspect->strikes == STRIKES_MAX) && suspect->inquiry == storm->inquiry &&
	    swguard_storm_in_round(storm, hit->level) &&
	    (storm->credit || ktime_get_mono_fast_ns() < storm->rest_until))
		return false;
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && unlikely(storm->streak >= STREAK_MAX)) {
		/* The thread runs until its list is empty, so plug it only on its way to sleep. */
		if (!time_before(jiffies, storm->plug_until))
			storm->streak = 0;
		else if (current != storm->work_task || !task_is_running(current))
			irq_work_queue(&storm->plug);
	}
	return true;
}

/* A digest of the task's user registers. If it has changed, the task has been to user space. */
static __always_inline unsigned long swguard_storm_user_state(void)
{
	const unsigned long *words = (const unsigned long *)task_pt_regs(current);
	unsigned long digest = 0;
	size_t i;

	for (i = 0; i < sizeof(struct pt_regs) / sizeof(*words); i++)
		digest = digest * 31 + words[i];
	return digest;
}

static __always_inline void swguard_storm_follow_streak(struct swguard_storm *storm,
							enum swguard_wakeup wakeup)
{
	unsigned long user_state;

	if (wakeup == SWGUARD_NO_WAKEUP || wakeup == SWGUARD_OLD_WAKEUP) {
		storm->outputs += storm->outputs < OUTPUTS_PER_WAKEUP;
		return;
	}
	user_state = current->flags & PF_KTHREAD ? storm->user_state : swguard_storm_user_state();
	if (user_state != storm->user_state || storm->outputs == OUTPUTS_PER_WAKEUP)
		storm->streak = 0;
	storm->user_state = user_state;
	storm->outputs = 0;
	if (storm->streak < STREAK_MAX && ++storm->streak == STREAK_MAX)
		storm->plug_until = jiffies + PLUG_JIFFIES;
}

static __always_inline void swguard_storm_begin_inquiry(struct swguard_storm *storm,
							enum swguard_wakeup wakeup)
{
	struct llist_node *before;

	/* Vary the interval, so that we do not keep meeting a loop at the same point of it. */
	storm->wakeups = storm->round % 4;
	/* Without an interrupt of its own, irq_work runs once a tick, and cannot loop. */
	if (!arch_irq_work_has_interrupt() || !irq_work_queue(&storm->echo))
		return;
	/* We cannot see into BPF, but the list shows whether anything was queued before us. */
	before = storm->echo.node.llist.next;
	if (wakeup == SWGUARD_MAYBE_WAKEUP && (!before || before == &storm->plug.node.llist))
		return;
	storm->inquiry++;
	storm->round = 0;
	storm->credit = CREDIT_MAX;
}

void __hit_path swguard_storm_note(const struct swguard_hit *hit, enum swguard_wakeup wakeup)
{
	struct swguard_suspect *suspect = &raw_cpu_ptr(hit->probe->cpu)->suspect;
	struct swguard_storm *storm = raw_cpu_ptr(&storms);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		swguard_storm_follow_streak(storm, wakeup);
	if (wakeup == SWGUARD_NO_WAKEUP)
		return;
	if (!storm->credit) {
		if (wakeup != SWGUARD_OLD_WAKEUP && ++storm->wakeups >= WAKEUPS_PER_INQUIRY)
			swguard_storm_begin_inquiry(storm, wakeup);
		return;
	}
	if (!swguard_storm_in_round(storm, hit->level))
		return;

	storm->credit += storm->credit < CREDIT_MAX;
	if (suspect->inquiry != storm->inquiry)
		*suspect = (struct swguard_suspect){ .inquiry = storm->inquiry };
	if (suspect->round != storm->round && suspect->strikes < STRIKES_MAX) {
		suspect->round = storm->round;
		suspect->strikes++;
	}
}

void swguard_storm_init(void)
{
	int cpu;

	/* The echo has no flags, like the work of perf, so it goes the same way. */
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(&storms, cpu)->echo = IRQ_WORK_INIT(swguard_storm_echo);
		per_cpu_ptr(&storms, cpu)->plug = IRQ_WORK_INIT_LAZY(swguard_storm_plug);
	}
}

/* No probe is left to give an echo credit, so each stops within three rounds. */
void swguard_storm_uninit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu_ptr(&storms, cpu)->echo);
		irq_work_sync(&per_cpu_ptr(&storms, cpu)->plug);
	}
	/* irq_work_sync() can return while a work that queued itself again is still running. */
	synchronize_rcu();
}
