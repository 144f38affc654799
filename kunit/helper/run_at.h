/* SPDX-License-Identifier: GPL-2.0 */
/* What the sweep uses of swguard_run_at(). */
#ifndef _SWGUARD_RUN_AT_H
#define _SWGUARD_RUN_AT_H

#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <swguard/kunit.h>

/*
 * An irq_work that runs in a hardirq. Lockdep allows no spinlock_t in one that is marked hard, as
 * it does in a device's handler, so it is marked so only where it would otherwise run in a thread.
 */
#define SWGUARD_HARDIRQ_WORK(fn) \
	(IS_ENABLED(CONFIG_PREEMPT_RT) ? IRQ_WORK_INIT_HARD(fn) : IRQ_WORK_INIT(fn))

/* A function to run in an interrupt of this CPU, which is over by the time the caller sees done. */
struct swguard_request {
	void (*fn)(void *arg);
	void *arg;
	bool done;
	union {
		struct tasklet_struct tasklet;
		struct irq_work work;
		struct swguard_request *outer;	/* a request for an NMI that this has interrupted */
	};
};

/* With interrupts off, and also from an exception that counts as an NMI. False if there is none. */
bool swguard_request_nmi(struct swguard_request *request);
void swguard_request_wait(struct swguard_request *request);

/* From an NMI. Returns whether there was a request for it. */
bool swguard_run_at_in_nmi(void);

#endif /* _SWGUARD_RUN_AT_H */
