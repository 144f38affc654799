// SPDX-License-Identifier: GPL-2.0
/*
 * Each level's buffer, and the record that is built in it.
 *
 * The holder's scratch comes first and the record after it. Room for both at
 * their largest would take more than 12 KiB a CPU, so the very longest records
 * borrow the end of the scratch, and give it back before the holder looks.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/export.h>
#include <linux/string.h>

#include "core/record.h"

#define RECORD_MAX	(sizeof(struct swguard_record) + sizeof(u64))
#define BUFFER_SIZE	(SWGUARD_SCRATCH_SIZE + RECORD_MAX - SWGUARD_BORROW_MAX)

struct swguard_buffers {
	u8 level[SWGUARD_NR_LEVELS][BUFFER_SIZE];
};

struct swguard_buffers __percpu *swguard_buffers __read_mostly;

static __always_inline u8 *swguard_record_buffer(int level)
{
	return raw_cpu_ptr(swguard_buffers)->level[level];
}

__hit_path void *swguard_scratch(int rctx)
{
	if (WARN_ON_ONCE(rctx < 0 || rctx >= SWGUARD_NR_LEVELS))
		return NULL;
	return swguard_record_buffer(rctx);
}
EXPORT_SYMBOL_GPL(swguard_scratch);

static __always_inline struct swguard_record *swguard_record_begin(struct swguard_hit *hit,
								   u8 *start, size_t payload)
{
	struct swguard_record *record = (struct swguard_record *)start;
	const struct swguard_probe *probe = hit->probe;
	u8 kind = probe->kind->record_kind;

	memset(start + offsetof(struct swguard_record, data) + payload, 0, sizeof(u64));
	memset(record->reserved, 0, sizeof(record->reserved));
	record->version = SWGUARD_RECORD_VERSION;
	record->kind = kind;
	record->level = hit->level;
	record->flags = 0;
	record->probe = probe->id;
	record->size = payload;
	record->addr = hit->ip;
	hit->record = record;
	return record;
}

static noinline void __hit_path swguard_record_build_data(struct swguard_hit *hit, u8 *start)
{
	size_t size = hit->context ? hit->value : 0,
	       payload = min_t(size_t, size, SWGUARD_DATA_MAX);

	if (payload > SWGUARD_DATA_MAX - SWGUARD_BORROW_MAX) {
		hit->borrowed = true;
		start -= SWGUARD_BORROW_MAX;
		memcpy(hit->collateral, start, SWGUARD_BORROW_MAX);
	}
	/* Before the header, which may land on this very data. */
	if (payload)
		memmove(start + offsetof(struct swguard_record, data), hit->context, payload);
	swguard_record_begin(hit, start, payload)->flags = payload < size ? SWGUARD_RECORD_CUT : 0;
}

/* Interrupts can stay on: they use other buffers. */
void __hit_path swguard_record_build(struct swguard_hit *hit)
{
	u8 *start = swguard_record_buffer(hit->level) + SWGUARD_SCRATCH_SIZE;
	const struct swguard_kind *kind = hit->probe->kind;

	if (kind->fill)
		kind->fill(swguard_record_begin(hit, start, kind->payload_size), hit);
	else if (swguard_probe_is_created(hit->probe))
		swguard_record_build_data(hit, start);
	else
		swguard_record_begin(hit, start, 0);
}

void __hit_path swguard_record_repay(struct swguard_hit *hit)
{
	memcpy((u8 *)hit->record, hit->collateral, SWGUARD_BORROW_MAX);
}

/* Allocated, because the static per-CPU data of all modules shares 8 KiB. */
int swguard_record_init(void)
{
	WRITE_ONCE(swguard_buffers, swguard_alloc_percpu(sizeof(struct swguard_buffers)));
	if (swguard_buffers)
		return 0;
	pr_err("no memory for the scratch buffers\n");
	return -ENOMEM;
}

void swguard_record_uninit(void)
{
	/* Built in, the guard outlives a failed initcall, and its holders need their scratch. */
	if (!IS_BUILTIN(CONFIG_SWGUARD))
		free_percpu(swguard_buffers);
}
