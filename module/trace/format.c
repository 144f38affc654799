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

	return swguard_fields_have(fields, plain) ? name : plain;
}

static const char *swguard_format_c_type(const struct swguard_column *column)
{
	static const char * const numbers[2][2][4] = {
		{ { "u8", "u16", "u32", "u64" }, { "s8", "s16", "s32", "s64" } },
		{ { "u8[]", "u16[]", "u32[]", "u64[]" }, { "s8[]", "s16[]", "s32[]", "s64[]" } },
	};

	if (swguard_column_is_text(column))
		return "__data_loc char[]";
	if (column->type == SWGUARD_TYPE_SYMBOL && !column->count)
		return "unsigned long";
	return numbers[!!column->count][column->type == SWGUARD_TYPE_SIGNED][ilog2(column->size)];
}

/* The order is that of the offsets, because BPF takes the last field for the end of the entry. */
int swguard_format_define(struct trace_event_call *call, const struct swguard_fields *fields)
{
	const char *level = swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL);
	const char *addr = swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR);
	const size_t at = fields->trailer, faults_size = swguard_entry_faults_size(fields);
	int i, err = 0;

	for (i = 0; i < fields->nr_fields && !err; i++) {
		const struct swguard_column *column = &fields->fetches[i].column;

		err = trace_define_field(call, swguard_format_c_type(column),
					 swguard_fields_name(fields, i), fields->fetches[i].place,
					 swguard_column_bytes(column),
					 column->type == SWGUARD_TYPE_SIGNED, FILTER_OTHER);
	}
	if (!err && fields->may_fault)
		err = trace_define_field(call, faults_size == sizeof(u16) ? "u16" : "u64",
					 SWGUARD_ENTRY_FAULTS, swguard_entry_faults_place(fields),
					 faults_size, false, FILTER_OTHER);
	return err ?:
	       trace_define_field(call, "u8", level,
				  at + offsetof(struct swguard_entry_trailer, level), sizeof(u8),
				  false, FILTER_OTHER) ?:
	       trace_define_field(call, "unsigned long", addr,
				  at + offsetof(struct swguard_entry_trailer, addr), sizeof(long),
				  false, FILTER_OTHER);
}

/* A print_fmt that is being written. @len counts what does not fit too. */
struct swguard_format {
	char *text;
	size_t size, len;
	const struct swguard_fields *fields;
};

static __printf(2, 3) void swguard_format_add(struct swguard_format *format, const char *fmt, ...)
{
	size_t at = min(format->len, format->size);
	va_list args;

	va_start(args, fmt);
	format->len += vsnprintf(format->text + at, format->size - at, fmt, args);
	va_end(args);
}

/* Whether a field is printed with "(fault)" or nothing before it, or else in the way below. */
static bool swguard_format_marks_faults(const struct swguard_column *column)
{
	return column->count || column->type == SWGUARD_TYPE_SYMBOL;
}

/*
 * A print_fmt cannot choose between a number and "(fault)". But a failed fetch leaves 0, and a
 * precision of 0 prints that as nothing. So where a fetch can fail, a number is printed by
 * "%s%.*d": first "(fault)" or the number's prefix, and then the number with a precision of 0 or 1.
 */
static void swguard_format_add_number(struct swguard_format *format,
				      const struct swguard_column *column, bool may_fault)
{
	/* libtraceevent extends the sign of a short number only if the length tells it to. */
	static const char * const lengths[] = { "hh", "h", "", "ll" };
	bool hex = column->type == SWGUARD_TYPE_HEX;

	if (column->type == SWGUARD_TYPE_SYMBOL)
		swguard_format_add(format, "%%pS");
	else
		swguard_format_add(format, "%s%s%c", may_fault ? "%s%.*" : hex ? "0x%" : "%",
				   lengths[ilog2(column->size)],
				   hex ? 'x' : column->type == SWGUARD_TYPE_SIGNED ? 'd' : 'u');
}

static void swguard_format_add_conversion(struct swguard_format *format, unsigned int i)
{
	const struct swguard_column *column = &format->fields->fetches[i].column;
	bool may_fault = format->fields->may_fault;
	unsigned int n;

	swguard_format_add(format, "%s=%s", swguard_fields_name(format->fields, i),
			   may_fault && swguard_format_marks_faults(column) ? "%s" : "");
	if (swguard_column_is_text(column))
		swguard_format_add(format,
				   column->type == SWGUARD_TYPE_STRING ? "\\\"%%s\\\"" : "%%s");
	else if (!column->count)
		swguard_format_add_number(format, column, may_fault);
	for (n = 0; n < column->count; n++) {
		swguard_format_add(format, n ? "," : "{");
		swguard_format_add_number(format, column, false);
	}
	swguard_format_add(format, column->count ? "} " : " ");
}

static void swguard_format_add_arguments(struct swguard_format *format, unsigned int i)
{
	const struct swguard_column *column = &format->fields->fetches[i].column;
	const char *name = swguard_fields_name(format->fields, i);
	bool marks = swguard_format_marks_faults(column);
	unsigned int n;

	if (swguard_column_is_text(column)) {
		swguard_format_add(format, ", __get_str(%s)", name);
		return;
	}
	if (format->fields->may_fault)
		swguard_format_add(format, ", (REC->%s & %llu) ? \"%s\" : \"%s\"",
				   SWGUARD_ENTRY_FAULTS, BIT_ULL(i), SWGUARD_ENTRY_FAULT,
				   column->type == SWGUARD_TYPE_HEX && !marks ? "0x" : "");
	if (format->fields->may_fault && !marks)
		swguard_format_add(format, ", (REC->%s & %llu) ? 0 : 1", SWGUARD_ENTRY_FAULTS,
				   BIT_ULL(i));
	if (!column->count)
		swguard_format_add(format, ", REC->%s", name);
	for (n = 0; n < column->count; n++)
		swguard_format_add(format, ", REC->%s[%u]", name, n);
}

/* Write the print_fmt as snprintf() does. */
size_t swguard_format_describe(char *print_fmt, size_t size, const struct swguard_fields *fields)
{
	const char *level = swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL);
	const char *addr = swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR);
	struct swguard_format format = { print_fmt, size, 0, fields };
	unsigned int i;

	swguard_format_add(&format, "\"");
	for (i = 0; i < fields->nr_fields; i++)
		swguard_format_add_conversion(&format, i);
	swguard_format_add(&format, "%s=%%s %s=%%pS\"", level, addr);
	for (i = 0; i < fields->nr_fields; i++)
		swguard_format_add_arguments(&format, i);
	swguard_format_add(&format, ", __print_symbolic(REC->%s, %s), REC->%s", level, LEVELS,
			   addr);
	return format.len;
}

static void swguard_format_print_value(struct trace_seq *s, const void *entry, size_t place,
				       const struct swguard_column *column)
{
	u64 number = swguard_number_load(entry + place, column->size);

	switch (column->type) {
	case SWGUARD_TYPE_UNSIGNED:
		trace_seq_printf(s, "%llu", number);
		break;
	case SWGUARD_TYPE_SIGNED:
		trace_seq_printf(s, "%lld", sign_extend64(number, 8 * column->size - 1));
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
	case SWGUARD_TYPE_LIST:
		trace_seq_puts(s, entry + (u16)number);
		break;
	}
}

static void swguard_format_print_field(struct trace_seq *s, const void *entry,
				       const struct swguard_fetch *fetch)
{
	const struct swguard_column *column = &fetch->column;
	unsigned int n;

	if (!column->count) {
		swguard_format_print_value(s, entry, fetch->place, column);
		return;
	}
	for (n = 0; n < column->count; n++) {
		trace_seq_putc(s, n ? ',' : '{');
		swguard_format_print_value(s, entry, fetch->place + n * column->size, column);
	}
	trace_seq_putc(s, '}');
}

void swguard_format_print(struct trace_seq *s, const void *entry,
			  const struct swguard_fields *fields)
{
	const struct swguard_entry_trailer *trailer = entry + fields->trailer;
	u64 faults = swguard_number_load(entry + swguard_entry_faults_place(fields),
					 swguard_entry_faults_size(fields));
	unsigned int i;

	for (i = 0; i < fields->nr_fields; i++) {
		trace_seq_printf(s, "%s=", swguard_fields_name(fields, i));
		if (faults & BIT_ULL(i))
			trace_seq_puts(s, SWGUARD_ENTRY_FAULT);
		else
			swguard_format_print_field(s, entry, &fields->fetches[i]);
		trace_seq_putc(s, ' ');
	}
	trace_seq_printf(s, "%s=%s %s=%pS\n",
			 swguard_format_trailer_name(fields, SWGUARD_ENTRY_LEVEL),
			 swguard_level_name(trailer->level),
			 swguard_format_trailer_name(fields, SWGUARD_ENTRY_ADDR),
			 (void *)trailer->addr);
}
