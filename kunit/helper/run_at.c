// SPDX-License-Identifier: GPL-2.0
/* swguard_run_at(): a tasklet, an irq_work or an NMI, each aimed at this CPU. */

#include <linux/interrupt.h>
#include <linux/module.h>

#include "compat/base.h"
#include "nmi.h"
#include "run_at.h"

/* On the caller's stack: an interrupt of this CPU is over by the time the caller sees done. */
struct swguard_request {
	void (*fn)(void *arg);
	void *arg;
	bool done;
	union {
		struct tasklet_struct tasklet;
		struct irq_work work;
	};
};

static DEFINE_PER_CPU(struct swguard_request *, nmi_request);

static void swguard_request_run(struct swguard_request *request)
{
	request->fn(request->arg);
	barrier();
	WRITE_ONCE(request->done, true);
}

static void swguard_request_wait(struct swguard_request *request)
{
	while (!READ_ONCE(request->done))
		cpu_relax();
}

static void swguard_in_softirq(struct tasklet_struct *tasklet)
{
	swguard_request_run(container_of(tasklet, struct swguard_request, tasklet));
}

static int swguard_run_softirq(struct swguard_request *request)
{
	if (irqs_disabled() || in_softirq() || (IS_ENABLED(CONFIG_PREEMPT_RT) && !preemptible()))
		return -EOPNOTSUPP;
	tasklet_setup(&request->tasklet, swguard_in_softirq);
	local_bh_disable();
	tasklet_schedule(&request->tasklet);
	local_bh_enable();
	/* On PREEMPT_RT another thread may have picked it up. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		tasklet_kill(&request->tasklet);
	swguard_request_wait(request);
	return 0;
}

static void swguard_in_hardirq(struct irq_work *work)
{
	swguard_request_run(container_of(work, struct swguard_request, work));
}

static int swguard_run_hardirq(struct swguard_request *request)
{
	if (irqs_disabled())
		return -EOPNOTSUPP;
	request->work = IRQ_WORK_INIT_HARD(swguard_in_hardirq);
	preempt_disable();
	irq_work_queue(&request->work);
	swguard_request_wait(request);
	preempt_enable();
	return 0;
}

static bool swguard_in_nmi(void)
{
	struct swguard_request *request = this_cpu_xchg(nmi_request, NULL);

	if (request)
		swguard_request_run(request);
	return request;
}

static int swguard_run_nmi(struct swguard_request *request)
{
	unsigned long flags;
	bool raised;

	/* Or an interrupt could put its own request in the place of ours. */
	local_irq_save(flags);
	this_cpu_write(nmi_request, request);
	raised = swguard_nmi_raise();
	if (raised)
		swguard_request_wait(request);
	this_cpu_write(nmi_request, NULL);
	local_irq_restore(flags);
	return raised ? 0 : -EOPNOTSUPP;
}

int __swguard_run_nmi(void (*fn)(void *), void *arg)
{
	return swguard_run_nmi(&(struct swguard_request){ .fn = fn, .arg = arg });
}
EXPORT_SYMBOL_GPL(__swguard_run_nmi);

/* Not the guard's own idea of the level, which this is here to test. */
static int swguard_current_level(void)
{
	if (in_nmi())
		return SWGUARD_NMI;
	if (hardirq_count())
		return SWGUARD_HARDIRQ;
	return in_serving_softirq() ? SWGUARD_SOFTIRQ : SWGUARD_TASK;
}

int swguard_run_at(int level, void (*fn)(void *), void *arg)
{
	struct swguard_request request = { .fn = fn, .arg = arg };
	int here = swguard_current_level();

	if (level == here) {
		fn(arg);
		return 0;
	}
	if (level < here)
		return -EOPNOTSUPP;
	switch (level) {
	case SWGUARD_SOFTIRQ:
		return swguard_run_softirq(&request);
	case SWGUARD_HARDIRQ:
		return swguard_run_hardirq(&request);
	case SWGUARD_NMI:
		return swguard_run_nmi(&request);
	default:
		return -EOPNOTSUPP;
	}
}
EXPORT_SYMBOL_GPL(swguard_run_at);

static int __init swguard_run_at_init(void)
{
	return swguard_nmi_init(swguard_in_nmi);
}

static void __exit swguard_run_at_exit(void)
{
	swguard_nmi_uninit();
}

module_init(swguard_run_at_init);
module_exit(swguard_run_at_exit);

MODULE_DESCRIPTION("Run a test's function in a real softirq, hardirq or NMI");
MODULE_LICENSE("GPL");
