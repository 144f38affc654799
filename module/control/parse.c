// SPDX-License-Identifier: GPL-2.0
/* Parsing one line. The line's kind parses the target. Nothing here changes any state. */

#include <linux/ctype.h>
#include <linux/string.h>

#include "control/kind_list.h"
#include "control/parse.h"
#include "core/cause.h"
#include "core/suite_exports.h"
#include "sources/syntax.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* With one of these as NAME, the perf tool reads swguard/NAME/ as a term, and not as an event. */
static const char * const perf_terms[] = {
	"probe", "level_mask", "live", "refused", "config", "config1", "config2", "config3",
	"config4", "name", "period", "freq", "branch_type", "time", "nr", "inherit", "overwrite",
	"percore", "cpu", "event",
};

static bool is_blank(char c)
{
	return isascii(c) && isspace(c);
}

/* Check a probe's name, and copy it to @name in lower case, because perf finds no other case. */
int swguard_parse_name(char *name, const char *text, const char **cause)
{
	size_t i;

	for (i = 0; text[i]; i++) {
		if (i == SWGUARD_NAME_MAX)
			return swguard_fail(cause, -ENAMETOOLONG,
					    "the name is longer than 63 characters");
		if (!swguard_syntax_is_word(text[i]))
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
static int swguard_parse_name_from(struct swguard_command *command, const char *c,
				   const char **cause)
{
	char name[SWGUARD_NAME_MAX + sizeof("all")];
	size_t len = scnprintf(name, sizeof(name), "%s_", command->kind->name);

	for (; *c && len <= SWGUARD_NAME_MAX; c++) {
		if (*c == '*')
			len += scnprintf(name + len, sizeof(name) - len, "all");
		else
			name[len++] = swguard_syntax_is_word(*c) ? *c : '_';
	}
	if (len > SWGUARD_NAME_MAX)
		return swguard_fail(cause, -ENAMETOOLONG,
				    "the default name is longer than 63 characters: begin with NAME=");
	name[len] = '\0';
	return swguard_parse_name(command->name, name, cause);
}

static int swguard_parse_default_name(struct swguard_command *command, const char **cause)
{
	const struct swguard_target *target = &command->target;
	const char *colon = strchr(target->text, ':'), *ignored;
	char place[SWGUARD_NAME_MAX + 1];

	/* Anybody can read the PMU's list of names, so a name must not give an address away. */
	if (target->form == SWGUARD_BY_ADDRESS && !*target->symbol) {
		snprintf(place, sizeof(place), "%pS", (void *)target->number);
		if (!strchr(place, '/'))
			return swguard_fail(cause, -EINVAL,
					    "no short symbol names this address: begin with NAME=");
		*strchr(place, '/') = '\0';
		return swguard_parse_name_from(command, place, cause);
	}
	/* Where the whole target makes too long a name, leave out the module or the system. */
	if (colon && !swguard_parse_name_from(command, target->text, &ignored))
		return 0;
	return swguard_parse_name_from(command, colon ? colon + 1 : target->text, cause);
}

/*
 * Copy the line to @clean without a byte-order mark, a comment or blanks. A blank may stand only
 * at either end, next to one of "=:+", or after a leading "-".
 */
static int swguard_parse_clean(char *clean, const char *line, size_t len, const char **cause)
{
	const char *end = line + len;
	bool after_blank = false;
	size_t n = 0;

	if (len >= strlen(BYTE_ORDER_MARK) &&
	    !memcmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	if (end - line > SWGUARD_LINE_MAX)
		return swguard_fail(cause, -E2BIG, "the line is longer than 256 bytes");
	if (memchr(line, '\0', end - line))
		return swguard_fail(cause, -EINVAL, "a NUL byte: is this UTF-16, and not UTF-8?");

	for (; line < end && *line != '#'; line++) {
		if (is_blank(*line)) {
			after_blank = true;
			continue;
		}
		if (!isascii(*line) || !isprint(*line))
			return swguard_fail(cause, -EINVAL,
					    "a character that is not printable ASCII");
		if (after_blank && n && !strchr("=:+", *line) && !strchr("=:+", clean[n - 1]) &&
		    !(n == 1 && clean[0] == '-'))
			return swguard_fail(cause, -EINVAL,
					    "a space inside a name or target: one probe a line");
		clean[n++] = *line;
		after_blank = false;
	}
	clean[n] = '\0';
	return 0;
}

/*
 * tracefs lists an event for the entry and the exit of each system call. They are
 * not tracepoints, so rewrite such a target as the syscall: or sysret: that means the same.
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
	kind = strsep(&text, ":");
	if (text)
		swguard_parse_syscall_event(&kind, &text);
	if (!text || !*text)
		return swguard_fail(cause, -EINVAL, "expected [NAME=]KIND:TARGET, -NAME or -*");
	command->kind = swguard_kind_list_find(kind, cause);
	if (IS_ERR(command->kind))
		return PTR_ERR(command->kind);

	command->target = SWGUARD_NO_TARGET;
	command->target.text = text;
	strscpy(command->pieces, text, sizeof(command->pieces));
	err = command->kind->parse(&command->target, command->pieces, cause);
	if (err)
		return err;
	if (command->target.form == SWGUARD_TO_EXPAND) {
		command->verb = SWGUARD_ADD_EACH;
		if (!name)
			return 0;
		return swguard_fail(cause, -EINVAL,
				    "this glob makes a probe for each match, so it takes no NAME=");
	}
	return name ? swguard_parse_name(command->name, name, cause) :
		      swguard_parse_default_name(command, cause);
}

int swguard_parse_line(struct swguard_command *command, const char *line, size_t len,
		       const char **cause)
{
	int err = swguard_parse_clean(command->clean, line, len, cause);

	if (err)
		return err;
	if (!command->clean[0]) {
		command->verb = SWGUARD_NOTHING;
		return 0;
	}
	if (!strcmp(command->clean, "-*")) {
		command->verb = SWGUARD_REMOVE_ALL;
		return 0;
	}
	if (command->clean[0] == '-') {
		command->verb = SWGUARD_REMOVE;
		return swguard_parse_name(command->name, command->clean + 1, cause);
	}
	command->verb = SWGUARD_ADD;
	return swguard_parse_probe(command, cause);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_parse_line);
