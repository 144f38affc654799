/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_SCOPE_H
#define _SWGUARD_CONTROL_SCOPE_H

#include "core/probe.h"

/**
 * struct swguard_within - the "within [MODULE:]GLOB" of a line, parsed
 * @target: what follows the keyword. Its text is "" if the line has no "within".
 * @stands_alone: the line has neither fields nor a filter
 * @text: the strings of @target point in here
 * @pieces: and in here
 */
struct swguard_within {
	struct swguard_target target;
	bool stands_alone;
	char text[SWGUARD_TARGET_MAX + 1], pieces[SWGUARD_TARGET_MAX + 1];
};

/* @tail has been tidied. After an error, *wrong is the word in it that is to blame. */
int swguard_scope_parse(struct swguard_within *within, const char *tail, const char **wrong,
			const char **cause);

/* Whether the probe has this "within", or has none if @within has none. */
bool swguard_scope_is(const struct swguard_probe *probe, const struct swguard_within *within);

/* Give the last probe on a transaction's list of added probes its scope. Returns 0 or -ENOMEM. */
int swguard_scope_give(struct list_head *added, const struct swguard_within *within);

#endif /* _SWGUARD_CONTROL_SCOPE_H */
