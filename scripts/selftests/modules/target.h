/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWG_TARGET_H
#define _SWG_TARGET_H

#include "target_abi.h"

long swg_target(long flags, long serial, long size, long offset, long four, long five);
long swg_inner(long flags, long serial, long size, long offset, long four, long five);
long swg_sleeper(unsigned long depth);
void swg_untraced(long serial);
int swg_show_facts(const struct swg_facts *facts, long two, long three, long four, long five,
		   long six, long seven, long eight);

/* Fire as a struct swg_fire says, at the level that this is called at. */
void swg_fire_here(void *fire);
void swg_fault(void);

#endif /* _SWG_TARGET_H */
