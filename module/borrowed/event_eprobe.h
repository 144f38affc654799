/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping eprobes off our events. An eprobe would keep a pointer to one, and outlive it.
 *
 * Assumes: find_and_get_event() skips an event that has this flag, and nothing else tests the flag.
 * If not: an eprobe uses a freed event.
 * Test: no_eprobe_can_hold_on_to_the_event, of own_events.
 */
#ifndef _SWGUARD_BORROWED_EVENT_EPROBE_H
#define _SWGUARD_BORROWED_EVENT_EPROBE_H

#define SWGUARD_EVENT_FL_NO_EPROBE	TRACE_EVENT_FL_EPROBE

#endif /* _SWGUARD_BORROWED_EVENT_EPROBE_H */
