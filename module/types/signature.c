// SPDX-License-Identifier: GPL-2.0
/* Finding a callee's declaration, deciding whether it can be trusted, and placing its arguments. */

#include <linux/err.h>
#include <linux/kallsyms.h>
#include <linux/module.h>

#include "arch/abi.h"
#include "core/cause.h"
#include "core/suite_exports.h"
#include "types/catalog.h"
#include "types/signature.h"
#include "types/spelled.h"

static const struct btf_param *swguard_signature_params(const struct swguard_signature *signature)
{
	return (const void *)(signature->proto + 1);
}

/* @signature has its BTF and its hidden parameters. */
void swguard_signature_set_proto(struct swguard_signature *signature, u32 id)
{
	const struct btf_type *proto = swguard_btf_type(signature->btf, id);
	unsigned int count;

	signature->doubt = SWGUARD_NOT_DESCRIBED;
	if (!proto || swguard_btf_kind(proto) != BTF_KIND_FUNC_PROTO)
		return;
	signature->proto = proto;
	count = swguard_btf_vlen(proto);
	signature->is_variadic = count && !swguard_signature_params(signature)[count - 1].type;
	count -= signature->is_variadic;
	if (count < signature->hidden)
		return;
	signature->count = count - signature->hidden;
	signature->doubt = SWGUARD_NO_DOUBT;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_signature_set_proto);

/*
 * pahole describes only one of the functions that share a name, whether or not they share a type.
 * So a declaration is trusted only if BTF has it once for each function.
 */
static void swguard_signature_look_up(struct swguard_signature *signature, const char *name,
				      unsigned int copies)
{
	u32 id = 0, proto = 0, found = 0;
	bool agree = true;

	while ((id = swguard_btf_find(signature->btf, swguard_name_of(name), BIT(BTF_KIND_FUNC),
				      id))) {
		agree &= !found++ || proto == swguard_btf_type(signature->btf, id)->type;
		proto = swguard_btf_type(signature->btf, id)->type;
	}
	if (found && (!agree || found < copies))
		signature->doubt = SWGUARD_SHARES_NAME;
	else
		swguard_signature_set_proto(signature, proto);
}

static int swguard_signature_begin(struct swguard_signature *signature, struct module *mod)
{
	const struct swguard_btf *btf = swguard_catalog_get(mod);

	memset(signature, 0, sizeof(*signature));
	signature->mod = mod;
	signature->btf_error = PTR_ERR_OR_ZERO(btf);
	signature->doubt = IS_ERR(btf) ? SWGUARD_NO_BTF : SWGUARD_NOT_DESCRIBED;
	signature->btf = IS_ERR(btf) ? NULL : btf;
	return swguard_catalog_is_passing(signature->btf_error) ? signature->btf_error : 0;
}

int swguard_signature_of_function(struct swguard_signature *signature,
				  const struct swguard_callee *callee)
{
	int err = swguard_signature_begin(signature, callee->mod);

	if (!signature->btf)
		return err;
	if (strchr(callee->name, '.'))
		signature->doubt = SWGUARD_IS_CLONE;
	else
		swguard_signature_look_up(signature, callee->name, callee->copies);
	if (signature->doubt == SWGUARD_NOT_DESCRIBED)
		swguard_signature_look_up(signature, callee->other_name, callee->copies);
	return 0;
}

/* Each of these functions takes the callback's data, and then the arguments of TP_PROTO(). */
int swguard_signature_of_tracepoint(struct swguard_signature *signature,
				    const struct swguard_callee *callee)
{
	static const char * const prefixes[] = { "__traceiter_", "__probestub_" };
	int err = swguard_signature_begin(signature, callee->mod);
	char name[KSYM_NAME_LEN];
	size_t i;

	signature->hidden = 1;
	for (i = 0; i < ARRAY_SIZE(prefixes) && signature->doubt == SWGUARD_NOT_DESCRIBED; i++) {
		scnprintf(name, sizeof(name), "%s%s", prefixes[i], callee->name);
		swguard_signature_look_up(signature, name, 1);
	}
	return err;
}

int swguard_signature_of_call(struct swguard_signature *signature,
			      const struct swguard_callee *callee)
{
	memset(signature, 0, sizeof(*signature));
	signature->doubt = callee->arguments.are_known ? SWGUARD_NO_DOUBT : SWGUARD_NOT_DESCRIBED;
	signature->call = callee->arguments;
	signature->count = callee->arguments.count;
	return 0;
}

const char *swguard_signature_explain(const struct swguard_signature *signature, const char *name)
{
	switch (signature->doubt) {
	case SWGUARD_NO_BTF:
		return swguard_catalog_explain(signature->mod, signature->btf_error);
	case SWGUARD_IS_CLONE:
		return swguard_cause("%.80s is a clone, %s: use $argN", name,
				     "to which the compiler may pass other arguments than are declared");
	case SWGUARD_SHARES_NAME:
		return swguard_cause("several functions of %s have the name %.64s, %s: use $argN",
				     signature->mod ? module_name(signature->mod) : "vmlinux",
				     name, "and BTF does not tell their types apart");
	default:
		return swguard_cause("the kernel does not describe the arguments of %.80s: %s",
				     name, "use $argN");
	}
}

const char *swguard_signature_explain_count(const struct swguard_signature *signature,
					    const char *name)
{
	return swguard_cause("%.80s has %u argument%s", name, signature->count,
			     signature->count == 1 ? "" : "s");
}

const char *swguard_signature_name(const struct swguard_signature *signature, unsigned int n)
{
	if (!signature->proto)
		return signature->call.names[n];
	n += signature->hidden;
	return swguard_btf_string(signature->btf, swguard_signature_params(signature)[n].name_off);
}

static struct swguard_abi_value swguard_signature_abi_value(const struct swguard_ctype *type)
{
	bool is_struct = type->sort == SWGUARD_CTYPE_STRUCT;

	return (struct swguard_abi_value){
		type->size, !is_struct, is_struct && swguard_ctype_is_misaligned(type)
	};
}

int swguard_signature_argument(const struct swguard_signature *signature, unsigned int n,
			       struct swguard_argument *argument)
{
	const struct btf_param *params =
		signature->proto ? swguard_signature_params(signature) : NULL;
	struct swguard_ctype *type = &argument->type;
	struct swguard_abi_value value;
	struct swguard_abi abi;
	unsigned int i;
	int err = 0;

	*argument = (struct swguard_argument){ .word = n };
	if (!params) {
		if (n < signature->count)
			err = swguard_ctype_spelled(swguard_name_of(signature->call.types[n]),
						    type);
		return swguard_catalog_is_passing(err) ? err : 0;
	}

	*type = swguard_ctype_of(signature->btf, signature->proto->type);
	abi = swguard_abi_begin(swguard_signature_abi_value(type));
	for (i = 0; i <= signature->hidden + n; i++) {
		*type = (struct swguard_ctype){ .size = sizeof(long) };
		if (i < signature->hidden + signature->count) {
			*type = swguard_ctype_of(signature->btf, params[i].type);
			abi.is_lost |= type->sort == SWGUARD_CTYPE_UNKNOWN ||
				       type->sort == SWGUARD_CTYPE_OPAQUE;
		}
		value = swguard_signature_abi_value(type);
		argument->word = swguard_abi_place(&abi, value);
		argument->by_reference = swguard_abi_is_by_reference(value);
	}
	if (argument->word >= 0)
		argument->word -= signature->hidden;
	return 0;
}

/* A result in memory has its address in the result's register on x86-64, and nowhere on arm64. */
void swguard_signature_result(const struct swguard_signature *signature,
			      struct swguard_argument *result)
{
	result->type = swguard_ctype_of(signature->btf, signature->proto->type);
	result->by_reference = swguard_abi_is_in_memory(swguard_signature_abi_value(&result->type));
	result->word = result->by_reference && !IS_ENABLED(CONFIG_X86_64) ? -1 : 0;
}
