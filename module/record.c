// SPDX-License-Identifier: GPL-2.0
/*
 * Each level's buffer, and the record that is built in it.
 *
 * The holder's scratch comes first and the record after it. Room for both at
 * their largest would take more than 12 KiB a CPU, so the very longest records
 * borrow the end of the scratch, and give it back before the holder looks.
 */

#include <linux/export.h>
#include <linux/string.h>

#include "record.h"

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

void * __hit_path swguard_scratch(int rctx)
{
	if (WARN_ON_ONCE(rctx < 0 || rctx >= SWGUARD_NR_LEVELS))
		return NULL;
	return swguard_record_buffer(rctx);
}
EXPORT_SYMBOL_GPL(swguard_scratch);

/* Builds at the first call for a hit. Interrupts can stay on: they use other buffers. */
struct swguard_record * __hit_path swguard_record_build(struct swguard_hit *hit)
{
	const struct swguard_kind *kind = hit->probe->kind;
	struct swguard_record *record = hit->record;
	size_t payload = kind->payload_size;
	u8 *start;
	u32 flags = 0;

	if (record)
		return record;

	start = swguard_record_buffer(hit->level) + SWGUARD_SCRATCH_SIZE;
	if (swguard_probe_is_created(hit->probe) && hit->context) {
		payload = hit->value;
		if (payload > SWGUARD_DATA_MAX) {
			payload = SWGUARD_DATA_MAX;
			flags = SWGUARD_RECORD_CUT;
		}
		if (payload > SWGUARD_DATA_MAX - SWGUARD_BORROW_MAX) {
			hit->borrowed = SWGUARD_BORROW_MAX;
			start -= hit->borrowed;
			memcpy(hit->collateral, start, hit->borrowed);
		}
		/* Before the header, which may land on this very data. */
		memmove(start + offsetof(struct swguard_record, data), hit->context, payload);
	}
	memset(start + offsetof(struct swguard_record, data) + payload, 0, sizeof(u64));

	record = (struct swguard_record *)start;
	memset(record->reserved, 0, sizeof(record->reserved));
	record->version = SWGUARD_RECORD_VERSION;
	record->kind = kind->record_kind;
	record->level = hit->level;
	record->flags = flags;
	record->probe = hit->probe->id;
	record->size = payload;
	record->addr = hit->ip;
	if (kind->fill)
		kind->fill(record, hit);
	hit->record = record;
	return record;
}

void __hit_path swguard_record_repay(struct swguard_hit *hit)
{
	memcpy((u8 *)hit->record, hit->collateral, hit->borrowed);
}

/* Allocated, because the static per-CPU data of all modules shares 8 KiB. */
int swguard_record_init(void)
{
	WRITE_ONCE(swguard_buffers, swguard_alloc_percpu(sizeof(struct swguard_buffers)));
	return swguard_buffers ? 0 : -ENOMEM;
}

void swguard_record_uninit(void)
{
	/* Built in, the guard outlives a failed initcall, and its holders need their scratch. */
	if (!IS_BUILTIN(CONFIG_SWGUARD))
		free_percpu(swguard_buffers);
}
