// SPDX-License-Identifier: GPL-2.0
/*
 * Building the record of a hit, in the buffer of the slot that the hit holds. Interrupts stay on
 * meanwhile: an interrupt that makes a record of its own uses another level's buffer.
 */

#include <linux/string.h>

#include "core/context.h"
#include "core/record.h"

/* swguard_record_begin() casts the buffer to a record. */
static_assert(offsetof(struct swguard_buffers, record) % __alignof__(struct swguard_record) == 0);

/* Fill in the header of a record that will have this many bytes of payload. */
static __always_inline struct swguard_record *swguard_record_begin(struct swguard_hit *hit,
								   size_t payload)
{
	u8 *buffer = swguard_context_buffers(hit->level)->record;
	struct swguard_record *record = (struct swguard_record *)buffer;
	const struct swguard_probe *probe = hit->probe;
	u8 kind = probe->kind->record_kind;

	/* swguard_record_size() rounds up, and no byte of an earlier record may reach the user. */
	memset(buffer + offsetof(struct swguard_record, data) + payload, 0, sizeof(u64));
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

/* The payload of a created probe is a copy of the caller's data, and so varies in size. */
static noinline void __hit_path swguard_record_build_data(struct swguard_hit *hit)
{
	size_t size = hit->context ? hit->value : 0;
	size_t payload = min_t(size_t, size, SWGUARD_DATA_MAX);
	struct swguard_record *record = swguard_record_begin(hit, payload);

	if (payload < size)
		record->flags = SWGUARD_RECORD_CUT;
	if (payload)
		memcpy(record->data, hit->context, payload);
}

void __hit_path swguard_record_build(struct swguard_hit *hit)
{
	const struct swguard_kind *kind = hit->probe->kind;

	if (kind->fill)
		kind->fill(swguard_record_begin(hit, kind->payload_size), hit);
	else if (swguard_probe_is_created(hit->probe))
		swguard_record_build_data(hit);
	else
		swguard_record_begin(hit, 0);
}
