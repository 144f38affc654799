// SPDX-License-Identifier: GPL-2.0
/* swguard_run_at(): a tasklet, an irq_work or an NMI, each aimed at this CPU. */

#include <linux/export.h>

#include "compat/base.h"
#include "nmi.h"
#include "run_at.h"

static DEFINE_PER_CPU(struct swguard_request *, nmi_request);

static void swguard_request_run(struct swguard_request *request)
{
	request->fn(request->arg);
	barrier();
	WRITE_ONCE(request->done, true);
}

void swguard_request_wait(struct swguard_request *request)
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
	request->work = SWGUARD_HARDIRQ_WORK(swguard_in_hardirq);
	preempt_disable();
	irq_work_queue(&request->work);
	swguard_request_wait(request);
	preempt_enable();
	return 0;
}

bool swguard_run_at_in_nmi(void)
{
	struct swguard_request *request = this_cpu_read(nmi_request);

	if (!request)
		return false;
	this_cpu_write(nmi_request, request->outer);
	swguard_request_run(request);
	return true;
}

bool swguard_request_nmi(struct swguard_request *request)
{
	request->outer = this_cpu_read(nmi_request);
	barrier();
	this_cpu_write(nmi_request, request);
	if (swguard_nmi_raise(smp_processor_id()))
		return true;
	this_cpu_write(nmi_request, request->outer);
	return false;
}

static int swguard_run_nmi(struct swguard_request *request)
{
	unsigned long flags;
	bool raised;

	local_irq_save(flags);
	raised = swguard_request_nmi(request);
	if (raised)
		swguard_request_wait(request);
	local_irq_restore(flags);
	return raised ? 0 : -EOPNOTSUPP;
}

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
