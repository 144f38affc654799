// SPDX-License-Identifier: GPL-2.0
/* Subjects that show what the sweep itself does: where it strikes, and how it ends bad code. */

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/workqueue.h>

#include "subjects.h"

static unsigned long position, struck_at, lock;
static int subject_cpu, last_cpu, intruder_cpu, intruder_level;
static struct task_struct *subject_task, *intruder_task;
static unsigned int calls;

static void do_nothing(void *request)
{
}

static bool yes(void *request)
{
	return true;
}

static bool no(void *request)
{
	return false;
}

static void reset(void *request)
{
	position = 0;
	lock = 0;
	subject_cpu = raw_smp_processor_id();
	subject_task = current;
}

/* Counts up to its parameter, which is below 63, in a loop. */
static void walk(void *request)
{
	unsigned long i, end = parameter(request);

	for (i = 1; i <= end; i++) {
		OPTIMIZER_HIDE_VAR(i);
		WRITE_ONCE(position, i);
	}
	last_cpu = raw_smp_processor_id();
}

/* The same, with every strike but an NMI and another CPU masked. */
static void masked_walk(void *request)
{
	unsigned long flags;

	local_irq_save(flags);
	walk(request);
	local_irq_restore(flags);
}

static void look_around(void *request)
{
	struck_at = READ_ONCE(position);
	intruder_cpu = raw_smp_processor_id();
	intruder_task = current;
	intruder_level = __swguard_level();
}

/* Notes each position that was struck, and checks that the intruder ran where its strike says. */
static bool check_walk(void *data)
{
	struct swg_sweep *request = data;
	bool same_cpu = intruder_cpu == subject_cpu, other_task = intruder_task != subject_task;

	request->seen |= BIT_ULL(struck_at);
	switch (request->strikes) {
	case BY_SOFTIRQ:
		return same_cpu && intruder_level == SWGUARD_SOFTIRQ;
	case BY_HARDIRQ:
		return same_cpu && intruder_level == SWGUARD_HARDIRQ;
	case BY_NMI:
		return same_cpu && intruder_level == SWGUARD_NMI;
	case BY_MIGRATE:
		if (struck_at < request->parameter && last_cpu == subject_cpu)
			return false;
		fallthrough;
	case BY_PREEMPT:
		return same_cpu && other_task && intruder_level == SWGUARD_TASK;
	default:
		return !same_cpu && other_task && intruder_level == SWGUARD_TASK;
	}
}

static struct task_struct *hog;
static bool has_outlasted_hog;

static int hog_cpu(void *unused)
{
	unsigned long end = jiffies + 3 * HZ;

	while (!READ_ONCE(has_outlasted_hog) && time_before(jiffies, end))
		cpu_relax();
	return 0;
}

/*
 * The first three trials map the subject. Each later one begins in the part of a second that the
 * scheduler keeps for ordinary tasks, once a real-time task has had all the rest.
 */
static void starve(void *request)
{
	reset(request);
	hog = NULL;
	if (((struct swg_sweep *)request)->trials < 3)
		return;
	hog = kthread_create(hog_cpu, NULL, "swg_hog");
	if (IS_ERR(hog))
		return;
	get_task_struct(hog);
	kthread_bind(hog, subject_cpu);
	sched_set_fifo(hog);
	WRITE_ONCE(has_outlasted_hog, false);
	wake_up_process(hog);
	WRITE_ONCE(has_outlasted_hog, true);
}

static bool check_starved_walk(void *request)
{
	if (!IS_ERR_OR_NULL(hog)) {
		kthread_stop(hog);
		put_task_struct(hog);
	}
	return !IS_ERR(hog) && check_walk(request);
}

#define DEFINE_NOPS(n)					\
static void nops_##n(void *request)			\
{							\
	asm volatile(".rept " #n "; nop; .endr");	\
}

DEFINE_NOPS(500)
DEFINE_NOPS(5000)

static void align_stack(void *request)
{
	char buffer[8] __aligned(128);

	memzero_explicit(buffer, sizeof(buffer));
	nops_500(request);
	barrier_data(buffer);
}

/* As many turns as the parameter says, of 50 instructions on x86. */
static void turns(void *request)
{
	unsigned int left = parameter(request);

	do
		asm volatile(".rept 48; nop; .endr" : "+r" (left));
	while (--left);
}

/* Each call takes a path that no other of the next 31 takes. */
static void wander(void *request)
{
	unsigned int left = ++calls % 32;

	while (left--)
		WRITE_ONCE(position, left);
}

/* Takes a long path until it has been mapped, and never again. */
static void tire(void *request)
{
	if (((struct swg_sweep *)request)->trials < 3)
		nops_500(request);
}

static void sleep_always(void *request)
{
	msleep(20);
	WRITE_ONCE(position, 1);
}

/* Sleeps before its work in every seventh call, and so in some trials. */
static void sleep_seldom(void *request)
{
	if (++calls % 7 == 0)
		usleep_range(100, 200);
	walk(request);
}

/* The parameter says whether it has interrupts off. The buffer has red zones under KASAN. */
static void spin_for_ever(void *request)
{
	char buffer[64];

	memzero_explicit(buffer, sizeof(buffer));
	if (parameter(request))
		local_irq_disable();
	while (!READ_ONCE(lock))
		cpu_relax();
}

static void take_lock(void *request)
{
	preempt_disable();
	while (test_and_set_bit_lock(0, &lock))
		cpu_relax();
	WRITE_ONCE(position, 1);
	clear_bit_unlock(0, &lock);
	preempt_enable();
}

/* As a driver and its interrupt handler do. */
static void take_spinlock(void *request)
{
	static DEFINE_SPINLOCK(spinlock);
	unsigned long flags;

	spin_lock_irqsave(&spinlock, flags);
	spin_unlock_irqrestore(&spinlock, flags);
}

static DEFINE_MUTEX(mutex);

static void drop_mutex(void *request)
{
	mutex_lock(&mutex);
	position++;
	mutex_unlock(&mutex);
	mutex_lock(&mutex);
	position++;
	mutex_unlock(&mutex);
}

static void look_under_mutex(void *request)
{
	mutex_lock(&mutex);
	struck_at = position;
	mutex_unlock(&mutex);
}

static bool saw_all_or_nothing(void *request)
{
	return struck_at != 1;
}

static void leave_preemption_off(void *request)
{
	preempt_disable();
}

static void warn_in_the_middle(void *request)
{
	if (READ_ONCE(position) == 2)
		WARN(1, "struck in the middle");
}

static void print_in_the_middle(void *request)
{
	if (READ_ONCE(position) == 2)
		pr_info("swg_sweeps: struck in the middle\n");
}

static void warn(struct work_struct *work)
{
	WARN(1, "nothing to do with the sweep");
}

static DECLARE_WORK(warning_work, warn);

static bool have_worker_warn_once(void *data)
{
	struct swg_sweep *request = data;

	if (!request->seen) {
		request->seen = schedule_work(&warning_work);
		flush_work(&warning_work);
	}
	return true;
}

/* A fault that the kernel's exception table mends. */
static void read_bad_pointer(void *request)
{
	long value;

	WRITE_ONCE(position, 1);
	if (copy_from_kernel_nofault(&value, (void *)VMALLOC_END - PAGE_SIZE + 1, sizeof(value)))
		WRITE_ONCE(position, 2);
	WRITE_ONCE(position, 3);
}

static void mask_debug(void *request)
{
#ifdef CONFIG_ARM64
	asm volatile("msr daifset, #8; nop; msr daifclr, #8");
#endif
}

static void sweep_again(void *data)
{
	const struct swguard_sweep inner = { NULL, do_nothing, do_nothing, yes, NULL, BY_HARDIRQ };
	struct swguard_sweep_result result;
	struct swg_sweep *request = data;

	request->seen = -swguard_sweep(&inner, &result);
}

const struct swg_subject swg_oddities[] = {
	{ "walk", reset, walk, look_around, check_walk },
	{ "masked_walk", reset, masked_walk, look_around, check_walk },
	{ "starved_walk", starve, walk, look_around, check_starved_walk },
	{ "nops_500", NULL, nops_500, do_nothing, yes },
	{ "nops_5000", NULL, nops_5000, do_nothing, yes },
	{ "align_stack", NULL, align_stack, do_nothing, yes },
	{ "turns", NULL, turns, do_nothing, yes },
	{ "never_right", NULL, do_nothing, do_nothing, no },
	{ "no_intruder", NULL, do_nothing, NULL, yes },
	{ "wander", NULL, wander, do_nothing, yes },
	{ "tire", NULL, tire, do_nothing, yes },
	{ "sleep_always", NULL, sleep_always, do_nothing, yes },
	{ "sleep_seldom", reset, sleep_seldom, look_around, check_walk },
	{ "spin_for_ever", reset, spin_for_ever, do_nothing, yes },
	{ "deadlock", reset, take_lock, take_lock, yes },
	{ "spinlock", NULL, take_spinlock, take_spinlock, yes },
	{ "mutex_dropped", reset, drop_mutex, look_under_mutex, saw_all_or_nothing },
	{ "unbalanced", NULL, leave_preemption_off, do_nothing, yes },
	{ "warning", reset, walk, warn_in_the_middle, yes },
	{ "warning_elsewhere", NULL, do_nothing, do_nothing, have_worker_warn_once },
	{ "printing", reset, walk, print_in_the_middle, yes },
	{ "bad_pointer", reset, read_bad_pointer, look_around, check_walk },
	{ "mask_debug", NULL, mask_debug, do_nothing, yes },
	{ "nested_in_setup", sweep_again, do_nothing, do_nothing, yes },
	{ "nested_in_intruder", NULL, do_nothing, sweep_again, yes },
	{ }
};
