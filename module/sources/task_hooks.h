/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_TASK_HOOKS_H
#define _SWGUARD_SOURCES_TASK_HOOKS_H

#include "core/task_table.h"

/*
 * Begin and end a use of one part of the task table. After the last put no hit reads the part, and
 * it is clear for every task. The callers hold swguard_registry_mutex.
 */
int swguard_task_part_get(enum swguard_task_part part);
void swguard_task_part_put(enum swguard_task_part part);

#endif /* _SWGUARD_SOURCES_TASK_HOOKS_H */
