/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PUBLISH_H
#define _SWGUARD_CONTROL_PUBLISH_H

#include "core/probe.h"

/* A change to the set of probes. */
struct swguard_change {
	struct list_head added, removed;	/* probes, through batch_node */
	const char *cause;			/* of the last error */
	struct swguard_probe *failed_probe;
};

int swguard_publish(struct swguard_change *change);
int swguard_publish_new_event(struct swguard_probe *probe, const struct swguard_fields *fields);
void swguard_publish_uninit(void);

#endif /* _SWGUARD_CONTROL_PUBLISH_H */
