// SPDX-License-Identifier: GPL-2.0
/*
 * Explaining an entry of swguard:NAME_hit, in the three ways that TRACE_EVENT() would: a list of
 * its fields, a print_fmt for perf and trace-cmd, and a printer for the file "trace".
 */

#include "fields/entry.h"
#include "fields/fetch.h"
#include "trace/format.h"

#define LEVELS	"{ 0, \"task\" }, { 1, \"softirq\" }, { 2, \"hardirq\" }, { 3, \"nmi\" }"

/* A probe's own field keeps the name "level" or "addr", and the trailer's keeps the __ then. */
static const char *swguard_format_trailer_name(const struct swguard_fields *fields,
					       const char *name)
{
	const char *plain = name + strlen("__");

	return swguard_fields_find(fields, plain, strlen(plain)) < 0 ? plain : name;
}

static const char *swguard_format_c_type(const struct swguard_fetch *fetch)
{
	static const char * const numbers[2][4] = {
		{ "u8", "u16", "u32", "u64" }, { "s8", "s16", "s32", "s64" }
	};

	if (fetch->type == SWGUARD_TYPE_STRING)
		return "__data_loc char[]";
	if (fetch->type == SWGUARD_TYPE_SYMBOL)
		return "unsigned long";
	return numbers[fetch->type == SWGUARD_TYPE_SIGNED][ilog2(fetch->size)];
}

/* The order is that of the offsets, because BPF takes the last field for the end of the entry. */
int swguard_format_define(struct trace_event_call *call, const struct swguard_fields *fields)
{
	const char *level = swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL);
	const char *addr = swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR);
	const size_t at = fields->trailer;
	int i, err = 0;

	for (i = 0; i < fields->nr_fetches && !err; i++) {
		const struct swguard_fetch *fetch = &fields->fetches[i];

		err = trace_define_field(call, swguard_format_c_type(fetch),
					 swguard_fields_name(fields, i), fetch->place, fetch->size,
					 fetch->type == SWGUARD_TYPE_SIGNED, FILTER_OTHER);
	}
	if (!err && fields->may_fault)
		err = trace_define_field(call, "u16", SWGUARD_ENTRY_FAULTS,
					 at + offsetof(struct swguard_entry_trailer, faults),
					 sizeof(u16), false, FILTER_OTHER);
	return err ?:
	       trace_define_field(call, "u8", level,
				  at + offsetof(struct swguard_entry_trailer, level), sizeof(u8),
				  false, FILTER_OTHER) ?:
	       trace_define_field(call, "unsigned long", addr,
				  at + offsetof(struct swguard_entry_trailer, addr), sizeof(long),
				  false, FILTER_OTHER);
}

/*
 * A print_fmt cannot choose between a number and "(fault)". But a failed fetch leaves 0, and a
 * precision of 0 prints that as nothing. So where a fetch can fail, a number is printed by
 * "%s%.*d": first "(fault)" or the number's prefix, and then the number with a precision of 0 or 1.
 */
static size_t swguard_format_conversion(char *to, size_t size, const struct swguard_fields *fields,
					unsigned int i)
{
	/* libtraceevent extends the sign of a short number only if the length tells it to. */
	static const char * const lengths[] = { "hh", "h", "", "ll" };
	const struct swguard_fetch *fetch = &fields->fetches[i];
	const char *name = swguard_fields_name(fields, i);
	bool hex = fetch->type == SWGUARD_TYPE_HEX;

	if (fetch->type == SWGUARD_TYPE_STRING)
		return scnprintf(to, size, "%s=\\\"%%s\\\" ", name);
	if (fetch->type == SWGUARD_TYPE_SYMBOL)
		return scnprintf(to, size, "%s=%s%%pS ", name, fields->may_fault ? "%s" : "");
	return scnprintf(to, size, "%s=%s%s%c ", name,
			 fields->may_fault ? "%s%.*" : hex ? "0x%" : "%",
			 lengths[ilog2(fetch->size)],
			 hex ? 'x' : fetch->type == SWGUARD_TYPE_SIGNED ? 'd' : 'u');
}

static size_t swguard_format_arguments(char *to, size_t size, const struct swguard_fields *fields,
				       unsigned int i)
{
	const struct swguard_fetch *fetch = &fields->fetches[i];
	const char *name = swguard_fields_name(fields, i);
	size_t len = 0;

	if (fetch->type == SWGUARD_TYPE_STRING)
		return scnprintf(to, size, ", __get_str(%s)", name);
	if (fields->may_fault)
		len = scnprintf(to, size, ", (REC->%s & %lu) ? \"%s\" : \"%s\"",
				SWGUARD_ENTRY_FAULTS, BIT(i), SWGUARD_ENTRY_FAULT,
				fetch->type == SWGUARD_TYPE_HEX ? "0x" : "");
	if (fields->may_fault && fetch->type != SWGUARD_TYPE_SYMBOL)
		len += scnprintf(to + len, size - len, ", (REC->%s & %lu) ? 0 : 1",
				 SWGUARD_ENTRY_FAULTS, BIT(i));
	return len + scnprintf(to + len, size - len, ", REC->%s", name);
}

/* @print_fmt has SWGUARD_FORMAT_SIZE() bytes. */
void swguard_format_describe(char *print_fmt, const struct swguard_fields *fields)
{
	const char *level = swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL);
	const char *addr = swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR);
	size_t size = SWGUARD_FORMAT_SIZE(fields->nr_fetches), len;
	unsigned int i;

	len = scnprintf(print_fmt, size, "\"");
	for (i = 0; i < fields->nr_fetches; i++)
		len += swguard_format_conversion(print_fmt + len, size - len, fields, i);
	len += scnprintf(print_fmt + len, size - len, "%s=%%s %s=%%pS\"", level, addr);
	for (i = 0; i < fields->nr_fetches; i++)
		len += swguard_format_arguments(print_fmt + len, size - len, fields, i);
	scnprintf(print_fmt + len, size - len, ", __print_symbolic(REC->%s, %s), REC->%s", level,
		  LEVELS, addr);
}

static void swguard_format_print_value(struct trace_seq *s, const void *entry,
				       const struct swguard_fetch *fetch)
{
	u64 number = swguard_number_load(entry + fetch->place, fetch->size);

	switch (fetch->type) {
	case SWGUARD_TYPE_UNSIGNED:
		trace_seq_printf(s, "%llu", number);
		break;
	case SWGUARD_TYPE_SIGNED:
		trace_seq_printf(s, "%lld", sign_extend64(number, 8 * fetch->size - 1));
		break;
	case SWGUARD_TYPE_HEX:
		trace_seq_printf(s, "0x%llx", number);
		break;
	case SWGUARD_TYPE_SYMBOL:
		trace_seq_printf(s, "%pS", (void *)(unsigned long)number);
		break;
	case SWGUARD_TYPE_STRING:
		/* The low half of a __data_loc is the string's offset in the entry. */
		trace_seq_printf(s, "\"%s\"", (const char *)entry + (u16)number);
		break;
	}
}

void swguard_format_print(struct trace_seq *s, const void *entry,
			  const struct swguard_fields *fields)
{
	const struct swguard_entry_trailer *trailer = entry + fields->trailer;
	unsigned int i;

	for (i = 0; i < fields->nr_fetches; i++) {
		trace_seq_printf(s, "%s=", swguard_fields_name(fields, i));
		if (trailer->faults & BIT(i))
			trace_seq_puts(s, SWGUARD_ENTRY_FAULT);
		else
			swguard_format_print_value(s, entry, &fields->fetches[i]);
		trace_seq_putc(s, ' ');
	}
	trace_seq_printf(s, "%s=%s %s=%pS\n",
			 swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL),
			 swguard_level_name(trailer->level),
			 swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR),
			 (void *)trailer->addr);
}
