// SPDX-License-Identifier: GPL-2.0
/* Parsing the start of a fetch: an argument, a $ word, %REG, @SYM, @ADDR or \IMM. */

#include <linux/kallsyms.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <swguard/record.h>

#include "arch/registers.h"
#include "core/word.h"
#include "fields/base_parse.h"
#include "types/catalog.h"

#define BASES	"an argument's name, $argN, $retval, another $ word such as $pid, %REG, @SYM or \\IMM"

#define UNSIGNED(size)	{ SWGUARD_CTYPE_INTEGER, size }
#define SIGNED(size)	{ SWGUARD_CTYPE_INTEGER, size, .is_signed = true }
#define CODE		{ SWGUARD_CTYPE_POINTER, sizeof(long), .is_code = true }
#define TASK		"struct task_struct"

static const struct swguard_built_in {
	const char *name;
	enum swguard_base base;
	u16 index;
	struct swguard_ctype type;
} built_ins[] = {
	{ "pid", SWGUARD_BASE_TASK_ID, offsetof(struct task_struct, pid), UNSIGNED(8) },
	{ "tgid", SWGUARD_BASE_TASK_ID, offsetof(struct task_struct, tgid), UNSIGNED(8) },
	{ "vpid", SWGUARD_BASE_VIRTUAL_ID, PIDTYPE_PID, UNSIGNED(8) },
	{ "vtgid", SWGUARD_BASE_VIRTUAL_ID, PIDTYPE_TGID, UNSIGNED(8) },
	{ "cpu", SWGUARD_BASE_CPU, 0, UNSIGNED(4) },
	{ "level", SWGUARD_BASE_LEVEL, 0, UNSIGNED(1) },
	{ "depth", SWGUARD_BASE_SAVED, SWGUARD_FACT_DEPTH, UNSIGNED(4) },
	{ "outer", SWGUARD_BASE_SAVED, SWGUARD_FACT_OUTER, UNSIGNED(1) },
	{ "duration", SWGUARD_BASE_DURATION, 0, UNSIGNED(8) },
	{ "nr", SWGUARD_BASE_CALL_NUMBER, 0, SIGNED(8) },
	{ "func", SWGUARD_BASE_FUNCTION, 0, CODE },
	{ "caller", SWGUARD_BASE_CALLER, 0, CODE },
	{ "stack", SWGUARD_BASE_STACK },
	{ "current", SWGUARD_BASE_CURRENT, 0,
	  { SWGUARD_CTYPE_POINTER, sizeof(long), .spelling = { TASK, sizeof(TASK) - 1 } } },
};

int swguard_base_find_argument(const struct swguard_draft *draft, struct swguard_name name,
			       struct swguard_nearest *nearest)
{
	const struct swguard_signature *signature = draft->scope.signature;
	unsigned int n;

	for (n = 0; signature && !signature->doubt && n < signature->count; n++) {
		if (swguard_name_is(name, swguard_signature_name(signature, n)))
			return n;
		swguard_nearest_offer(nearest, swguard_signature_name(signature, n));
	}
	return -1;
}

const char *swguard_base_explain_argument(const struct swguard_draft *draft)
{
	if (draft->scope.signature->doubt)
		return swguard_signature_explain(draft->scope.signature, draft->scope.callee);
	return swguard_cause("%.80s has no such argument", draft->scope.callee);
}

/* The operand is an argument or the result, as @where says. */
static const char *swguard_base_place(struct swguard_draft *draft, struct swguard_operand *operand,
				      enum swguard_where where,
				      const struct swguard_argument *value)
{
	const char *why = NULL;

	if (value->word < 0) {
		swguard_operand_absent(draft, operand, "we cannot tell where this is passed");
		return NULL;
	}
	operand->where = where;
	operand->bit = (u64)value->word * BITS_PER_LONG;
	if (value->by_reference)
		why = swguard_operand_follow(draft, operand, 0, false);
	if (operand->where != SWGUARD_NOWHERE)
		operand->type = value->type;
	return why;
}

static const char *swguard_base_declared(struct swguard_draft *draft,
					 struct swguard_operand *operand, unsigned int n)
{
	struct swguard_argument argument;
	int err = swguard_signature_argument(draft->scope.signature, n, &argument);

	if (err)
		return swguard_draft_fail(draft, err, NULL, swguard_catalog_explain(NULL, err));
	return swguard_base_place(draft, operand, SWGUARD_IN_ARGUMENTS, &argument);
}

static const char *swguard_base_parse_name(struct swguard_draft *draft,
					   struct swguard_operand *operand)
{
	struct swguard_nearest nearest = { operand->word };
	int n;

	draft->head.uses |= SWGUARD_USES_SIGNATURE | SWGUARD_USES_NAMES;
	operand->is_named = true;
	if (!draft->scope.signature) {
		swguard_operand_guess(draft, operand, 0);
		return NULL;
	}
	n = swguard_base_find_argument(draft, operand->word, NULL);
	if (n >= 0)
		return swguard_base_declared(draft, operand, n);
	if (swguard_draft_is_fatal(draft, operand->start))
		swguard_base_find_argument(draft, operand->word, &nearest);
	return swguard_operand_lack(draft, operand, operand->start,
				    swguard_nearest_append(&nearest,
							   swguard_base_explain_argument(draft)));
}

static const char *swguard_base_too_many(const struct swguard_kind *kind, unsigned int most)
{
	return swguard_cause("a %s probe has $arg1 to $arg%u: %s", kind->name, most,
			     kind->why_no_more_args);
}

static const char *swguard_base_parse_number(struct swguard_draft *draft,
					     struct swguard_operand *operand, const char *digits)
{
	const struct swguard_signature *signature = draft->scope.signature;
	const struct swguard_kind *kind = draft->scope.kind;
	unsigned int most = max(kind->nr_args, kind->nr_declared_args);
	size_t len = strspn(digits, "0123456789");
	unsigned int n = UINT_MAX;

	if (digits + len != draft->at || (len < 10 && sscanf(digits, "%9u", &n) != 1) || !n)
		return "expected only a number after $arg: arguments are numbered from $arg1";
	if (!most)
		return "on this architecture, this kind is not given its arguments";
	if (n > most && !draft->outer)
		return swguard_base_too_many(kind, most);
	draft->head.uses |= SWGUARD_USES_SIGNATURE;
	if (!signature) {
		swguard_operand_guess(draft, operand, 0);
		return NULL;
	}
	if (signature->doubt) {
		if (n > kind->nr_args && !draft->outer)
			return swguard_operand_lack(draft, operand, operand->start,
						    swguard_base_too_many(kind, kind->nr_args));
		draft->needs.undeclared_args = max_t(u8, draft->needs.undeclared_args, n);
		operand->where = SWGUARD_IN_ARGUMENTS;
		operand->bit = (n - 1) * BITS_PER_LONG;
		return NULL;
	}
	operand->is_undeclared = n > signature->count && !signature->is_variadic;
	if (!operand->is_undeclared || kind->declarer == SWGUARD_BY_CALL)
		return swguard_base_declared(draft, operand, n - 1);
	swguard_operand_absent(draft, operand,
			       swguard_signature_explain_count(signature, draft->scope.callee));
	return NULL;
}

static const char *swguard_base_parse_result(struct swguard_draft *draft,
					     struct swguard_operand *operand)
{
	const struct swguard_signature *signature = draft->scope.signature;
	struct swguard_argument result = { };

	if (!draft->scope.kind->retval_base)
		return "only a kretprobe or a sysret has $retval";
	if (draft->scope.kind->declarer == SWGUARD_BY_CALL) {
		result.type = (struct swguard_ctype)SIGNED(sizeof(long));
		return swguard_base_place(draft, operand, SWGUARD_IN_RESULT, &result);
	}
	draft->head.uses |= SWGUARD_USES_SIGNATURE;
	if (signature && !signature->doubt)
		swguard_signature_result(signature, &result);
	if (!signature)
		swguard_operand_guess(draft, operand, 0);
	else if (result.type.sort == SWGUARD_CTYPE_VOID)
		swguard_operand_absent(draft, operand,
				       swguard_cause("%.80s returns void", draft->scope.callee));
	else
		return swguard_base_place(draft, operand, SWGUARD_IN_RESULT, &result);
	return NULL;
}

/* Start at an array of char that is always there. */
static const char *swguard_base_set_text(struct swguard_draft *draft,
					 struct swguard_operand *operand, enum swguard_base base,
					 size_t offset, size_t size)
{
	const char *why;

	operand->fetch.base = base;
	operand->where = SWGUARD_IN_BASE;
	why = swguard_operand_follow(draft, operand, offset, false);
	operand->type = (struct swguard_ctype){ SWGUARD_CTYPE_ARRAY, size, size, .is_text = true };
	operand->is_safe = true;
	return why;
}

static const char *swguard_base_check_built_in(struct swguard_draft *draft, enum swguard_base base)
{
	const struct swguard_kind *kind = draft->scope.kind;

	draft->needs.timed |= base == SWGUARD_BASE_DURATION;
	draft->needs.entry |= base == SWGUARD_BASE_CALLER;
	if (base == SWGUARD_BASE_DURATION && !kind->duration)
		return "only a kretprobe or a sysret has $duration";
	if (base == SWGUARD_BASE_SAVED && kind->record_kind != SWGUARD_KIND_REENTRY)
		return "only a reentry probe has $depth and $outer";
	if (base == SWGUARD_BASE_CALL_NUMBER && kind->declarer != SWGUARD_BY_CALL)
		return "only a syscall or a sysret has $nr";
	if (base == SWGUARD_BASE_FUNCTION && !kind->function)
		return "a system call has no $func: use $nr";
	if (base == SWGUARD_BASE_CALLER && !kind->caller)
		return "on this architecture, this kind is not told its caller";
	if (base == SWGUARD_BASE_STACK && !kind->stack)
		return "only a probe on a function has $stack";
	return NULL;
}

static const char *swguard_base_set_built_in(struct swguard_draft *draft,
					     struct swguard_operand *operand,
					     struct swguard_name name)
{
	struct swguard_nearest nearest = { name };
	const struct swguard_built_in *each;

	for (each = built_ins; each < built_ins + ARRAY_SIZE(built_ins); each++) {
		if (!swguard_name_is(name, each->name))
			continue;
		operand->fetch.base = each->base;
		operand->fetch.index = each->index;
		operand->where = SWGUARD_IN_BASE;
		operand->type = each->type;
		operand->is_count = each->type.sort == SWGUARD_CTYPE_INTEGER;
		operand->is_level = swguard_name_is(name, "level") ||
				    swguard_name_is(name, "outer");
		operand->in_user = false;
		return swguard_base_check_built_in(draft, each->base);
	}
	for (each = built_ins; each < built_ins + ARRAY_SIZE(built_ins); each++)
		swguard_nearest_offer(&nearest, each->name);
	swguard_nearest_offer(&nearest, "retval");
	swguard_nearest_offer(&nearest, "comm");
	swguard_nearest_offer(&nearest, "arg1");
	return swguard_nearest_append(&nearest, "no such word follows a $");
}

/* $stackN is +OFF($stack). */
static const char *swguard_base_parse_stack(struct swguard_draft *draft,
					    struct swguard_operand *operand, const char *digits)
{
	u64 n;

	draft->at = digits;
	if (!swguard_draft_take_number(draft, &n) || n > THREAD_SIZE / sizeof(long))
		return "expected the number of a word in the stack after $stack";
	return swguard_base_set_built_in(draft, operand, swguard_name_of("stack")) ?:
	       swguard_operand_follow(draft, operand, n * sizeof(long), false);
}

static const char *swguard_base_parse_dollar(struct swguard_draft *draft,
					     struct swguard_operand *operand)
{
	struct swguard_name word = operand->word;

	if (swguard_name_is(word, "arg") && *draft->at == '*')
		return "$arg* stands alone, with no name, offset or type";
	if (str_has_prefix(word.text, "arg"))
		return swguard_base_parse_number(draft, operand, word.text + strlen("arg"));
	if (swguard_name_is(word, "retval"))
		return swguard_base_parse_result(draft, operand);
	if (swguard_name_is(word, "comm") || swguard_name_is(word, "COMM"))
		return swguard_base_set_text(draft, operand, SWGUARD_BASE_CURRENT,
					     offsetof(struct task_struct, comm), TASK_COMM_LEN);
	if (str_has_prefix(word.text, "stack") && isdigit(word.text[strlen("stack")]))
		return swguard_base_parse_stack(draft, operand, word.text + strlen("stack"));
	return swguard_base_set_built_in(draft, operand, word);
}

static const char *swguard_base_parse_register(struct swguard_draft *draft,
					       struct swguard_operand *operand)
{
	char name[16];
	int offset;

	scnprintf(name, sizeof(name), "%.*s", (int)operand->word.len, operand->word.text);
	offset = swguard_register_offset(name);
	if (!draft->scope.kind->has_registers)
		return "only a kprobe, a kretprobe or a reentry probe has %REG: use $argN";
	if (offset < 0)
		return "the registers are " SWGUARD_REGISTER_NAMES;
	operand->fetch.base = SWGUARD_BASE_CONTEXT;
	operand->fetch.index = offset;
	operand->where = SWGUARD_IN_BASE;
	return NULL;
}

const char *swguard_base_take_symbol(struct swguard_draft *draft)
{
	struct swguard_name word = swguard_draft_take_word(draft, ".$");
	static char name[KSYM_NAME_LEN];

	scnprintf(name, sizeof(name), "%.*s", (int)word.len, word.text);
	return name;
}

const char *swguard_base_lack_symbol(struct swguard_draft *draft, struct swguard_operand *operand,
				     int err, const char *why)
{
	if (err == -ENOMEM)
		return swguard_draft_fail(draft, err, NULL, "out of memory");
	if (draft->scope.signature || err != -ENOENT)
		return swguard_operand_lack(draft, operand, operand->start, why);
	swguard_operand_guess(draft, operand, 0);
	return NULL;
}

/* @ADDR, or @SYM with an offset or without. */
static const char *swguard_base_parse_address(struct swguard_draft *draft,
					      struct swguard_operand *operand)
{
	const struct swguard_lookups *lookups = draft->scope.lookups;
	unsigned long addr = 0;
	const char *name, *sign;
	u64 number = 0;
	int err;

	if (isdigit(*draft->at)) {
		if (!swguard_draft_take_number(draft, &number))
			return "expected an address after the @";
	} else {
		operand->word = (struct swguard_name){ draft->at, swguard_word_length(draft->at) };
		name = swguard_base_take_symbol(draft);
		sign = draft->at;
		draft->at += *sign == '+' || *sign == '-';
		if (!operand->word.len ||
		    (draft->at > sign && !swguard_draft_take_number(draft, &number)))
			return "expected @ADDR, @SYM, @SYM+OFF or @SYM-OFF";
		number = *sign == '-' ? -number : number;
		draft->head.uses |= SWGUARD_USES_SYMBOLS;
		err = lookups ? lookups->data(name, &addr) : -ENOENT;
		if (err)
			return swguard_base_lack_symbol(draft, operand, err,
							err == -ENOTUNIQ ?
							"several functions have this name" :
							IS_ENABLED(CONFIG_KALLSYMS_ALL) ?
							"no such symbol" :
							"no such symbol: data needs CONFIG_KALLSYMS_ALL");
	}
	operand->fetch.base = SWGUARD_BASE_CONSTANT;
	operand->fetch.constant = addr + number;
	operand->where = SWGUARD_IN_BASE;
	return swguard_operand_follow(draft, operand, 0, false);
}

/* \NUMBER or \"TEXT" */
static const char *swguard_base_parse_immediate(struct swguard_draft *draft,
						struct swguard_operand *operand)
{
	const char *text = draft->at + 1, *end = *draft->at == '"' ? strchr(text, '"') : NULL;
	bool negative = *draft->at == '-';
	u64 number;

	if (end) {
		draft->at = end + 1;
		return swguard_draft_keep(draft, (struct swguard_name){ text, end - text },
					  &operand->fetch.index) ?:
		       swguard_base_set_text(draft, operand, SWGUARD_BASE_TEXT, 0, 0);
	}
	draft->at += negative || *draft->at == '+';
	if (!swguard_draft_take_number(draft, &number))
		return "expected a number, or a string in double quotes, after the \\";
	operand->fetch.base = SWGUARD_BASE_CONSTANT;
	operand->fetch.constant = negative ? -number : number;
	operand->where = SWGUARD_IN_BASE;
	return NULL;
}

const char *swguard_base_parse(struct swguard_draft *draft, struct swguard_operand *operand)
{
	char first = *skip_spaces(draft->at);

	if (swguard_draft_take(draft, "@"))
		return swguard_base_parse_address(draft, operand);
	if (swguard_draft_take(draft, "\\"))
		return swguard_base_parse_immediate(draft, operand);
	if (!first || first == ':' || first == ')')
		return "expected a fetch. Inside double quotes, a shell replaces $arg1";
	if (isdigit(first) || !(swguard_is_word(first) || first == '$' || first == '%'))
		return "expected " BASES;

	draft->at = skip_spaces(draft->at) + !swguard_is_word(first);
	operand->word = (struct swguard_name){ draft->at, swguard_word_length(draft->at) };
	draft->at += operand->word.len;
	/* A user can pass any address to a system call, and must not make us read the kernel's. */
	operand->in_user = draft->scope.kind->declarer == SWGUARD_BY_CALL;
	if (first == '$')
		return swguard_base_parse_dollar(draft, operand);
	if (first == '%')
		return swguard_base_parse_register(draft, operand);
	return swguard_base_parse_name(draft, operand);
}
