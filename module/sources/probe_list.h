/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_PROBE_LIST_H
#define _SWGUARD_SOURCES_PROBE_LIST_H

#include <linux/list.h>

/* Emit a hit of each probe on an RCU list of site_node. The rest is as for swguard_emit_hit(). */
void swguard_probe_list_hit(struct hlist_head *probes, const void *context, long value,
			    unsigned long ip, unsigned long frame);

#endif /* _SWGUARD_SOURCES_PROBE_LIST_H */
