/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of one swguard:NAME_hit. After the kernel's struct trace_entry come the probe's
 * fields, each aligned to its size, then a struct swguard_entry_trailer, and then the strings.
 */
#ifndef _SWGUARD_FIELDS_ENTRY_H
#define _SWGUARD_FIELDS_ENTRY_H

#include "core/hit.h"
#include "fields/fields.h"

/* The names of the trailer's members. "level" and "addr" get the __ only if a field has those. */
#define SWGUARD_ENTRY_FAULTS	"__faults"
#define SWGUARD_ENTRY_LEVEL	"__level"
#define SWGUARD_ENTRY_ADDR	"__addr"

/* What is shown in place of a value whose fetch failed. */
#define SWGUARD_ENTRY_FAULT	"(fault)"

/**
 * struct swguard_entry_trailer - what every probe's trace event has besides its fields
 * @faults: bit n is set if the fetch of field n failed
 * @level: the level of the hit
 * @addr: where the hit was, as in struct swguard_record
 */
struct swguard_entry_trailer {
	u16 faults;
	u8 level;
	unsigned long addr;
} __aligned(sizeof(u64));

bool swguard_entry_reserves_name(const char *name);
void swguard_entry_lay_out(struct swguard_fields *fields);

/* The caller of these holds the guard, and has fetched all of the hit's fields. */
size_t swguard_entry_end_of_strings(const struct swguard_hit *hit);
void swguard_entry_write(void *entry, size_t size, const struct swguard_hit *hit);
size_t swguard_entry_pack(u8 *data, const struct swguard_hit *hit);

/* The size is a multiple of 8, so that the ring buffer adds no padding that we have not written. */
static __always_inline size_t swguard_entry_size(const struct swguard_hit *hit)
{
	const struct swguard_fields *fields = hit->probe->fields;

	if (fields->nr_strings)
		return ALIGN(swguard_entry_end_of_strings(hit), sizeof(u64));
	return fields->trailer + sizeof(struct swguard_entry_trailer);
}

#endif /* _SWGUARD_FIELDS_ENTRY_H */
