/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_REFUSAL_LOG_H
#define _SWGUARD_CORE_REFUSAL_LOG_H

#include "core/probe.h"

#define SWGUARD_RECURSIONS_MAX	128
#define SWGUARD_STACK_DEPTH	32

/* A row of the table. Rows hang off the probe that was refused, and go when it does. */
struct swguard_recursion {
	struct swguard_recursion *next;
	int level;
	u32 holder_id;			/* a probe's; 0 if the holder is a caller */
	unsigned long holder_ip;
	char holder_name[SWGUARD_NAME_MAX + 1];
	atomic64_t count;
	atomic_t stack_claimed;
	unsigned int depth;
	unsigned long stack[SWGUARD_STACK_DEPTH];
};

/* A slot's token is the address of the probe that holds it, or a caller's, made odd. */
static __always_inline unsigned long swguard_caller_token(unsigned long ip)
{
	return ip | 1;
}

/* Pairs with the cmpxchg() that publishes a row. */
static __always_inline struct swguard_recursion *
swguard_recursion_first(struct swguard_probe *probe)
{
	return READ_ONCE(probe->recursions);
}

void swguard_recursion_note(struct swguard_probe *probe, int level, unsigned long token,
			    bool may_call_out);
void swguard_recursion_forget(struct swguard_probe *probe);

#endif /* _SWGUARD_CORE_REFUSAL_LOG_H */
