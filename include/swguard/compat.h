/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ for <swguard/inline.h>. Nothing here is for use by name. */
#ifndef _SWGUARD_PUBLIC_COMPAT_H
#define _SWGUARD_PUBLIC_COMPAT_H

#include <linux/tracepoint-defs.h>

extern struct tracepoint __tracepoint_swguard_hit;

#if defined(tracepoint_enabled)
#define __swguard_hit_event_enabled()	tracepoint_enabled(swguard_hit)
#elif defined(CONFIG_TRACEPOINTS)
#define __swguard_hit_event_enabled()	static_key_false(&__tracepoint_swguard_hit.key)
#else
#define __swguard_hit_event_enabled()	false
#endif

#endif /* _SWGUARD_PUBLIC_COMPAT_H */
