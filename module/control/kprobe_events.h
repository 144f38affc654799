/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_KPROBE_EVENTS_H
#define _SWGUARD_CONTROL_KPROBE_EVENTS_H

#include <linux/types.h>

/* A line here has no comment, no blank at either end and, outside quotes, no two in a row. */
bool swguard_kprobe_events_owns(const char *line);
int swguard_kprobe_events_translate(char *ours, size_t size, char *line, const char **cause);

#endif /* _SWGUARD_CONTROL_KPROBE_EVENTS_H */
