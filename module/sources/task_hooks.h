/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_TASK_HOOKS_H
#define _SWGUARD_SOURCES_TASK_HOOKS_H

#include "core/task_table.h"

/*
 * Begin and end a use of one word of the task table. After the last put no hit reads the word, and
 * it is 0 for every task. The callers hold swguard_registry_mutex.
 */
int swguard_task_word_get(enum swguard_task_word word);
void swguard_task_word_put(enum swguard_task_word word);

#endif /* _SWGUARD_SOURCES_TASK_HOOKS_H */
