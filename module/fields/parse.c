// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing "FIELD=FETCH[:TYPE]... [if FILTER]". Fetches and types are spelled as in the kernel's
 * Documentation/trace/kprobetrace.rst. The helpers here return NULL, or why a field is wrong.
 */

#include <linux/kernel.h>

#include "arch/registers.h"
#include "core/cause.h"
#include "core/word.h"
#include "fields/entry.h"
#include "fields/filter_parse.h"
#include "fields/parse.h"

#define BASES	"$argN, $retval, $duration, $pid, $comm or %REG"

/* The forms of kprobe_events that we lack, by how they begin. */
static const struct {
	const char *prefix, *why;
} lacking_fetches[] = {
	{ "$stack", "$stack and $stackN are not supported: in a kprobe, use +OFF(%sp)" },
	{ "$arg*", "$arg* is not supported: give each argument as FIELD=$argN" },
	{ "@", "@ADDR and @SYM are not supported" },
	{ "\\", "an immediate value (\\IMM) is not supported" },
};

static const char *swguard_fields_parse_argument(struct swguard_fetch *fetch, const char *number,
						 const struct swguard_kind *kind)
{
	unsigned int n;

	if (!isdigit(*number) || kstrtouint(number, 10, &n) || !n)
		return "expected only a number after $arg: arguments are numbered from $arg1";
	if (!kind->nr_args)
		return "on this architecture, this kind is not given its arguments";
	if (n > kind->nr_args)
		return swguard_cause("a %s probe has $arg1 to $arg%u: %s", kind->name,
				     kind->nr_args, kind->why_no_more_args);
	fetch->base = SWGUARD_BASE_ARG;
	fetch->index = n - 1;
	return NULL;
}

static const char *swguard_fields_parse_register(struct swguard_fetch *fetch, const char *name,
						 const struct swguard_kind *kind)
{
	int offset = swguard_register_offset(name);

	if (!kind->has_registers)
		return "only a kprobe or a kretprobe has %REG: use $argN";
	if (offset < 0)
		return "the registers are " SWGUARD_REGISTER_NAMES;
	fetch->base = SWGUARD_BASE_CONTEXT;
	fetch->index = offset;
	return NULL;
}

static const char *swguard_fields_parse_base(struct swguard_fetch *fetch, const char *text,
					     const struct swguard_kind *kind)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lacking_fetches); i++)
		if (str_has_prefix(text, lacking_fetches[i].prefix))
			return lacking_fetches[i].why;
	if (str_has_prefix(text, "$arg"))
		return swguard_fields_parse_argument(fetch, text + strlen("$arg"), kind);
	if (*text == '%')
		return swguard_fields_parse_register(fetch, text + 1, kind);
	if (!strcmp(text, "$retval")) {
		fetch->base = kind->retval_base;
		return fetch->base ? NULL : "only a kretprobe or a sysret has $retval";
	}
	if (!strcmp(text, "$duration")) {
		fetch->base = SWGUARD_BASE_DURATION;
		return kind->duration ? NULL : "only a kretprobe has $duration";
	}
	if (!strcmp(text, "$pid")) {
		fetch->base = SWGUARD_BASE_PID;
		return NULL;
	}
	if (!strcasecmp(text, "$comm")) {
		fetch->base = SWGUARD_BASE_COMM;
		return NULL;
	}
	if (!*text)
		return "expected " BASES ". Inside double quotes, a shell replaces $arg1";
	if (swguard_is_word(*text) && !isdigit(*text))
		return "an argument's name (from BTF) is not supported: use " BASES;
	return "expected " BASES;
}

/* Peel each +OFF( ) off the text, from the outside in, and then parse what is left. */
static const char *swguard_fields_parse_fetch(struct swguard_fetch *fetch, char *text,
					      const struct swguard_kind *kind)
{
	while (*text == '+' || *text == '-') {
		char *offset = strsep(&text, "(");
		bool in_user = offset[1] == 'u';

		if (!text || !*text || text[strlen(text) - 1] != ')')
			return "expected +OFF(FETCH), -OFF(FETCH) or +uOFF(FETCH)";
		text[strlen(text) - 1] = '\0';
		if (fetch->depth++ == SWGUARD_DEREFS_MAX)
			return "a fetch is nested at most 4 deep";
		/* This step runs before all that have been peeled off so far. */
		memmove(fetch->offsets + 1, fetch->offsets,
			sizeof(fetch->offsets) - sizeof(*fetch->offsets));
		fetch->in_user = fetch->in_user << 1 | in_user;
		offset[in_user] = offset[0];	/* moves the sign over the u */
		if (kstrtos32(offset + in_user, 0, fetch->offsets))
			return "the offset is not a number of at most 32 bits";
	}
	return swguard_fields_parse_base(fetch, text, kind);
}

static const char *swguard_fields_parse_type(struct swguard_fetch *fetch, const char *type)
{
	static const char * const bits[] = { "8", "16", "32", "64" };
	static const char letters[] = {
		[SWGUARD_TYPE_UNSIGNED] = 'u', [SWGUARD_TYPE_SIGNED] = 's', [SWGUARD_TYPE_HEX] = 'x'
	};
	const char *letter = memchr(letters, *type, sizeof(letters));
	int log_size = letter ? match_string(bits, ARRAY_SIZE(bits), type + 1) : -EINVAL;

	if (log_size >= 0) {
		fetch->type = letter - letters;
		fetch->size = 1 << log_size;
	} else if (!strcmp(type, "symbol")) {
		fetch->type = SWGUARD_TYPE_SYMBOL;
		fetch->size = sizeof(long);
	} else if (!strcmp(type + (*type == 'u'), "string")) {
		fetch->type = SWGUARD_TYPE_STRING;
		fetch->size = sizeof(u32);
		/* A string is always in memory, so $arg1:string means +0($arg1):string. */
		fetch->depth = fetch->depth ?: 1;
		fetch->in_user |= (*type == 'u') << (fetch->depth - 1);
	} else if (strchr(type, '[')) {
		return "an array is not supported: give each element a field";
	} else if (*type == 'b' && isdigit(type[1])) {
		return "a bitfield is not supported: fetch its container, and filter with &";
	} else {
		return swguard_cause("the type \"%.16s\" is not supported: the types are %s", type,
				     "u8 to u64, s8 to s64, x8 to x64, symbol, string and ustring");
	}
	return NULL;
}

/* Parse FETCH[:TYPE]. */
static const char *swguard_fields_parse_value(struct swguard_fetch *fetch, char *text,
					      const struct swguard_kind *kind)
{
	const char *why = swguard_fields_parse_fetch(fetch, strsep(&text, ":"), kind);
	bool is_count = fetch->base == SWGUARD_BASE_PID || fetch->base == SWGUARD_BASE_DURATION;

	if (why)
		return why;
	if (fetch->base == SWGUARD_BASE_COMM) {
		if (fetch->depth || (text && strcmp(text, "string")))
			return "$comm is a string, and takes no offset or other type";
		return swguard_fields_parse_type(fetch, "string");
	}
	why = swguard_fields_parse_type(fetch, text ?: is_count ? "u64" : "x64");
	if (!why && is_count && fetch->depth)
		return "$pid and $duration are not addresses";
	return why;
}

/* Add a field that has only its name so far. There is room for one more field. */
const char *swguard_fields_add_name(struct swguard_fields *fields, const char *name)
{
	size_t len = swguard_word_length(name);

	if (!len || name[len] || isdigit(*name))
		return "a field's name is a C identifier";
	if (len > SWGUARD_FIELD_NAME_MAX)
		return "a field's name has at most 32 characters";
	if (swguard_fields_find(fields, name, len) >= 0)
		return "another field has this name";
	if (swguard_entry_reserves_name(name))
		return "the trace event needs this name for a field of its own";
	fields->fetches[fields->nr_fetches++].name = swguard_fields_keep(fields, name, len);
	return NULL;
}

static const char *swguard_fields_parse_field(struct swguard_fields *fields, char *word,
					      const struct swguard_kind *kind)
{
	struct swguard_fetch *fetch = &fields->fetches[fields->nr_fetches];

	if (!strchr(word, '='))
		return "expected FIELD=FETCH[:TYPE] or \"if FILTER\", and one probe a line";
	if (strchr(word, ','))
		return "fields are separated by blanks, not by commas";
	return swguard_fields_add_name(fields, strsep(&word, "=")) ?:
	       swguard_fields_parse_value(fetch, word, kind);
}

/* Copy the next field to @word, without any blanks around its punctuation. Returns the rest. */
static const char *swguard_fields_next_word(char *word, const char *text)
{
	for (; *text; text++) {
		if (*text != ' ')
			*word++ = *text;
		else if (!strchr("=:(", text[-1]) && !strchr("=:()", text[1]))
			break;
	}
	*word = '\0';
	return skip_spaces(text);
}

/* Whether the text begins with the keyword "if". */
bool swguard_fields_at_filter(const char *text)
{
	return !strncasecmp(text, "if", 2) && strchr(" (!", text[2]);
}

/* Work out now whatever a hit would otherwise have to. */
static void swguard_fields_shorten(struct swguard_fetch *fetch, const struct swguard_kind *kind,
				   const struct swguard_target *target)
{
	int offset = -EINVAL;

	/* syscall:* sees the calls of other ABIs too, whose arguments are in other registers. */
	if (fetch->base == SWGUARD_BASE_ARG && kind->argument_offset &&
	    (kind->argument_base != SWGUARD_BASE_CALL_ARG || target->number >= 0))
		offset = kind->argument_offset(fetch->index);
	if (offset >= 0) {
		fetch->base = SWGUARD_BASE_CONTEXT;
		fetch->index = offset;
	} else if (fetch->base == SWGUARD_BASE_ARG) {
		fetch->base = kind->argument_base;
	}
	fetch->direct = fetch->base == SWGUARD_BASE_CONTEXT && !fetch->depth;
	if (fetch->type == SWGUARD_TYPE_SIGNED)
		fetch->sign = BIT_ULL(8 * fetch->size - 1);
}

static void swguard_fields_sum_up(struct swguard_fields *fields, const struct swguard_kind *kind,
				  struct swguard_target *target)
{
	struct swguard_fetch *fetch;

	fields->all_direct = true;
	for (fetch = fields->fetches; fetch < fields->fetches + fields->nr_fetches; fetch++) {
		fields->nr_strings += fetch->type == SWGUARD_TYPE_STRING;
		fields->may_fault |= fetch->depth && fetch->base != SWGUARD_BASE_COMM;
		target->timed |= fetch->base == SWGUARD_BASE_DURATION;
		if (fetch->base == SWGUARD_BASE_ARG)
			target->nr_args = max_t(u8, target->nr_args, fetch->index + 1);
		swguard_fields_shorten(fetch, kind, target);
		fields->may_fault |= fetch->base == SWGUARD_BASE_OLD_CALL_ARG;
		fields->all_direct &= fetch->direct;
	}
	swguard_entry_lay_out(fields);
}

/*
 * Parse what follows the target in a probe's line, and note in @target what the kind has to save.
 * *at is a text of 1 to SWGUARD_LINE_MAX bytes, with no blank at either end and, outside quotes, no
 * two in a row. After an error, it points at the word that is wrong.
 */
int swguard_fields_parse(struct swguard_fields *fields, const char **at,
			 const struct swguard_kind *kind, struct swguard_target *target,
			 const char **cause)
{
	char word[SWGUARD_TARGET_MAX + 1], *listed = fields->text;
	const char *why, *text = *at;

	memset(fields, 0, sizeof(*fields));
	while (*text && !swguard_fields_at_filter(text)) {
		*at = text;
		text = swguard_fields_next_word(listed, text);
		if (fields->nr_fetches == SWGUARD_FIELDS_MAX)
			return swguard_fail_at(cause, -E2BIG, listed,
					       "a probe has at most 16 fields");
		if (strscpy(word, listed, sizeof(word)) < 0)
			return swguard_fail_at(cause, -E2BIG, listed,
					       "a field is longer than 256 bytes");
		why = swguard_fields_parse_field(fields, word, kind);
		if (why)
			return swguard_fail_at(cause, -EINVAL, listed, why);
		listed += strlen(listed);
		if (*text)
			*listed++ = ' ';
	}
	swguard_fields_sum_up(fields, kind, target);
	if (!*text)
		return 0;
	scnprintf(listed, fields->text + sizeof(fields->text) - listed, "if%s", text + 2);
	*at = text + 2;
	return swguard_filter_parse(fields, at, cause);
}
