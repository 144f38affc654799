// SPDX-License-Identifier: GPL-2.0
/* swguard_sweep(): checking the request, and starting, awaiting and ending the threads of run.h. */

#include <linux/cpu.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "report.h"
#include "runner.h"
#include "strike.h"
#include "trouble.h"
#include "warnings.h"
#include "watchdog.h"

/* There is one stepper, and two sweeps would disturb each other. */
static atomic_t sweeping;

static int swguard_sweep_refuse(struct swguard_sweep_result *result, int err, const char *why)
{
	snprintf(result->message, sizeof(result->message), "sweep refused: %s", why);
	pr_notice_ratelimited("swguard: %s\n", result->message);
	return err;
}

static const char *swguard_sweep_what_is_wrong(const struct swguard_sweep *sweep)
{
	unsigned int strike;

	if (preempt_count() || softirq_count() || irqs_disabled() || rcu_preempt_depth())
		return "its caller cannot sleep";
	if (!sweep || !sweep->subject || !sweep->intruder || !sweep->check)
		return "it needs a subject, an intruder and a check";
	if (!sweep->strikes || sweep->strikes & ~SWGUARD_ALL_STRIKES)
		return "strikes has to be one or more SWGUARD_STRIKE_* values";
	if (sweep->level < SWGUARD_TASK || sweep->level > SWGUARD_NMI)
		return "level has to be from SWGUARD_TASK to SWGUARD_NMI";
	for (strike = 1; strike <= sweep->strikes; strike <<= 1)
		if (sweep->strikes & strike && sweep->level > swguard_strike_of(strike)->top_level)
			return "one of its strikes cannot interrupt a subject at its level";
	return NULL;
}

static void swguard_sweep_await(struct swguard_run *run, struct swguard_thread *thread)
{
	bool idle;

	do {
		idle = swguard_thread_wait(thread);
		if (swguard_thread_has_died(&run->runner) || swguard_thread_has_died(&run->near) ||
		    swguard_thread_has_died(&run->far))
			swguard_run_fault(run, SWGUARD_CRASHED);
		if (!idle && fatal_signal_pending(current))
			WRITE_ONCE(run->killed, true);
	} while (!idle && !READ_ONCE(run->given_up));
}

static void swguard_sweep_run(struct swguard_run *run)
{
	swguard_warnings_read();	/* to pass over what came before */
	swguard_trouble_watch(run);
	swguard_watchdog_start(run);
	swguard_thread_wake(&run->runner);
	swguard_sweep_await(run, &run->runner);

	/*
	 * A runner that has died has not waited for its strike. Each of these can start the next.
	 */
	irq_work_sync(&run->irq);
	tasklet_kill(&run->tasklet);
	swguard_sweep_await(run, &run->near);
	swguard_sweep_await(run, &run->far);

	swguard_watchdog_stop();
	swguard_trouble_watch(NULL);
	swguard_stepper_close();
}

/* A thread that sleeps in the test's code may still wake, and return into ours. */
static void swguard_sweep_free(struct swguard_run *run)
{
	bool all_stopped = swguard_thread_stop(&run->runner);

	all_stopped &= swguard_thread_stop(&run->near);
	all_stopped &= swguard_thread_stop(&run->far);
	if (!all_stopped) {
		__module_get(THIS_MODULE);
		return;
	}
	swguard_map_uninit(&run->map);
	kfree_rcu(run, rcu);
}

static int swguard_sweep_alone(const struct swguard_sweep *sweep,
			       struct swguard_sweep_result *result)
{
	struct swguard_run *run = kzalloc(sizeof(*run), GFP_KERNEL);
	int err;

	if (!run)
		return swguard_sweep_refuse(result, -ENOMEM, "out of memory");
	run->sweep = *sweep;
	run->code = &run->sweep;
	run->home = raw_smp_processor_id();
	run->away = cpumask_next(run->home, cpu_online_mask);
	if (run->away >= nr_cpu_ids)
		run->away = cpumask_first(cpu_online_mask);

	err = swguard_map_init(&run->map) ?: swguard_strike_init(run) ?:
	      swguard_thread_start(&run->runner, swguard_runner, "runner", run->home);
	if (err)
		swguard_report_error(run, err, "no memory, or no thread (error %d)", err);
	else
		swguard_sweep_run(run);
	swguard_report_end(run);
	*result = run->result;
	err = run->err;
	swguard_sweep_free(run);
	return err;
}

int swguard_sweep(const struct swguard_sweep *sweep, struct swguard_sweep_result *result)
{
	const char *wrong = swguard_sweep_what_is_wrong(sweep);
	int err;

	if (!result)
		return -EINVAL;
	memset(result, 0, sizeof(*result));
	if (wrong)
		return swguard_sweep_refuse(result, -EINVAL, wrong);
	if (!SWGUARD_CAN_STEP)
		return swguard_sweep_refuse(result, -EOPNOTSUPP,
					    "it needs x86-64, or arm64 with CONFIG_PERF_EVENTS");
	if (atomic_xchg(&sweeping, 1))
		return swguard_sweep_refuse(result, -EBUSY, "another is running");
	/* Not cpus_read_lock(), which the test's own code may need. */
	cpu_hotplug_disable();
	err = swguard_sweep_alone(sweep, result);
	cpu_hotplug_enable();
	atomic_set_release(&sweeping, 0);
	return err;
}
EXPORT_SYMBOL_GPL(swguard_sweep);
