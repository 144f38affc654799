/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_FIELDS_OPERAND_H
#define _SWGUARD_FIELDS_OPERAND_H

#include "fields/draft.h"

#define SWGUARD_ONLY_TEXT	"$comm is a string, as is \\\"TEXT\", and takes no offset or other type"

enum swguard_where {
	SWGUARD_NOWHERE,	/* it cannot be fetched, or cannot be looked up yet */
	SWGUARD_IN_BASE,	/* it is the value of the fetch's base */
	SWGUARD_IN_ARGUMENTS,	/* it is in the words of the arguments */
	SWGUARD_IN_RESULT,	/* it is in the registers of a function's result */
	SWGUARD_IN_MEMORY,	/* it is at the address of the fetch's last step */
};

/**
 * struct swguard_operand - what the FETCH that has been parsed so far stands for
 * @fetch: its base and its steps
 * @where: where it is
 * @bit: its offset in bits from the first word of @where, or from that address
 * @width: the number of bits of a bit-field, or 0
 * @type: its declared type
 * @start: where it begins in the text
 * @word: its last word, by which a field is named; or none
 * @is_named: it was found by a name, and not by $argN or $retval alone
 * @is_count: it is a number that is no address
 * @is_level: it is $level or $outer
 * @is_safe: it is $comm or \"TEXT", so no read of it can fail
 * @is_undeclared: it is a register that its system call takes no argument from
 * @in_user: every pointer in it comes from user space
 */
struct swguard_operand {
	struct swguard_fetch fetch;
	enum swguard_where where;
	u64 bit;
	unsigned int width;
	struct swguard_ctype type;
	const char *start;
	struct swguard_name word;
	bool is_named, is_count, is_level, is_safe, is_undeclared, in_user;
};

/* The operand cannot be fetched: because of a name, in any case, or because we do not know yet. */
const char *swguard_operand_lack(struct swguard_draft *draft, struct swguard_operand *operand,
				 const char *at, const char *why);
void swguard_operand_absent(struct swguard_draft *draft, struct swguard_operand *operand,
			    const char *why);
void swguard_operand_guess(struct swguard_draft *draft, struct swguard_operand *operand, u8 uses);

/* These make the operand stand for +OFF(it), *it, it.NAME and it[INDEX]. */
const char *swguard_operand_follow(struct swguard_draft *draft, struct swguard_operand *operand,
				   s64 offset, bool in_user);
const char *swguard_operand_dereference(struct swguard_draft *draft,
					struct swguard_operand *operand, const char *at);
const char *swguard_operand_member(struct swguard_draft *draft, struct swguard_operand *operand,
				   struct swguard_name name);
const char *swguard_operand_element(struct swguard_draft *draft, struct swguard_operand *operand,
				    s64 index, const char *at);

/* These complete the fetch: as one that reads a number, and as one that ends at an address. */
const char *swguard_operand_read(struct swguard_draft *draft, struct swguard_operand *operand,
				 unsigned int size);
const char *swguard_operand_locate(struct swguard_draft *draft, struct swguard_operand *operand);

#endif /* _SWGUARD_FIELDS_OPERAND_H */
