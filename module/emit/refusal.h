/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_EMIT_REFUSAL_H
#define _SWGUARD_EMIT_REFUSAL_H

#include "core/probe.h"

/* Count and log a get that @guard has refused. Any level may call these. */
void swguard_emit_refusal(struct swguard __percpu *guard, struct swguard_probe *probe, int level);

/* Count a watched get as admitted, although the shared slot is held and it can have no output. */
void swguard_emit_withhold(struct swguard_probe *probe, int level);

#endif /* _SWGUARD_EMIT_REFUSAL_H */
