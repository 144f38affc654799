/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_TYPES_SPELLED_H
#define _SWGUARD_TYPES_SPELLED_H

#include "types/ctype.h"

/*
 * Both may read the BTF of vmlinux, and return the error if that fails. The type is then unknown.
 * The second gives what a pointer points at, or what an array consists of.
 */
int swguard_ctype_spelled(struct swguard_name spelling, struct swguard_ctype *type);
int swguard_ctype_inner(const struct swguard_ctype *outer, struct swguard_ctype *inner);

#endif /* _SWGUARD_TYPES_SPELLED_H */
