/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_KIND_LIST_H
#define _SWGUARD_CONTROL_KIND_LIST_H

#include "core/kind.h"

/* Returns the kind that a line names, in any letter case, or an ERR_PTR(). */
const struct swguard_kind *swguard_kind_list_find(const char *name, const char **cause);

#endif /* _SWGUARD_CONTROL_KIND_LIST_H */
