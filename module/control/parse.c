// SPDX-License-Identifier: GPL-2.0
/*
 * Parsing one line, and listing a probe as a line again. The line's kind parses the target. The
 * fields that follow it are left to bind.c. Nothing here changes any state.
 */

#include <linux/ctype.h>
#include <linux/string.h>

#include "control/kind_list.h"
#include "control/kprobe_events.h"
#include "control/parse.h"
#include "core/cause.h"
#include "core/registry.h"
#include "core/suite_exports.h"
#include "core/word.h"
#include "fields/parse.h"
#include "fields/path_parse.h"
#include "sources/syntax.h"

#define MAXACTIVE	"maxactive="
#define TOO_LONG	"the line is longer than 4096 bytes"

/* With one of these as NAME, the perf tool reads swguard/NAME/ as a term, and not as an event. */
static const char * const perf_terms[] = {
	"probe", "level_mask", "live", "refused", "config", "config1", "config2", "config3",
	"config4", "name", "period", "freq", "branch_type", "time", "nr", "inherit", "overwrite",
	"percore", "cpu", "event",
};

/* Check a probe's name, and copy it to @name in lower case, because perf finds no other case. */
int swguard_parse_name(char *name, const char *text, const char **cause)
{
	size_t i;

	for (i = 0; text[i]; i++) {
		if (i == SWGUARD_NAME_MAX)
			return swguard_fail(cause, -ENAMETOOLONG,
					    "the name is longer than 63 characters");
		if (!swguard_is_word(text[i]))
			break;
		name[i] = tolower(text[i]);
	}
	name[i] = '\0';
	if (!i || text[i] || isdigit(name[0]))
		return swguard_fail(cause, -EINVAL, "the name is not a C identifier");
	if (match_string(perf_terms, ARRAY_SIZE(perf_terms), name) >= 0)
		return swguard_fail(cause, -EINVAL, "perf would read the name as one of its terms");
	return 0;
}

/* Name the probe KIND_TEXT, with "all" for each * of the text, and _ for other punctuation. */
static int swguard_parse_name_from(char *result, const struct swguard_kind *kind, const char *c,
				   const char **cause)
{
	char name[SWGUARD_NAME_MAX + sizeof("all")];
	size_t len = scnprintf(name, sizeof(name), "%s_", kind->name);

	for (; *c && len <= SWGUARD_NAME_MAX; c++) {
		if (*c == '*')
			len += scnprintf(name + len, sizeof(name) - len, "all");
		else
			name[len++] = swguard_is_word(*c) ? *c : '_';
	}
	if (len > SWGUARD_NAME_MAX)
		return swguard_fail(cause, -ENAMETOOLONG,
				    "the default name is longer than 63 characters: begin with NAME=");
	name[len] = '\0';
	return swguard_parse_name(result, name, cause);
}

int swguard_parse_default_name(char *name, const struct swguard_kind *kind,
			       const struct swguard_target *target, const char **cause)
{
	const char *colon = strchr(target->text, ':'), *ignored;
	char place[SWGUARD_NAME_MAX + 1];

	/* Anybody can read the PMU's list of names, so a name must not give an address away. */
	if (target->form == SWGUARD_BY_ADDRESS && !*target->symbol) {
		snprintf(place, sizeof(place), "%pS", (void *)target->number);
		if (!strchr(place, '/'))
			return swguard_fail(cause, -EINVAL,
					    "no short symbol names this address: begin with NAME=");
		*strchr(place, '/') = '\0';
		return swguard_parse_name_from(name, kind, place, cause);
	}
	/* Where the whole target makes too long a name, leave out the module or the system. */
	if (colon && !swguard_parse_name_from(name, kind, target->text, &ignored))
		return 0;
	return swguard_parse_name_from(name, kind, colon ? colon + 1 : target->text, cause);
}

/*
 * Copy the line to @clean without a byte-order mark, a comment, or blanks at either end. Each other
 * run of blanks becomes one space. A quoted string is copied as it is, and may hold UTF-8.
 */
static int swguard_parse_clean(struct swguard_command *command, const char *line, size_t len,
			       const char **cause)
{
	char quote = '\0', *clean = command->clean, *to = clean;
	const char *end = line + len, *nul = memchr(line, '\0', len);

	line += swguard_parse_bom_length(line, len);
	command->wrong = line;
	if (end - line > SWGUARD_LINE_MAX)
		return swguard_fail(cause, -E2BIG, TOO_LONG);
	if (nul) {
		command->wrong = nul;
		return swguard_fail(cause, -EINVAL, "a NUL byte: is this UTF-16, and not UTF-8?");
	}

	for (; line < end && (quote || *line != '#'); line++) {
		if (!quote && swguard_parse_is_blank(*line)) {
			if (to > clean && to[-1] != ' ')
				*to++ = ' ';
			continue;
		}
		if (!quote)
			command->wrong = line;
		if (isascii(*line) ? !isprint(*line) && *line != '\t' : !quote)
			return swguard_fail(cause, -EINVAL,
					    "a character that is not printable ASCII");
		quote = swguard_parse_quote(quote, *line);
		*to++ = *line;
	}
	if (quote)
		return swguard_fail(cause, -EINVAL, "a quote is not closed");
	to -= to > clean && to[-1] == ' ';
	*to = '\0';
	command->wrong = clean;
	command->tidied = true;
	return 0;
}

static int swguard_parse_translate(struct swguard_command *command, const char **cause)
{
	int err;

	command->translated = true;
	strscpy(command->pieces, command->clean, sizeof(command->pieces));
	err = swguard_kprobe_events_translate(command->clean, sizeof(command->clean),
					      command->pieces, cause);
	if (!err && strlen(command->clean) > SWGUARD_LINE_MAX)
		return swguard_fail(cause, -E2BIG, "in swguard's syntax, " TOO_LONG);
	return err;
}

/*
 * Take the blanks out of [NAME=]KIND:TARGET or -NAME, where they may stand next to one of "=:+" and
 * after the "-". Any other blank ends that part, and so does one before a fetch such as +8($arg1).
 * Returns the rest of the line.
 */
static char *swguard_parse_split(char *line)
{
	char *from, *to = line;

	for (from = line; *from; from++) {
		if (*from != ' ')
			*to++ = *from;
		else if (swguard_path_begins_offset(from + 1) ||
			 (!strchr("=:+", to[-1]) && !strchr("=:+", from[1]) &&
			  !(to == line + 1 && *line == '-')))
			break;
	}
	from = skip_spaces(from);
	*to = '\0';
	return from;
}

/* Move command->wrong past any maxactive=N. With any other value that would be a field. */
static int swguard_parse_maxactive(struct swguard_command *command, const char **cause)
{
	const char *word = command->wrong, *number = word + str_has_prefix(word, MAXACTIVE);
	size_t len = strcspn(number, " ");
	char digits[sizeof("65535")] = "";

	if (number == word || !isdigit(*number))
		return 0;
	if (command->kind->record_kind != SWGUARD_KIND_KRETPROBE)
		return swguard_fail_at(cause, -EINVAL, word, "only a kretprobe has instances");
	if (len < sizeof(digits))
		memcpy(digits, number, len);
	if (kstrtou16(digits, 10, &command->target.maxactive) ||
	    command->target.maxactive > SWGUARD_MAXACTIVE_MAX)
		return swguard_fail_at(cause, -EINVAL, word, "expected a number of at most 4096");
	command->wrong = skip_spaces(number + len);
	return 0;
}

/*
 * Write the line that adds a probe, as snprintf() does. For a probe that has been parsed, the line
 * has at most SWGUARD_LINE_MAX bytes, and parses to the same probe.
 */
int swguard_parse_list(char *line, size_t size, const char *name, const struct swguard_kind *kind,
		       const struct swguard_target *target)
{
	char maxactive[sizeof(" " MAXACTIVE "65535")] = "";

	if (target->maxactive)
		scnprintf(maxactive, sizeof(maxactive), " " MAXACTIVE "%u", target->maxactive);
	return snprintf(line, size, "%s=%s:%s%s%s%s", name, kind->name, target->text, maxactive,
			*target->tail ? " " : "", target->tail);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_parse_list);

static int swguard_parse_tail(struct swguard_command *command, const char **cause)
{
	int err;

	command->wrong = command->tail;
	err = swguard_parse_maxactive(command, cause);
	if (err)
		return err;
	command->target.tail = command->wrong;
	swguard_fields_tidy(command->tail + (command->wrong - command->tail));
	err = swguard_scope_parse(&command->within, command->target.tail, &command->wrong, cause);
	if (err || !*command->target.tail)
		return err;
	command->wrong = command->clean;
	if (swguard_parse_list(NULL, 0, command->name, command->kind, &command->target) >
	    SWGUARD_LINE_MAX)
		return swguard_fail(cause, -E2BIG, "with its default name, " TOO_LONG);
	return 0;
}

/*
 * tracefs lists an event for the entry and the exit of each system call. They are not tracepoints,
 * so rewrite such a target as the syscall: or sysret: that means the same.
 */
static void swguard_parse_syscall_event(const char **kind, char **text)
{
	char *event = *text + str_has_prefix(*text, "syscalls:");
	size_t entry = str_has_prefix(event, "sys_enter_");
	size_t exit = str_has_prefix(event, "sys_exit_");

	if (strcasecmp(*kind, "tracepoint") || !(entry || exit) || swguard_syntax_is_glob(event))
		return;
	*kind = entry ? "syscall" : "sysret";
	*text = event + entry + exit;
}

static int swguard_parse_probe(struct swguard_command *command, const char **cause)
{
	char *text = command->clean, *name = NULL;
	const char *kind;
	int err;

	if (strchr(text, '='))
		name = strsep(&text, "=");
	command->named = name;
	kind = strsep(&text, ":");
	command->wrong = kind;
	if (text)
		swguard_parse_syscall_event(&kind, &text);
	if (!text || !*text)
		return swguard_fail(cause, -EINVAL, "expected [NAME=]KIND:TARGET, -NAME or -GLOB");
	command->kind = swguard_kind_list_find(kind, cause);
	if (IS_ERR(command->kind))
		return PTR_ERR(command->kind);
	command->wrong = text;
	if (strlen(text) > SWGUARD_TARGET_MAX)
		return swguard_fail(cause, -E2BIG, "the target is longer than 256 bytes");
	command->target = SWGUARD_NO_TARGET;
	command->target.text = text;
	strscpy(command->pieces, text, sizeof(command->pieces));
	err = command->kind->parse(&command->target, command->pieces, cause);
	if (err)
		return err;
	if (name)
		command->wrong = name;
	if (command->target.form == SWGUARD_TO_EXPAND) {
		command->verb = SWGUARD_ADD_EACH;
		if (!name)
			return 0;
		return swguard_fail(cause, -EINVAL,
				    "this glob makes a probe for each match, so it takes no NAME=");
	}
	err = name ? swguard_parse_name(command->name, name, cause) :
		     swguard_parse_default_name(command->name, command->kind, &command->target,
						cause);
	err = err ?: swguard_parse_tail(command, cause);
	if (!err)
		command->wrong = command->clean;
	return err;
}

/* Parse -NAME or -GLOB. A glob is folded to lower case, as the names that it matches have been. */
static int swguard_parse_removal(struct swguard_command *command, const char **cause)
{
	const char *text = command->clean + 1;
	size_t i;

	command->wrong = *command->tail ? command->tail : text;
	if (*command->tail)
		return swguard_fail_at(cause, -EINVAL, command->tail, "expected one name or glob");
	if (!swguard_syntax_is_glob(text)) {
		command->verb = SWGUARD_REMOVE;
		return swguard_parse_name(command->name, text, cause);
	}
	command->verb = SWGUARD_REMOVE_EACH;
	for (i = 0; text[i]; i++) {
		if (i == SWGUARD_NAME_MAX)
			return swguard_fail(cause, -ENAMETOOLONG,
					    "the glob is longer than 63 characters");
		if (!swguard_is_word(text[i]) && !strchr("*?[]!-", text[i]))
			return swguard_fail(cause, -EINVAL, "this glob can match only names");
		command->name[i] = tolower(text[i]);
	}
	command->name[i] = '\0';
	return 0;
}

/* The caller holds swguard_registry_mutex, for the buffers of core/cause.c. */
int swguard_parse_line(struct swguard_command *command, const char *line, size_t len,
		       const char **cause)
{
	int err;

	lockdep_assert_held(&swguard_registry_mutex);
	command->tidied = false;
	command->translated = false;
	err = swguard_parse_clean(command, line, len, cause);
	if (!err && swguard_kprobe_events_owns(command->clean))
		err = swguard_parse_translate(command, cause);
	if (err)
		return err;
	command->tail = swguard_parse_split(command->clean);
	command->head_length = strlen(command->clean);
	if (!command->clean[0]) {
		command->verb = SWGUARD_NOTHING;
		return 0;
	}
	if (command->clean[0] == '-')
		return swguard_parse_removal(command, cause);
	command->verb = SWGUARD_ADD;
	return swguard_parse_probe(command, cause);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_parse_line);
