// SPDX-License-Identifier: GPL-2.0
/*
 * Claims an entry by a test and a store, so a task on another CPU can lose its own.
 *
 * Design: per-task
 */

#define CLAIM(entry)	(!READ_ONCE(*(entry)) && xchg(entry, current) != current)
#include "sound_per-task.c"
