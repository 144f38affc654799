// SPDX-License-Identifier: GPL-2.0
/*
 * From the "within" of a line to its scope. That is a hidden probe, so it waits for a module,
 * follows it, and counts its misses as any other does.
 */

#include "control/scope.h"
#include "core/cause.h"
#include "fields/parse.h"
#include "sources/kinds.h"

int swguard_scope_parse(struct swguard_within *within, const char *tail, const char **wrong,
			const char **cause)
{
	const char *keyword = swguard_fields_find_within(tail), *word, *rest;
	size_t len;

	within->target = SWGUARD_NO_TARGET;
	within->stands_alone = false;
	if (!keyword)
		return 0;
	word = skip_spaces(keyword + strlen("within"));
	len = strcspn(word, " ");
	rest = swguard_fields_skip_within(keyword);
	*wrong = keyword;
	if (!SWGUARD_HAS_OPEN_CALLS)
		return swguard_fail(cause, -EOPNOTSUPP, SWGUARD_NO_OPEN_CALLS);
	if (!len || swguard_fields_at_filter(word))
		return swguard_fail(cause, -EINVAL, "expected within [MODULE:]GLOB");
	*wrong = swguard_fields_find_within(rest);
	if (*wrong)
		return swguard_fail(cause, -EINVAL, "a line has only one \"within\"");
	*wrong = word;
	if (len > SWGUARD_TARGET_MAX)
		return swguard_fail(cause, -E2BIG, "the target is longer than 256 bytes");
	within->stands_alone = keyword == tail && !*rest;
	scnprintf(within->text, sizeof(within->text), "%.*s", (int)len, word);
	strscpy(within->pieces, within->text, sizeof(within->pieces));
	within->target.text = within->text;
	return swguard_within_kind.parse(&within->target, within->pieces, cause);
}

bool swguard_scope_is(const struct swguard_probe *probe, const struct swguard_within *within)
{
	if (!probe->scope)
		return !*within->target.text;
	return !strcmp(probe->scope->target.module, within->target.module) &&
	       !strcmp(probe->scope->target.symbol, within->target.symbol);
}

/* The probes of one write share a scope, so that "tracepoint:* within f" hooks f once. */
int swguard_scope_give(struct list_head *added, const struct swguard_within *within)
{
	struct swguard_probe *probe = list_last_entry(added, struct swguard_probe, batch_node);
	char name[SWGUARD_NAME_MAX + 1];
	struct swguard_probe *other, *scope;
	static u32 last_id;

	if (!SWGUARD_HAS_OPEN_CALLS || !*within->target.text)
		return 0;
	list_for_each_entry_reverse(other, added, batch_node) {
		if (!swguard_scope_is(other, within))
			continue;
		refcount_inc(&other->scope->refs);
		swguard_probe_set_scope(probe, other->scope);
		return 0;
	}
	scnprintf(name, sizeof(name), "within %s", within->target.text);
	scope = swguard_probe_alloc(&swguard_within_kind, name, &within->target);
	if (!scope)
		return -ENOMEM;
	scope->id = ++last_id;
	swguard_probe_set_scope(probe, scope);
	return 0;
}
