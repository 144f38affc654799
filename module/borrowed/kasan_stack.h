/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking KASAN's red zones off stack frames whose functions will never return.
 *
 * Assumes: __asan_allocas_unpoison(), which is exported for the compiler, unpoisons any range.
 * If not: after a sweep has abandoned a deadlocked function, KASAN reports a stack overflow in
 *   the next code that uses that stack.
 * Test: strikes.
 */
#ifndef _SWGUARD_BORROWED_KASAN_STACK_H
#define _SWGUARD_BORROWED_KASAN_STACK_H

void __asan_allocas_unpoison(void *top, long bottom);

static inline void swguard_unpoison_stack(unsigned long low, unsigned long high)
{
	if (IS_ENABLED(CONFIG_KASAN_GENERIC))
		__asan_allocas_unpoison((void *)low, high);
}

#endif /* _SWGUARD_BORROWED_KASAN_STACK_H */
