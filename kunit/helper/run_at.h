/* SPDX-License-Identifier: GPL-2.0 */
/* What the sweep uses of swguard_run_at(). */
#ifndef _SWGUARD_RUN_AT_H
#define _SWGUARD_RUN_AT_H

#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <swguard/kunit.h>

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
