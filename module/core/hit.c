// SPDX-License-Identifier: GPL-2.0

#include "core/hit.h"

unsigned long __hit_path swguard_hit_ip(const struct swguard_hit *hit)
{
	return hit->ip;
}
