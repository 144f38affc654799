// SPDX-License-Identifier: GPL-2.0
/* The probes that share one tracepoint or system call. */

#include <linux/rculist.h>

#include "emit/emit.h"
#include "sources/probe_list.h"

void __hit_path swguard_probe_list_hit(struct hlist_head *probes, const void *context, long value,
				       unsigned long ip, unsigned long frame)
{
	struct swguard_probe *probe;

	hlist_for_each_entry_rcu_notrace(probe, probes, site_node) {
		preempt_disable_notrace();
		swguard_emit_hit(probe, __swguard_level(), context, value, ip, frame);
		preempt_enable_notrace();
	}
}
