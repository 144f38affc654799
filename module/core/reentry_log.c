// SPDX-License-Identifier: GPL-2.0

#include <linux/slab.h>
#include <linux/stacktrace.h>

#include "arch/text.h"
#include "compat/base.h"
#include "core/hit.h"
#include "core/reentry_log.h"
#include "core/saved_stack.h"

/* At most this many frames of ours, of kprobes and of ftrace lie above the probed function's. */
#define OWN_FRAMES_MAX	16

/* Where the frames go on after the function's and its caller's. Either of those may be missing. */
static __always_inline unsigned int swguard_reentry_log_skip(const unsigned long *frames,
							     unsigned int count,
							     const unsigned long *first)
{
	unsigned int i;

	for (i = 0; i + 1 < count && i <= OWN_FRAMES_MAX; i++) {
		if (swguard_is_entry_frame(frames[i], first[0]))
			return i + 1 + (frames[i + 1] == first[1]);
		if (frames[i] == first[1])
			return i + 1;
	}
	return 0;
}

/* At a function's entry, an unwinder that follows frame pointers leaves the caller out. */
void __hit_path swguard_reentry_row_save_stack(struct swguard_reentry_row *row, unsigned long ip,
					       unsigned long caller)
{
	unsigned long frames[OWN_FRAMES_MAX + SWGUARD_REENTRY_STACK_DEPTH] __uninitialized;
	unsigned int count = 0, from, to = 2;

	row->stack[0] = ip;
	row->stack[1] = caller;
#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(frames, ARRAY_SIZE(frames), 0);
#endif
	from = swguard_reentry_log_skip(frames, count, row->stack);
	while (from < count && to < ARRAY_SIZE(row->stack))
		row->stack[to++] = frames[from++];
	/* Pairs with the acquire in swguard_reentries_show_row(). */
	smp_store_release(&row->nr_frames, to);
}

bool __hit_path swguard_reentry_row_count(struct swguard_reentry_row *row, unsigned int depth)
{
	unsigned int deepest;

	do {
		deepest = READ_ONCE(row->depth);
	} while (deepest < depth && cmpxchg(&row->depth, deepest, depth) != deepest);
	return atomic64_inc_return(&row->count) == 1;
}

bool swguard_reentry_log_has_hits(const struct swguard_reentry_log *log)
{
	int i;

	for (i = 0; i < SWGUARD_REENTRY_ROWS; i++)
		if (atomic64_read(&log->rows[i].count))
			return true;
	return false;
}

static void swguard_reentry_log_free(struct swguard_reentry_log *log)
{
	list_del(&log->node);
	kfree(log->rows);
	kfree(log);
}

/*
 * Two functions of one name have a log each, unless one is a live patch of the other. A module that
 * is loaded again goes on with its logs. Returns NULL if memory is short.
 */
struct swguard_reentry_log *swguard_reentry_log_get(struct list_head *logs, const char *module,
						    const char *function, bool is_patch)
{
	size_t size = strlen(function) + 1;
	struct swguard_reentry_log *log;
	static u32 last_key;

	list_for_each_entry(log, logs, node) {
		if (!*module)
			break;
		if (strcmp(log->function, function))
			continue;
		if (is_patch || log->is_patch || (!log->nr_hooks && !strcmp(log->module, module))) {
			log->nr_hooks++;
			return log;
		}
	}
	log = kzalloc(struct_size(log, function, size), GFP_KERNEL);
	if (!log)
		return NULL;
	log->rows = kcalloc(SWGUARD_REENTRY_ROWS, sizeof(*log->rows), GFP_KERNEL);
	if (!log->rows) {
		kfree(log);
		return NULL;
	}
	log->key = ++last_key;
	log->nr_hooks = 1;
	log->is_patch = is_patch;
	strscpy(log->module, module, sizeof(log->module));
	memcpy(log->function, function, size);
	list_add_tail(&log->node, logs);
	return log;
}

/* The hook has been detached. A log that has hits stays as long as its probe. */
void swguard_reentry_log_put(struct swguard_reentry_log *log)
{
	if (!--log->nr_hooks && !swguard_reentry_log_has_hits(log))
		swguard_reentry_log_free(log);
}

void swguard_reentry_logs_forget(struct list_head *logs, struct module *mod, bool only_init)
{
	struct swguard_reentry_log *log;
	struct swguard_reentry_row *row;

	list_for_each_entry(log, logs, node)
		for (row = log->rows; row < log->rows + SWGUARD_REENTRY_ROWS; row++)
			swguard_saved_stack_forget(row->stack, READ_ONCE(row->nr_frames), mod,
						   only_init);
}

void swguard_reentry_logs_free(struct list_head *logs)
{
	while (!list_empty(logs))
		swguard_reentry_log_free(list_first_entry(logs, struct swguard_reentry_log, node));
}
