/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of one swguard:NAME_hit. After the kernel's struct trace_entry come the probe's fields,
 * each aligned to its size, then a struct swguard_entry_trailer, and then the strings. With more
 * than 16 fields, the mask of faults is a u64 just before the trailer.
 */
#ifndef _SWGUARD_FIELDS_ENTRY_H
#define _SWGUARD_FIELDS_ENTRY_H

#include <linux/trace_events.h>

#include "fields/fetch.h"

/* The most that fits both a page of ftrace's ring buffer, with its headers, and perf's buffer. */
#define SWGUARD_ENTRY_MAX	(min(PERF_MAX_TRACE_SIZE, 4096) - 64)

/* The names of the trailer's members. "level" and "addr" get the __ only if a field has those. */
#define SWGUARD_ENTRY_FAULTS	"__faults"
#define SWGUARD_ENTRY_LEVEL	"__level"
#define SWGUARD_ENTRY_ADDR	"__addr"

/* What is shown in place of a value whose fetch failed. */
#define SWGUARD_ENTRY_FAULT	"(fault)"

/* What every probe's trace event has besides its fields. */
struct swguard_entry_trailer {
	u16 faults;		/* bit n is set if the fetch of field n failed */
	u8 level;		/* the level of the hit */
	unsigned long addr;	/* where the hit was, as in struct swguard_record */
} __aligned(sizeof(u64));

static_assert(offsetof(struct swguard_entry_trailer, faults) == 0);
static_assert(sizeof(struct swguard_entry_trailer) ==
	      offsetofend(struct swguard_entry_trailer, addr));

static __always_inline size_t swguard_entry_faults_size(const struct swguard_fields *fields)
{
	return fields->nr_fields > BITS_PER_TYPE(u16) ? sizeof(u64) : sizeof(u16);
}

static __always_inline size_t swguard_entry_faults_place(const struct swguard_fields *fields)
{
	return fields->trailer - (swguard_entry_faults_size(fields) & sizeof(u64));
}

bool swguard_entry_reserves_name(const char *name);
void swguard_entry_lay_out(struct swguard_fields *fields);

static __always_inline size_t swguard_entry_fixed_size(const struct swguard_fields *fields)
{
	return fields->trailer + sizeof(struct swguard_entry_trailer);
}

/*
 * An entry is written by a begin, a put for each field in order, and an end. A put writes 8 bytes
 * whatever the field's size. That clears any hole after the field, and what follows overwrites the
 * rest. So the only hole that is left for the begin is one after the struct trace_entry.
 */
static __always_inline void swguard_entry_begin(void *entry)
{
	memset(entry + sizeof(struct trace_entry), 0, -sizeof(struct trace_entry) % sizeof(u64));
}

static __always_inline void swguard_entry_put(void *entry, const struct swguard_fetch *fetch,
					      u64 number)
{
	number &= fetch->mask;
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		number <<= 64 - 8 * fetch->column.size;
	__builtin_memcpy(entry + fetch->place, &number, sizeof(number));
}

static __always_inline struct swguard_entry_trailer *
swguard_entry_end(void *entry, size_t fixed_size, const struct swguard_hit *hit)
{
	struct swguard_entry_trailer *trailer = entry + fixed_size - sizeof(*trailer);

	memset(trailer, 0, offsetof(struct swguard_entry_trailer, addr));
	trailer->level = hit->level;
	trailer->addr = hit->ip;
	return trailer;
}

/* The caller of each function below holds the guard, and has fetched the hit's fields. */
void swguard_entry_write_values(void *entry, size_t size, const struct swguard_hit *hit);
size_t swguard_entry_write_marked(void *entry, const struct swguard_hit *hit);
size_t swguard_entry_pack(u8 *data, const struct swguard_hit *hit);

/*
 * Write an entry of swguard_entry_size() bytes, except its struct trace_entry. If the fields are
 * all direct, they need not have been fetched.
 */
static __always_inline void swguard_entry_write(void *entry, size_t size,
						const struct swguard_hit *hit)
{
	const struct swguard_fetch *fetch = hit->fields->fetches;
	const void *context = hit->context;

	if (!hit->fields->all_direct) {
		swguard_entry_write_values(entry, size, hit);
		return;
	}
	swguard_entry_begin(entry);
	do {
		swguard_entry_put(entry, fetch, swguard_fetch_from_context(context, fetch->index));
	} while (!fetch++->last);
	swguard_entry_end(entry, size, hit);
}

/* Whether the entry's strings are one copy of the scratch buffer, as they are for most hits. */
static __always_inline bool swguard_entry_copies_strings(const struct swguard_hit *hit)
{
	return likely(!hit->values->needs_marks && !hit->values->faults &&
		      swguard_entry_fixed_size(hit->fields) + hit->values->scratch_used <=
		      SWGUARD_ENTRY_MAX);
}

/* The size is a multiple of 8, so that the ring buffer adds no padding that we have not written. */
static __always_inline size_t swguard_entry_size(const struct swguard_hit *hit)
{
	size_t fixed = swguard_entry_fixed_size(hit->fields);

	if (!hit->fields->nr_strings)
		return fixed;
	if (swguard_entry_copies_strings(hit))
		return ALIGN(fixed + hit->values->scratch_used, sizeof(u64));
	return ALIGN(swguard_entry_write_marked(NULL, hit), sizeof(u64));
}

#endif /* _SWGUARD_FIELDS_ENTRY_H */
