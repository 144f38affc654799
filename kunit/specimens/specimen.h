/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sound guard in parts. A specimen replaces one part, and so is broken in
 * one way. Its file name begins with the rule that must catch it, or with
 * "sound" if no rule may. A specimen that defines OWN_GET or OWN_PUT supplies
 * that whole function. One in designs/ names the words that it is judged by.
 */
#ifndef _SWGUARD_SPECIMEN_H
#define _SWGUARD_SPECIMEN_H

#include <linux/percpu.h>
#include <linux/preempt.h>

static DEFINE_PER_CPU(int[4], slots);

#ifndef IN_SOFTIRQ
#define IN_SOFTIRQ()	in_serving_softirq()
#endif
#ifndef SLOT
#define SLOT(level)	(raw_cpu_ptr(slots) + (level))
#endif
#ifndef PIN
#define PIN()		preempt_disable()
#define UNPIN()		preempt_enable()
#endif
#ifndef IS_HELD
#define IS_HELD(slot)	READ_ONCE(*(slot))
#endif
#ifndef REFUSE
#define REFUSE(slot)	UNPIN()
#endif
#ifndef RELEASE
#define RELEASE(slot)	(--*(slot))
#endif

int guard_get(void);
void guard_put(int rctx);

#define LEVEL()	(in_nmi() ? 3 : hardirq_count() ? 2 : !!IN_SOFTIRQ())

#ifndef OWN_GET
int guard_get(void)
{
	int level = LEVEL();

	PIN();
	if (IS_HELD(SLOT(level))) {
		REFUSE(SLOT(level));
		return -1;
	}
	++*SLOT(level);
	barrier();
	return level;
}
#endif

#ifndef OWN_PUT
void guard_put(int rctx)
{
	barrier();
	RELEASE(SLOT(rctx));
	UNPIN();
}
#endif

#endif /* _SWGUARD_SPECIMEN_H */
