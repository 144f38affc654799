/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_PERCPU_H
#define _SWGUARD_CORE_PERCPU_H

#include <linux/percpu.h>

#include "compat/base.h"

/*
 * Allocate zeroed per-CPU memory that is aligned to 8 bytes. The per-CPU allocator has no fault
 * injection. Calling should_fail() makes /proc/self/fail-nth reach it too.
 */
static inline void __percpu *swguard_alloc_percpu(size_t size)
{
#ifdef CONFIG_FAULT_INJECTION
	static struct fault_attr fault;

	if (should_fail(&fault, size))
		return NULL;
#endif
	return __alloc_percpu(size, sizeof(u64));
}

#endif /* _SWGUARD_CORE_PERCPU_H */
