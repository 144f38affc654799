/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SWEEP_WARNINGS_H
#define _SWGUARD_SWEEP_WARNINGS_H

#include <linux/types.h>

/* Whether a sweep's thread, or an interrupt on top of one, has warned since the last call. */
bool swguard_warnings_read(void);

#endif /* _SWGUARD_SWEEP_WARNINGS_H */
