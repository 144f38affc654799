/* SPDX-License-Identifier: GPL-2.0 */
/* The data behind the file "reentries": for each function, its hits by outer and inner level. */
#ifndef _SWGUARD_CORE_REENTRY_LOG_H
#define _SWGUARD_CORE_REENTRY_LOG_H

#include <linux/module.h>
#include <swguard/guard.h>

/* Enough to reach from an interrupt back to the outer call. With it, all rows fill one page. */
#define SWGUARD_REENTRY_STACK_DEPTH	30

#define SWGUARD_REENTRY_ROWS	(SWGUARD_NR_LEVELS * SWGUARD_NR_LEVELS)

/**
 * struct swguard_reentry_row - the hits of one function, with one outer and one inner level
 * @count: how many were admitted
 * @depth: the greatest $depth among them
 * @nr_frames: how many entries of @stack are valid
 * @stack: the call chain of the first
 */
struct swguard_reentry_row {
	atomic64_t count;
	unsigned int depth, nr_frames;
	unsigned long stack[SWGUARD_REENTRY_STACK_DEPTH];
};

/**
 * struct swguard_reentry_log - one function of one reentry probe
 * @rows: by outer level, and then by inner level. A hit cannot allocate, so they all exist.
 * @key: that of the function's open calls
 * @nr_hooks: how many hooks count here: two if a live patch has replaced the function, and none
 *            once its module has gone
 * @is_patch: the log was made for a function of a live patch
 * @node: in the probe's list
 * @module: the name of the function's module, or ""
 * @function: the function's name
 */
struct swguard_reentry_log {
	struct swguard_reentry_row *rows;
	u32 key;
	unsigned int nr_hooks;
	bool is_patch;
	struct list_head node;
	char module[MODULE_NAME_LEN];
	char function[];
};

/* Any level of any CPU may count a hit. That returns true for the first, which saves the stack. */
bool swguard_reentry_row_count(struct swguard_reentry_row *row, unsigned int depth);
void swguard_reentry_row_save_stack(struct swguard_reentry_row *row, unsigned long ip,
				    unsigned long caller);

bool swguard_reentry_log_has_hits(const struct swguard_reentry_log *log);

/* @logs is a probe's list. The callers of these hold swguard_registry_mutex. */
struct swguard_reentry_log *swguard_reentry_log_get(struct list_head *logs, const char *module,
						    const char *function, bool is_patch);
void swguard_reentry_log_put(struct swguard_reentry_log *log);
void swguard_reentry_logs_forget(struct list_head *logs, struct module *mod, bool only_init);

/* No hook or reader can reach the list any more. */
void swguard_reentry_logs_free(struct list_head *logs);

#endif /* _SWGUARD_CORE_REENTRY_LOG_H */
