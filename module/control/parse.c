// SPDX-License-Identifier: GPL-2.0
/* The syntax of one line. Each kind reads its own target. Nothing here changes any state. */

#include <linux/ctype.h>
#include <linux/string.h>

#include "control/kind_list.h"
#include "control/parse.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

/* perf would take swguard/NAME/ for a term, and never look for the event. */
static const char * const perf_terms[] = {
	"probe", "level_mask", "live", "refused", "config", "config1", "config2", "config3",
	"config4", "name", "period", "freq", "branch_type", "time", "nr", "inherit", "overwrite",
	"percore", "cpu", "event",
};

static bool is_word(char c)
{
	return c == '_' || (isascii(c) && isalnum(c));
}

static bool is_blank(char c)
{
	return isascii(c) && isspace(c);
}

/* Check a name, and copy it in lower case: perf finds no other. */
int swguard_parse_name(char *name, const char *text, const char **cause)
{
	size_t i;

	for (i = 0; text[i]; i++) {
		if (i == SWGUARD_NAME_MAX)
			return swguard_fail(cause, -ENAMETOOLONG,
					    "the name is longer than 63 characters");
		if (!is_word(text[i]))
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

/* Decimal, even with leading zeroes, or hexadecimal after 0x. Never negative. */
int swguard_parse_number(const char *text, long *number)
{
	int n;

	if (!isdigit(text[0]) || kstrtoint(text, strncasecmp(text, "0x", 2) ? 10 : 16, &n))
		return -EINVAL;
	*number = n;
	return 0;
}

/* Take a leading MODULE: off the text. The kernel spells a module's name with no dash. */
int swguard_parse_module(struct swguard_target *target, char **text, const char **cause)
{
	char *module, *c;

	if (!strchr(*text, ':'))
		return 0;
	module = strsep(text, ":");
	strreplace(module, '-', '_');
	for (c = module; is_word(*c); c++)
		;
	if (*c || c == module || c - module >= MODULE_NAME_LEN)
		return swguard_fail(cause, -EINVAL, "expected a module's name before the colon");
	if (!IS_ENABLED(CONFIG_MODULES))
		return swguard_fail(cause, -EOPNOTSUPP, "the kernel has no CONFIG_MODULES");
	target->module = module;
	return 0;
}

static int swguard_parse_name_after(struct swguard_command *command, const char *c,
				    const char **cause)
{
	char name[SWGUARD_NAME_MAX + sizeof("all")];
	size_t len = scnprintf(name, sizeof(name), "%s_", command->kind->name);

	for (; *c && len <= SWGUARD_NAME_MAX; c++) {
		if (*c == '*')
			len += scnprintf(name + len, sizeof(name) - len, "all");
		else
			name[len++] = is_word(*c) ? *c : '_';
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
		return swguard_parse_name_after(command, place, cause);
	}
	/* Where the whole target makes too long a name, leave out the module or the system. */
	if (colon && !swguard_parse_name_after(command, target->text, &ignored))
		return 0;
	return swguard_parse_name_after(command, colon ? colon + 1 : target->text, cause);
}

/* Copy what counts: no byte-order mark, no comment, and no blanks, which may not split a word. */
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
 * not tracepoints, so turn one into the probe that means the same.
 */
static void swguard_parse_syscall_event(const char **kind, char **text)
{
	char *event = *text + str_has_prefix(*text, "syscalls:");
	size_t entry = str_has_prefix(event, "sys_enter_");
	size_t exit = str_has_prefix(event, "sys_exit_");

	if (strcasecmp(*kind, "tracepoint") || !(entry || exit) || swguard_parse_is_glob(event))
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
	command->kind = swguard_kind_find(kind, cause);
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
EXPORT_SYMBOL_FOR_KUNIT(swguard_parse_line);
