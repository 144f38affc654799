/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments and the result of a function, a tracepoint or a system call. */
#ifndef _SWGUARD_TYPES_SIGNATURE_H
#define _SWGUARD_TYPES_SIGNATURE_H

#include "core/callee.h"
#include "types/ctype.h"

/* Why a signature is not known. */
enum swguard_doubt {
	SWGUARD_NO_DOUBT,
	SWGUARD_NO_BTF,		/* the kernel or the module has none that can be read */
	SWGUARD_NOT_DESCRIBED,
	SWGUARD_IS_CLONE,
	SWGUARD_SHARES_NAME,
};

/**
 * struct swguard_signature - what is declared of a callee
 * @doubt: unless this is SWGUARD_NO_DOUBT, nothing is known of the arguments and the result
 * @btf_error: for SWGUARD_NO_BTF, the error of swguard_catalog_get()
 * @mod: the callee's module, or NULL
 * @btf: the BTF of that module or of vmlinux, if it has been read; or NULL
 * @proto: the callee's BTF_KIND_FUNC_PROTO
 * @hidden: how many parameters of @proto come before the arguments
 * @call: in place of @proto, the arguments of a system call
 * @count: how many arguments are declared
 * @is_variadic: there can be more
 */
struct swguard_signature {
	enum swguard_doubt doubt;
	int btf_error;
	struct module *mod;
	const struct swguard_btf *btf;
	const struct btf_type *proto;
	unsigned int hidden;
	struct swguard_call_arguments call;
	unsigned int count;
	bool is_variadic;
};

/**
 * struct swguard_argument - one argument, or the result
 * @type: its type
 * @word: its first word, as in arch/abi.h but without the hidden ones; or -1 if that is not known
 * @by_reference: that word has its address
 */
struct swguard_argument {
	struct swguard_ctype type;
	int word;
	bool by_reference;
};

/* Each returns 0, or an error for which swguard_catalog_is_passing(). */
int swguard_signature_of_function(struct swguard_signature *signature,
				  const struct swguard_callee *callee);
int swguard_signature_of_tracepoint(struct swguard_signature *signature,
				    const struct swguard_callee *callee);
int swguard_signature_of_call(struct swguard_signature *signature,
			      const struct swguard_callee *callee);

void swguard_signature_set_proto(struct swguard_signature *signature, u32 id);

/* For a signature that is in doubt. @name is the callee's. */
const char *swguard_signature_explain(const struct swguard_signature *signature, const char *name);

/* For a signature without doubt. Only _argument() takes an @n, from 0, that is not declared. */
const char *swguard_signature_explain_count(const struct swguard_signature *signature,
					    const char *name);
const char *swguard_signature_name(const struct swguard_signature *signature, unsigned int n);
int swguard_signature_argument(const struct swguard_signature *signature, unsigned int n,
			       struct swguard_argument *argument);
void swguard_signature_result(const struct swguard_signature *signature,
			      struct swguard_argument *result);

#endif /* _SWGUARD_TYPES_SIGNATURE_H */
