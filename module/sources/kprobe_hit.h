/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of a kind that read a hit from the registers of a kprobe. */
#ifndef _SWGUARD_SOURCES_KPROBE_HIT_H
#define _SWGUARD_SOURCES_KPROBE_HIT_H

#include "core/hit.h"

unsigned long swguard_kprobe_hit_stack(const struct swguard_hit *hit);

/* These are not for a hit at a function's return. */
void swguard_kprobe_hit_fill(struct swguard_record *record, const struct swguard_hit *hit);
unsigned long swguard_kprobe_hit_argument(const struct swguard_hit *hit, unsigned int n);
unsigned long swguard_kprobe_hit_caller(const struct swguard_hit *hit);
unsigned long swguard_kprobe_hit_call_frame(const struct swguard_hit *hit);

#endif /* _SWGUARD_SOURCES_KPROBE_HIT_H */
