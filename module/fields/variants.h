/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_VARIANTS_H
#define _SWGUARD_FIELDS_VARIANTS_H

#include "fields/fields.h"

/**
 * struct swguard_variants - the fields of each callee of a probe, while they are being collected
 * @table: the callees, in order. Here an offset is an index into @distinct.
 * @distinct: fields that differ from each other
 * @count: how much of @table is used
 * @nr_distinct: how much of @distinct is used
 * @may_fault: a fetch can fail in some of the fields
 */
struct swguard_variants {
	struct swguard_variant *table;
	struct swguard_fields **distinct;
	unsigned int count, nr_distinct;
	bool may_fault;
};

/* The second may also be given all zeroes. */
int swguard_variants_init(struct swguard_variants *variants, unsigned int nr_callees);
void swguard_variants_uninit(struct swguard_variants *variants);

/* These take over the fields that they are given. What they return is freed by kvfree(). */
void swguard_variants_add(struct swguard_variants *variants, unsigned long first,
			  unsigned long last, struct swguard_fields *fields);
struct swguard_fields *swguard_variants_take_only(struct swguard_variants *variants);
struct swguard_fields *swguard_variants_join(struct swguard_variants *variants,
					     struct swguard_fields *others);

/* Set these members in fields that no probe has yet, and in all their variants. */
void swguard_variants_set_flags(struct swguard_fields *fields, bool may_fault, u8 uses);

#endif /* _SWGUARD_FIELDS_VARIANTS_H */
