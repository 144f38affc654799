/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PUBLISH_H
#define _SWGUARD_CONTROL_PUBLISH_H

#include "core/probe.h"

/**
 * struct swguard_change - a change to the set of probes
 * @added: the new probes, through batch_node
 * @removed: the published probes that are to go, through batch_node
 * @cause: the reason for the last error
 * @failed_probe: the probe at which the change failed
 */
struct swguard_change {
	struct list_head added, removed;
	const char *cause;
	struct swguard_probe *failed_probe;
};

int swguard_publish(struct swguard_change *change);
void swguard_publish_uninit(void);

#endif /* _SWGUARD_CONTROL_PUBLISH_H */
