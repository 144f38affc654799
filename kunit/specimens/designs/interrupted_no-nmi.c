// SPDX-License-Identifier: GPL-2.0
/*
 * Does not mask interrupts around the variable that the other levels share.
 *
 * Design: no-nmi
 */

#define MASK(flags)	local_save_flags(flags)
#include "sound_no-nmi.c"
