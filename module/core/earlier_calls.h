/* SPDX-License-Identifier: GPL-2.0 */
/* Calls that were entered before their function was hooked. See earlier_calls.c. */
#ifndef _SWGUARD_CORE_EARLIER_CALLS_H
#define _SWGUARD_CORE_EARLIER_CALLS_H

#include "core/open_calls.h"

/*
 * A function is added before its kprobe is armed, and after that every task has to be doubted. It
 * may be freed a grace period after its removal. The callers hold swguard_registry_mutex.
 */
void swguard_earlier_calls_add(enum swguard_task_part stack, struct swguard_followed *function);
void swguard_earlier_calls_doubt(enum swguard_task_part stack);
void swguard_earlier_calls_remove(struct swguard_followed *function);

/*
 * Whether the current task, whose stack of open calls lacks the key, is in a function that has it.
 * At a function's entry, @entry is the hit's address and @caller is the return address.
 * Elsewhere both are 0.
 */
bool swguard_earlier_calls_have(struct swguard_task_row *row, enum swguard_task_part stack, u32 key,
				unsigned long entry, unsigned long caller);

#endif /* _SWGUARD_CORE_EARLIER_CALLS_H */
