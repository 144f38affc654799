/* SPDX-License-Identifier: GPL-2.0 */
/* The call sites that are hooked, by address, and the ftrace callback that serves them all. */
#ifndef _SWGUARD_SOURCES_CALL_TABLE_H
#define _SWGUARD_SOURCES_CALL_TABLE_H

#include "arch/stack.h"
#include "compat/ftrace.h"
#include "emit/emit.h"

enum swguard_site_type {
	SWGUARD_SITE_IDLE,		/* has no probe, and only keeps ftrace switched on */
	SWGUARD_SITE_FUNCTION,		/* each call is a hit */
	SWGUARD_SITE_REPLACEMENT,	/* the same, in a live patch: see livepatch.c */
	SWGUARD_SITE_WRAPPER,		/* a hit if the system call has the probe's number */
	SWGUARD_SITE_TWIN_WRAPPER,	/* the same, but a 32-bit call can have that number too */
	SWGUARD_SITE_STUB,		/* a hit if the first argument is the site's data */
};

/**
 * struct swguard_call_site - one probe's use of ftrace's call site in one function
 * @ip: the call site's address
 * @probe: the probe
 * @type: how a call becomes a hit
 * @data: for SWGUARD_SITE_STUB, the data that the probestub was registered with
 * @function_ip: @ip if the type is SWGUARD_SITE_FUNCTION and no other site has @ip, and else 0
 * @wrapper_ip: the same for SWGUARD_SITE_WRAPPER
 * @next: the next site in the table's bucket
 * @hooked: the site is in the table, and @ip is in ftrace's filter
 * @node: in a list of call_site.c, while the site waits for a change of that filter
 */
struct swguard_call_site {
	unsigned long ip;
	struct swguard_probe *probe;
	enum swguard_site_type type;
	void *data;

	unsigned long function_ip, wrapper_ip;
	struct swguard_call_site *next;
	bool hooked;
	struct list_head node;
};

/* Both return whether no other site in the table has the same address. Hits take no lock. */
bool swguard_call_table_insert(struct swguard_call_site *site);
bool swguard_call_table_delete(struct swguard_call_site *site);

void swguard_call_table_hit(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			    struct ftrace_regs *fregs);

/* A hit at a function's entry, from any ftrace callback. The caller has preemption off. */
static __always_inline void swguard_function_hit(struct swguard_probe *probe, unsigned long ip,
						 struct ftrace_regs *fregs)
{
	/* The outputs rely on RCU. fregs is in the trampoline's frame, which call chains skip. */
	if (likely(swguard_ftrace_rcu_watching()))
		swguard_emit_hit(probe, __swguard_level(), fregs, 0, ip,
				 SWGUARD_FTRACE_HAS_ARGS ? (unsigned long)fregs : swguard_frame());
	else
		swguard_probe_count(probe, SWGUARD_MISSED);
}

#endif /* _SWGUARD_SOURCES_CALL_TABLE_H */
