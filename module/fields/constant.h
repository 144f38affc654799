/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_CONSTANT_H
#define _SWGUARD_FIELDS_CONSTANT_H

#include "types/nearest.h"

/* The constants that need no BTF. Each returns the value; or -1, after offering all to @nearest. */
int swguard_constant_errno(struct swguard_name name, struct swguard_nearest *nearest);
int swguard_constant_level(struct swguard_name name, struct swguard_nearest *nearest);

#endif /* _SWGUARD_FIELDS_CONSTANT_H */
