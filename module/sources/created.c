// SPDX-License-Identifier: GPL-2.0
/* The kind "created": a probe that another module makes through control/create.c, and fires. */

#include <linux/export.h>

#include "arch/stack.h"
#include "emit/emit.h"
#include "sources/kinds.h"

bool __hit_path swguard_emit(struct swguard_probe *probe, const void *data, size_t size)
{
	bool admitted;

	preempt_disable_notrace();
	admitted = swguard_emit_hit(probe, __swguard_level(), data, size, _RET_IP_,
				    swguard_frame());
	preempt_enable_notrace();
	return admitted;
}
EXPORT_SYMBOL_GPL(swguard_emit);

const struct swguard_kind swguard_created_kind = {
	.name = "created",
	.record_kind = SWGUARD_KIND_CREATED,
	.lockdown = LOCKDOWN_NONE,
};
