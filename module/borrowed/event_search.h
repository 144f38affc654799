/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether any trace event, a dynamic one too, has this system and this name. NULL matches any.
 *
 * Assumes: __ftrace_event_enable_disable() changes nothing for a state other than 0 and 1.
 * If not: adding a probe enables or disables the events that have its name.
 * Test: so_does_one_that_is_named_like_a_dynamic_event, of notices.
 */
#ifndef _SWGUARD_BORROWED_EVENT_SEARCH_H
#define _SWGUARD_BORROWED_EVENT_SEARCH_H

#include <linux/trace_events.h>

static inline bool swguard_event_exists(const char *system, const char *name)
{
	return IS_ENABLED(CONFIG_EVENT_TRACING) && !trace_set_clr_event(system, name, 2);
}

#endif /* _SWGUARD_BORROWED_EVENT_SEARCH_H */
