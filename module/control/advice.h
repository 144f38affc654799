/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_ADVICE_H
#define _SWGUARD_CONTROL_ADVICE_H

#include "core/probe.h"

/* Log any warnings about a probe that has just been added. Under swguard_registry_mutex. */
void swguard_advise(struct swguard_probe *probe);

#endif /* _SWGUARD_CONTROL_ADVICE_H */
