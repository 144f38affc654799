// SPDX-License-Identifier: GPL-2.0
/* Joining the fields of many callees into one allocation, in which a hit finds those of its own. */

#include <linux/mm.h>
#include <linux/slab.h>

#include "core/hit.h"
#include "fields/variants.h"

int swguard_variants_init(struct swguard_variants *variants, unsigned int nr_callees)
{
	*variants = (struct swguard_variants){
		kvcalloc(nr_callees, sizeof(*variants->table), GFP_KERNEL),
		kvcalloc(nr_callees, sizeof(*variants->distinct), GFP_KERNEL)
	};
	return variants->table && variants->distinct ? 0 : -ENOMEM;
}

void swguard_variants_uninit(struct swguard_variants *variants)
{
	while (variants->nr_distinct)
		kvfree(variants->distinct[--variants->nr_distinct]);
	kvfree(variants->distinct);
	kvfree(variants->table);
}

void swguard_variants_add(struct swguard_variants *variants, unsigned long first,
			  unsigned long last, struct swguard_fields *fields)
{
	unsigned int i = 0;

	variants->may_fault |= fields->may_fault;
	swguard_variants_set_flags(fields, false, 0);
	while (i < variants->nr_distinct && !swguard_fields_equal(variants->distinct[i], fields))
		i++;
	if (i < variants->nr_distinct)
		kvfree(fields);
	else
		variants->distinct[variants->nr_distinct++] = fields;
	variants->table[variants->count++] = (struct swguard_variant){ first, last, i };
}

struct swguard_fields *swguard_variants_take_only(struct swguard_variants *variants)
{
	variants->nr_distinct = 0;
	variants->distinct[0]->may_fault = variants->may_fault;
	return variants->distinct[0];
}

static bool swguard_variants_test_alike(const struct swguard_comparison *a,
					const struct swguard_comparison *b)
{
	if (a->mask != b->mask || a->span != b->span ||
	    memcmp(&a->base, &b->base,
		   offsetof(typeof(*a), fetches) - offsetof(typeof(*a), base)) ||
	    memcmp(a->exits, b->exits, sizeof(a->exits)) ||
	    memcmp(a->steps, b->steps, sizeof(a->steps)))
		return false;
	if (a->test < SWGUARD_IS_TEXT)
		return a->operand == b->operand;
	return !strcmp((void *)a + a->operand, (void *)b + b->operand);
}

/* The shortcuts do not look for a variant, so they may make only the tests that all have alike. */
static void swguard_variants_limit_shortcuts(struct swguard_fields *joined,
					     const struct swguard_fields *variant)
{
	struct swguard_comparison *filter = swguard_fields_filter(joined);
	unsigned int i;

	for (i = 0; i < joined->nr_comparisons; i++) {
		if (swguard_variants_test_alike(filter + i, swguard_fields_filter(variant) + i))
			continue;
		filter[i].peek_base = SWGUARD_BASE_NONE;
		filter[i].base = SWGUARD_BASE_NONE;
	}
}

/* @others are the fields for any callee that has not been added. Returns NULL without memory. */
struct swguard_fields *swguard_variants_join(struct swguard_variants *variants,
					     struct swguard_fields *others)
{
	size_t start = others->size + variants->count * sizeof(*variants->table), size = start;
	struct swguard_fields *joined;
	unsigned int i, n;

	for (i = 0; i < variants->nr_distinct; i++)
		size += variants->distinct[i]->size;
	joined = kvmalloc(size, GFP_KERNEL);
	if (joined)
		memcpy(joined, others, others->size);
	kvfree(others);
	if (!joined)
		return NULL;

	joined->nr_variants = variants->count;
	joined->may_fault |= variants->may_fault;
	joined->all_direct = false;
	memcpy(swguard_fields_variants(joined), variants->table, start - joined->size);
	for (i = 0; i < variants->nr_distinct; start += variants->distinct[i++]->size) {
		variants->distinct[i]->all_direct = false;
		memcpy((void *)joined + start, variants->distinct[i], variants->distinct[i]->size);
		swguard_variants_limit_shortcuts(joined, variants->distinct[i]);
		for (n = 0; n < variants->count; n++)
			if (variants->table[n].offset == i)
				swguard_fields_variants(joined)[n].offset = start;
	}
	return joined;
}

void swguard_variants_set_flags(struct swguard_fields *fields, bool may_fault, u8 uses)
{
	unsigned int i;

	fields->may_fault = may_fault;
	fields->uses = uses;
	for (i = 0; i < fields->nr_variants; i++) {
		struct swguard_fields *variant =
			(void *)fields + swguard_fields_variants(fields)[i].offset;

		variant->may_fault = may_fault;
	}
}
