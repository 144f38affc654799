// SPDX-License-Identifier: GPL-2.0
/*
 * Rewriting a line of tracefs's kprobe_events in our own syntax, so that what "perf probe -D"
 * prints can be pasted. The fetches need no rewriting, except that tracefs gives them other names.
 *
 *   p[:[GROUP/][NAME]] TARGET[%return] [[FIELD=]FETCH[:TYPE]]...
 *   r[MAXACTIVE][:[GROUP/][NAME]] TARGET[+0] [[FIELD=]FETCH[:TYPE]]...
 *   -:[GROUP/]NAME
 */

#include <linux/kernel.h>
#include <linux/string.h>

#include "control/kprobe_events.h"
#include "core/cause.h"
#include "core/word.h"
#include "fields/parse.h"

/* The first letters of the other lines of tracefs's dynamic_events. */
#define OTHER_EVENTS	"efstu"

static size_t swguard_kprobe_events_verb_length(const char *line)
{
	return 1 + strspn(line + 1, "0123456789");
}

/* Our own syntax has "p = kprobe:f", with blanks around the =, and "- p". */
bool swguard_kprobe_events_owns(const char *line)
{
	const char *rest;

	if (*line == '-')
		return line[1] == ':';
	if (!*line || !strchr("pr" OTHER_EVENTS, *line))
		return false;
	rest = line + swguard_kprobe_events_verb_length(line);
	return *rest == ':' || (*rest == ' ' && rest[1] != '=');
}

/* If the text ends with the suffix, cut the suffix off. */
static bool swguard_kprobe_events_cut(char *text, const char *suffix)
{
	size_t len = strlen(text), suffix_len = strlen(suffix);

	if (len < suffix_len || strcmp(text + len - suffix_len, suffix))
		return false;
	text[len - suffix_len] = '\0';
	return true;
}

/* Whether a fetch has a name in tracefs: one that is given, or that of the argument which it is. */
static bool swguard_kprobe_events_is_named(const char *word)
{
	return word[strcspn(word, "=\"")] == '=' || !strcmp(word, "$arg*") ||
	       (!isdigit(*word) && swguard_is_word(*word) &&
		strchr(":", word[swguard_word_length(word)]));
}

/* Append the fetches. As in tracefs, the Nth is named argN if it has no name. */
static void swguard_kprobe_events_fetches(char *ours, size_t size, char *rest)
{
	size_t len = strlen(ours);
	unsigned int n;
	char *word = NULL;

	for (n = 1; rest && !swguard_fields_at_filter(rest); n++) {
		bool is_scope = word && swguard_fields_at_within(word);

		word = strsep(&rest, " ");
		if (is_scope || swguard_kprobe_events_is_named(word))
			len += scnprintf(ours + len, size - len, " %s", word);
		else
			len += scnprintf(ours + len, size - len, " arg%u=%s", n, word);
	}
	if (rest)
		scnprintf(ours + len, size - len, " %s", rest);
}

/* This cuts @line up. A result that does not fit in @size is cut short. */
int swguard_kprobe_events_translate(char *ours, size_t size, char *line, const char **cause)
{
	char *event = strsep(&line, " "), *verb = strsep(&event, ":"), *target = strsep(&line, " ");
	const char *name = event ?: "", *maxactive = verb + 1;
	bool on_return;

	if (strchr(name, '/'))
		name = strchr(name, '/') + 1;
	if (*verb == '-') {
		if (!*name || target)
			return swguard_fail(cause, -EINVAL,
					    "removing a whole group, or one place of an event, is not supported");
		scnprintf(ours, size, "-%s", name);
		return 0;
	}
	if (strchr(OTHER_EVENTS, *verb))
		return swguard_fail(cause, -EINVAL,
				    "fprobe, tprobe, eprobe, synthetic and user events are not supported, only p: and r:");
	if (!target)
		return swguard_fail(cause, -EINVAL, "expected p:NAME SYMBOL or r:NAME SYMBOL");
	if (strchr(target, '/'))
		return swguard_fail_at(cause, -EINVAL, target, "a uprobe is not supported");
	if (strchr(name, '=') || strchr(target, '='))
		return swguard_fail(cause, -EINVAL, "expected a symbol before the fields");

	on_return = swguard_kprobe_events_cut(target, "%return") || *verb == 'r';
	if (on_return)
		swguard_kprobe_events_cut(target, "+0");
	scnprintf(ours, size, "%s%s%s:%s%s%s", name, *name ? "=" : "",
		  on_return ? "kretprobe" : "kprobe", target, *maxactive ? " maxactive=" : "",
		  maxactive);
	swguard_kprobe_events_fetches(ours, size, line);
	return 0;
}
