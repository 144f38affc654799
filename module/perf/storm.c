// SPDX-License-Identifier: GPL-2.0
/*
 * Ending storms: loops in which each output of a probe causes the next.
 *
 * An output (a sample, or the trace event) wakes its reader by an irq_work. If a probe is on code
 * that delivers the irq_work, its hit makes another output, and so on for ever. The guard does not
 * see this, because each hit ends before the next begins. perf's throttling does not see it either,
 * because __perf_event_overflow() never throttles the first overflow of a call. No rate of hits
 * tells a loop from heavy traffic on every machine, so we test for the cause.
 *
 * The loop check. After every WAKEUPS_PER_CHECK outputs that asked for a wakeup, we queue an
 * irq_work of our own, check_work, which queues itself again. The time from one run of check_work
 * to the next is a round. The interrupted code does not run between rounds, so only the delivery of
 * irq_works can cause a hit in round after round. With ordinary traffic the rounds are empty, and
 * the check ends after ROUNDS_LEFT_MAX of them. A probe whose outputs ask for a wakeup in
 * BUSY_ROUNDS_MAX rounds is feeding itself. Its outputs are then withheld, which ends the loop.
 *
 * Deferred wakeups, on PREEMPT_RT only. There the irq_work runs in a thread, which preempts the
 * task that made the output. A probe in the path back to that task has the task preempted again
 * before it has done anything. The loop check cannot find that loop, but it can be ended without
 * losing a sample. irq_work_queue() wakes the thread at once only for the first item of its list,
 * and not even then if the item is IRQ_WORK_LAZY, which waits for the tick. So when a task makes no
 * progress we queue lazy_work first, and the task runs until the next tick.
 */

#include <linux/sched/task_stack.h>
#include <linux/timekeeping.h>

#include "borrowed/perf_wakeup.h"
#include "core/context.h"
#include "perf/storm.h"

/*
 * A check costs ordinary traffic ROUNDS_LEFT_MAX interrupts. Each wakeup is an interrupt already,
 * so this interval adds about 5% to those, and still finds a loop at once.
 */
#define WAKEUPS_PER_CHECK	64

/*
 * Each round takes one from rounds_left, and each output that asks for a wakeup gives one back, up
 * to this many. irq_work runs its list in reverse order each time, so a loop with one output a
 * round can show as two outputs and none, in turn. The check must outlast that gap.
 */
#define ROUNDS_LEFT_MAX		3

/* A check is over in microseconds. Unrelated interrupts cannot land in this many of its rounds. */
#define BUSY_ROUNDS_MAX		16

/*
 * The interrupt of the last round still has to return, and a hit on its way out would start the
 * loop again. So outputs are withheld for this much longer, which is ample even in an emulator.
 */
#define WITHHOLD_NS		(100 * NSEC_PER_MSEC)

/* One system call can cause a few wakeups. This many without a return to user space is a stall. */
#define STALLED_WAKEUPS_MAX	16

/* The first jiffy may be nearly over, so it takes two to give the task one whole tick. */
#define DEFER_JIFFIES		2

/*
 * One preemption makes fewer outputs than this. A reader that is woken more rarely than this is not
 * in a loop, and its buffer may overflow if the wakeup is deferred.
 */
#define OUTPUTS_PER_WAKEUP	1024

/**
 * struct swguard_storm - the state of storm detection on one CPU
 * @check_work: the irq_work whose runs are the rounds of a loop check
 * @work_task: on PREEMPT_RT, the irq_work thread. It is NULL until one of our works has run.
 * @withhold_until: when probes that failed the last check may have outputs again
 * @check: the number of the current or last check
 * @round: the number of the current round of that check
 * @wakeups: how many wakeups there have been since the last check began
 * @rounds_left: how many more empty rounds end the check, or 0 between checks
 * @lazy_work: the lazy irq_work that defers wakeups to the tick
 * @defer_until: the jiffy at which wakeups stop being deferred
 * @user_state: swguard_storm_user_state() at the last wakeup
 * @outputs: how many outputs there have been since the last wakeup
 * @stalled_wakeups: how many wakeups in a row found @user_state unchanged
 * @trap_state: swguard_storm_user_state() at the last needless SIGTRAP
 * @stalled_traps: how many needless SIGTRAPs in a row found @trap_state unchanged
 * @traps_until: when outputs that queue those may be made again
 *
 * Only the owning CPU writes these. An NMI can race with a write, which at worst makes a check
 * one round longer or shorter.
 */
struct swguard_storm {
	struct irq_work check_work;
	struct task_struct *work_task;
	u64 withhold_until;
	u32 check;
	u16 round;
	u8 wakeups;
	u8 rounds_left;

	struct irq_work lazy_work;
	unsigned long defer_until;
	unsigned long user_state;
	u16 outputs;
	u16 stalled_wakeups;

	u16 stalled_traps;
	unsigned long trap_state;
	u64 traps_until;
};

static DEFINE_PER_CPU(struct swguard_storm, storms);

static void __hit_path swguard_storm_next_round(struct irq_work *work)
{
	struct swguard_storm *storm = container_of(work, struct swguard_storm, check_work);
	int rctx;

	storm->work_task = current;
	storm->round++;
	if (storm->rounds_left == 1)
		storm->withhold_until = ktime_get_mono_fast_ns() + WITHHOLD_NS;
	if (!storm->rounds_left || !--storm->rounds_left)
		return;
	/*
	 * An output calls irq_work_queue() under the guard, so a probe in that function cannot
	 * loop. Hold the guard here too, or such a probe would be hit in every round.
	 */
	rctx = __swguard_get(&__swguard_shared, swguard_caller_token(_THIS_IP_));
	irq_work_queue(work);
	if (rctx >= 0)
		__swguard_put(&__swguard_shared, rctx);
}

/* The lazy work does its job by being in the list. Running, it only notes which task ran it. */
static void __hit_path swguard_storm_lazy_work(struct irq_work *work)
{
	container_of(work, struct swguard_storm, lazy_work)->work_task = current;
}

/*
 * Whether a hit during a check can have been caused by the delivery of an irq_work. On PREEMPT_RT,
 * other tasks and interrupts do run between rounds, so only hits in the irq_work thread count.
 */
static __always_inline bool swguard_storm_in_round(const struct swguard_storm *storm, int level)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) ||
	       (level != SWGUARD_HARDIRQ && current == storm->work_task);
}

/* Returns false if the output must be withheld. Otherwise defers its wakeup, if that is needed. */
bool __hit_path swguard_storm_admit(const struct swguard_hit *hit)
{
	const struct swguard_probe_cpu *probe = raw_cpu_ptr(hit->probe->cpu);
	struct swguard_storm *storm = raw_cpu_ptr(&storms);

	if (unlikely(probe->storm.busy_rounds == BUSY_ROUNDS_MAX) &&
	    probe->storm.check == storm->check && swguard_storm_in_round(storm, hit->level) &&
	    (storm->rounds_left || ktime_get_mono_fast_ns() < storm->withhold_until))
		return false;
	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || likely(storm->stalled_wakeups < STALLED_WAKEUPS_MAX))
		return true;

	/*
	 * The irq_work thread runs until its list is empty, and would never stop if its own hits
	 * queued lazy_work. So that thread queues lazy_work only once it is going to sleep.
	 */
	if (!time_before(jiffies, storm->defer_until))
		storm->stalled_wakeups = 0;
	else if (current != storm->work_task || !task_is_running(current))
		irq_work_queue(&storm->lazy_work);
	return true;
}

/* A digest of the task's user registers. If it has changed, the task has been to user space. */
static __always_inline unsigned long swguard_storm_user_state(void)
{
	const unsigned long *words = (const unsigned long *)task_pt_regs(current);
	unsigned long digest = 0;
	size_t i;

	BUILD_BUG_ON(sizeof(struct pt_regs) % sizeof(*words));
	/* Any odd factor lets each word change the digest. */
	for (i = 0; i < sizeof(struct pt_regs) / sizeof(*words); i++)
		digest = digest * 31 + words[i];
	return digest;
}

/* Count the wakeups in a row between which the current task has not reached user space. */
static __always_inline void swguard_storm_watch_progress(struct swguard_storm *storm,
							 enum swguard_wakeup wakeup)
{
	unsigned long user_state;

	if (wakeup == SWGUARD_NO_WAKEUP || wakeup == SWGUARD_OLD_WAKEUP) {
		storm->outputs += storm->outputs < OUTPUTS_PER_WAKEUP;
		return;
	}
	user_state = current->flags & PF_KTHREAD ? storm->user_state : swguard_storm_user_state();
	if (user_state != storm->user_state || storm->outputs == OUTPUTS_PER_WAKEUP)
		storm->stalled_wakeups = 0;
	storm->user_state = user_state;
	storm->outputs = 0;
	if (storm->stalled_wakeups < STALLED_WAKEUPS_MAX &&
	    ++storm->stalled_wakeups == STALLED_WAKEUPS_MAX)
		storm->defer_until = jiffies + DEFER_JIFFIES;
}

/* Outside a loop, perf queues one task_work for each return to user space. See perf/trap.h. */
bool __hit_path swguard_storm_traps_loop(void)
{
	struct swguard_storm *storm = raw_cpu_ptr(&storms);
	unsigned long user_state = swguard_storm_user_state();
	u64 now = ktime_get_mono_fast_ns();

	if (user_state != storm->trap_state || now > storm->traps_until)
		storm->stalled_traps = 0;
	if (storm->stalled_traps == STALLED_WAKEUPS_MAX)
		return true;
	storm->stalled_traps++;
	storm->trap_state = user_state;
	storm->traps_until = now + WITHHOLD_NS;
	return false;
}

static __always_inline void swguard_storm_begin_check(struct swguard_storm *storm,
						      enum swguard_wakeup wakeup)
{
	/* Shorten the next interval by up to 3, or every check could meet a loop at one point. */
	storm->wakeups = storm->round % 4;
	/* Where irq_work has no interrupt of its own it runs once a tick, and cannot loop. */
	if (!arch_irq_work_has_interrupt() || !irq_work_queue(&storm->check_work))
		return;
	/* We cannot see into BPF, but a wakeup would have queued an irq_work before ours. */
	if (wakeup == SWGUARD_MAYBE_WAKEUP &&
	    !swguard_irq_work_follows_any(&storm->check_work, &storm->lazy_work))
		return;
	storm->check++;
	storm->round = 0;
	storm->rounds_left = ROUNDS_LEFT_MAX;
}

/* Take note of an output that was made: begin a check if one is due, or score the probe in it. */
void __hit_path swguard_storm_account(const struct swguard_hit *hit, enum swguard_wakeup wakeup)
{
	struct swguard_probe_cpu *probe = raw_cpu_ptr(hit->probe->cpu);
	struct swguard_storm *storm = raw_cpu_ptr(&storms);

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		swguard_storm_watch_progress(storm, wakeup);
	if (wakeup == SWGUARD_NO_WAKEUP)
		return;
	if (!storm->rounds_left) {
		if (wakeup != SWGUARD_OLD_WAKEUP && ++storm->wakeups >= WAKEUPS_PER_CHECK)
			swguard_storm_begin_check(storm, wakeup);
		return;
	}
	if (!swguard_storm_in_round(storm, hit->level))
		return;

	storm->rounds_left += storm->rounds_left < ROUNDS_LEFT_MAX;
	if (probe->storm.check != storm->check)
		probe->storm = (typeof(probe->storm)){ .check = storm->check };
	if (probe->storm.round != storm->round && probe->storm.busy_rounds < BUSY_ROUNDS_MAX) {
		probe->storm.round = storm->round;
		probe->storm.busy_rounds++;
	}
}

void swguard_storm_init(void)
{
	int cpu;

	/* Like perf's own irq_work, check_work has no flags, so both are delivered the same way. */
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(&storms, cpu)->check_work = IRQ_WORK_INIT(swguard_storm_next_round);
		per_cpu_ptr(&storms, cpu)->lazy_work = IRQ_WORK_INIT_LAZY(swguard_storm_lazy_work);
	}
}

/* No probe is left to add to rounds_left, so each check ends within ROUNDS_LEFT_MAX rounds. */
void swguard_storm_uninit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu_ptr(&storms, cpu)->check_work);
		irq_work_sync(&per_cpu_ptr(&storms, cpu)->lazy_work);
	}
	/* irq_work_sync() can return while a work that queued itself again is still running. */
	synchronize_rcu();
}
