// SPDX-License-Identifier: GPL-2.0

#include <linux/errno.h>

#include "core/probe.h"
#include "fields/constant.h"

/* compat/Kbuild generates this table. */
static const struct {
	const char *name;
	int value;
} errnos[] = {
#define ERRNO_NAME(name)	{ #name, name },
#include "errno_names.h"
};

int swguard_constant_errno(struct swguard_name name, struct swguard_nearest *nearest)
{
	size_t i;

	for (i = 0; (nearest || *name.text == 'E') && i < ARRAY_SIZE(errnos); i++) {
		if (swguard_name_is(name, errnos[i].name))
			return errnos[i].value;
		swguard_nearest_offer(nearest, errnos[i].name);
	}
	return -1;
}

int swguard_constant_level(struct swguard_name name, struct swguard_nearest *nearest)
{
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		if (swguard_name_is(name, swguard_level_name(level)))
			return level;
		swguard_nearest_offer(nearest, swguard_level_name(level));
	}
	return -1;
}
