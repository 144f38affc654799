/* SPDX-License-Identifier: GPL-2.0 */
/* Calling the functions of swg_named.ko. */
#ifndef _SELFTEST_THINGS_H
#define _SELFTEST_THINGS_H

#include "facts.h"
#include "named_abi.h"

/* Load what is not loaded, swg_named.ko too. */
void things_load(void);

int call_with(struct swg_things things);
#define CALL_WITH(...)	call_with((struct swg_things){ __VA_ARGS__ })

#endif /* _SELFTEST_THINGS_H */
