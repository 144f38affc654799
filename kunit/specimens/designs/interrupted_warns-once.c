// SPDX-License-Identifier: GPL-2.0
/*
 * Warns of its first refusal as it should, and in another place if a refusal is interrupted.
 *
 * Design: warns-once
 */

#include <linux/percpu.h>

static DEFINE_PER_CPU(int, refusing);

#define REFUSE(slot) ({						\
	WARN_ON_ONCE(this_cpu_inc_return(refusing) > 1);	\
	WARN_ON_ONCE(1);					\
	this_cpu_dec(refusing);					\
	UNPIN();						\
})
#include "../specimen.h"
