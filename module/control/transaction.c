// SPDX-License-Identifier: GPL-2.0
/*
 * Adding and removing probes, whole or not at all. The lines of a change are
 * first worked out on names alone. Then all that can fail is done, and only
 * after that is anything removed. A fatal signal counts as one more failure.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/sched/signal.h>

#include "control/advice.h"
#include "perf/sysfs.h"
#include "control/attach.h"
#include "control/transaction.h"
#include "control/parse.h"
#include "core/registry.h"

struct swguard_change {
	struct list_head added, removed;	/* through batch_node */
	unsigned int nr_probes;			/* once it has been made */
	bool swept;				/* all that can be removed is in removed */
	bool killable;
	unsigned int matches;			/* of the glob that is being expanded */
	const char *cause;
	struct swguard_probe *culprit;		/* of a failed commit */
};

/* Under swguard_registry_mutex. */
static unsigned int nr_probes;
static u32 last_id;
static bool changes_allowed;

#define KILLED	"the caller was killed, and nothing has changed"

/* A change that is not killable cannot fail to begin. */
static int swguard_change_begin(struct swguard_change *change, bool killable)
{
	if (!killable)
		mutex_lock(&swguard_registry_mutex);
	else if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	*change = (struct swguard_change){
		.added = LIST_HEAD_INIT(change->added),
		.removed = LIST_HEAD_INIT(change->removed),
		.nr_probes = nr_probes,
		.killable = killable,
		.cause = "out of memory",
	};
	return 0;
}

/* For between the steps of a change, any of which can be long. */
static int swguard_change_pause(struct swguard_change *change)
{
	cond_resched();
	if (change->killable && fatal_signal_pending(current))
		return swguard_fail(&change->cause, -EINTR, KILLED);
	return 0;
}

static void swguard_change_discard(struct swguard_probe *probe)
{
	list_del(&probe->batch_node);
	swguard_registry_unname(probe);
	swguard_alias_remove(probe);
	swguard_attach_drop_all(probe);
	swguard_probe_put(probe);
}

/* Whatever is still in added was not published, and in removed, not withdrawn. */
static void swguard_change_end(struct swguard_change *change)
{
	struct swguard_probe *probe, *next;

	list_for_each_entry_safe(probe, next, &change->added, batch_node)
		swguard_change_discard(probe);
	list_for_each_entry(probe, &change->removed, batch_node)
		probe->leaving = false;
	swguard_attach_flush(change->killable);
	mutex_unlock(&swguard_registry_mutex);
}

static int swguard_change_add(struct swguard_change *change, const struct swguard_kind *kind,
			      const char *name, const struct swguard_target *target)
{
	struct swguard_probe *probe = swguard_registry_find(name, false);

	if (!changes_allowed)
		return swguard_fail(&change->cause, -ENODEV, "swguard has not started");
	if (probe) {
		if (probe->kind == kind && !swguard_probe_is_created(probe) &&
		    probe->target.number == target->number &&
		    !strcmp(probe->target.module, target->module) &&
		    !strcmp(probe->target.symbol, target->symbol))
			return 0;
		return swguard_fail(&change->cause, -EEXIST, "another probe has this name");
	}
	if (change->nr_probes == SWGUARD_PROBES_MAX)
		return swguard_fail(&change->cause, -ENOSPC, "there are 1024 probes already");

	probe = swguard_probe_alloc(kind, name, target);
	if (!probe)
		return -ENOMEM;
	swguard_registry_name(probe);
	list_add_tail(&probe->batch_node, &change->added);
	change->nr_probes++;
	return 0;
}

static void swguard_change_remove(struct swguard_change *change, struct swguard_probe *probe)
{
	change->nr_probes--;
	if (!probe->id) {	/* added by an earlier line */
		swguard_change_discard(probe);
		return;
	}
	probe->leaving = true;
	list_add_tail(&probe->batch_node, &change->removed);
}

static int swguard_change_remove_named(struct swguard_change *change, const char *name)
{
	struct swguard_probe *probe = swguard_registry_find(name, false);

	if (!probe)
		return swguard_fail(&change->cause, -ENOENT, "no probe has this name");
	if (swguard_probe_is_created(probe))
		return swguard_fail(&change->cause, -EPERM,
				    "only the module that created this probe can remove it");
	swguard_change_remove(change, probe);
	return 0;
}

static void swguard_change_sweep(struct swguard_change *change)
{
	struct swguard_probe *probe, *next;

	list_for_each_entry_safe(probe, next, &change->added, batch_node)
		swguard_change_remove(change, probe);
	if (change->swept)
		return;
	swguard_for_each_probe(probe)
		if (!probe->leaving && !swguard_probe_is_created(probe))
			swguard_change_remove(change, probe);
	change->swept = true;
}

static int swguard_change_prepare(struct swguard_change *change, struct swguard_probe *probe)
{
	int err = 0;

	if (last_id == U32_MAX)
		return swguard_fail(&change->cause, -ENOSPC, "all ids have been used");
	probe->id = ++last_id;
	/* A probe that takes over a name gets its file, once nothing can fail. */
	if (!swguard_registry_find(probe->name, true))
		err = swguard_alias_add(probe);
	return err ?: swguard_attach(probe, &change->cause);
}

static int swguard_change_commit(struct swguard_change *change)
{
	struct swguard_probe *probe, *next, *heir;
	int err;

	list_for_each_entry(probe, &change->added, batch_node) {
		change->culprit = probe;
		err = swguard_change_prepare(change, probe) ?: swguard_change_pause(change);
		if (err)
			return err;
	}
	change->culprit = swguard_registry_swap(&change->added, &change->removed);
	if (change->culprit)
		return swguard_fail(&change->cause, -EBUSY, "a perf event is using this probe");

	nr_probes = change->nr_probes;
	list_for_each_entry(probe, &change->added, batch_node)
		swguard_advise(probe);
	INIT_LIST_HEAD(&change->added);
	list_for_each_entry_safe(probe, next, &change->removed, batch_node) {
		heir = swguard_registry_find(probe->name, false);
		if (heir)
			swguard_alias_move(heir, probe);
		swguard_change_discard(probe);
	}
	return 0;
}

/* One match of a glob. Its line has no wildcard, and so adds a single probe. */
static int swguard_change_match(const char *line, void *data)
{
	static struct swguard_command command;	/* under swguard_registry_mutex */
	struct swguard_change *change = data;
	int err;

	change->matches++;
	err = swguard_parse_line(&command, line, strlen(line), &change->cause) ?:
	      swguard_change_add(change, command.kind, command.name, &command.target);
	if (!err)
		return swguard_change_pause(change);
	return swguard_fail(&change->cause, err, swguard_cause("at %s: %s", line, change->cause));
}

static int swguard_change_add_each(struct swguard_change *change,
				   const struct swguard_command *command)
{
	int err;

	change->matches = 0;
	err = command->kind->expand(command->kind, &command->target, swguard_change_match, change);
	if (!err && !change->matches)
		return swguard_fail(&change->cause, -ENOENT, "the glob matches nothing");
	return err;
}

static int swguard_change_line(struct swguard_change *change, const char *line, size_t len)
{
	static struct swguard_command command;	/* under swguard_registry_mutex */
	int err = swguard_parse_line(&command, line, len, &change->cause);

	if (err)
		return err;
	switch (command.verb) {
	case SWGUARD_ADD:
		return swguard_change_add(change, command.kind, command.name, &command.target);
	case SWGUARD_ADD_EACH:
		return swguard_change_add_each(change, &command);
	case SWGUARD_REMOVE:
		return swguard_change_remove_named(change, command.name);
	case SWGUARD_REMOVE_ALL:
		swguard_change_sweep(change);
		break;
	case SWGUARD_NOTHING:
		break;
	}
	return 0;
}

static size_t swguard_change_line_length(const char *text, size_t len, const char *ends)
{
	size_t n = 0;

	while (n < len && !(text[n] && strchr(ends, text[n])))
		n++;
	return n;
}

int swguard_change_apply(const char *text, size_t len, const char *ends,
			 struct swguard_refusal *refusal)
{
	struct swguard_change change;
	struct swguard_probe *probe;
	size_t at, n;
	int err;

	refusal->len = 0;
	strscpy(refusal->cause, KILLED, sizeof(refusal->cause));
	err = swguard_change_begin(&change, true);
	if (err)
		return err;
	for (at = 0; at < len && !err; at += n + 1) {
		n = swguard_change_line_length(text + at, len - at, ends);
		err = swguard_change_line(&change, text + at, n) ?: swguard_change_pause(&change);
		if (err) {
			refusal->len = min(n, sizeof(refusal->text));
			memcpy(refusal->text, text + at, refusal->len);
		}
	}
	if (!err) {
		err = swguard_change_commit(&change);
		probe = change.culprit;
		if (err)
			refusal->len = scnprintf(refusal->text, sizeof(refusal->text), "%s=%s:%s",
						 probe->name, probe->kind->name,
						 probe->target.text);
	}
	strscpy(refusal->cause, change.cause, sizeof(refusal->cause));
	swguard_change_end(&change);
	return err;
}
EXPORT_SYMBOL_FOR_KUNIT(swguard_change_apply);

struct swguard_probe *swguard_change_add_one(const struct swguard_kind *kind, const char *name,
					     const char **cause)
{
	const struct swguard_target nothing = SWGUARD_NO_TARGET;
	struct swguard_change change;
	struct swguard_probe *probe;
	int err;

	err = swguard_change_begin(&change, true);
	if (err)
		return ERR_PTR(swguard_fail(cause, err, KILLED));
	err = swguard_change_add(&change, kind, name, &nothing) ?: swguard_change_commit(&change);
	probe = err ? ERR_PTR(err) : swguard_registry_find(name, false);
	*cause = change.cause;
	swguard_change_end(&change);
	return probe;
}

/* For a created probe, which no event keeps from going. */
void swguard_change_remove_one(struct swguard_probe *probe)
{
	struct swguard_change change;

	swguard_change_begin(&change, false);
	swguard_change_remove(&change, probe);
	swguard_change_commit(&change);
	swguard_change_end(&change);
}

/* At unload: no event is open, and a created probe that is left has lost its owner. */
void swguard_change_remove_all(void)
{
	struct swguard_change change;
	struct swguard_probe *probe;

	swguard_change_begin(&change, false);
	swguard_for_each_probe(probe) {
		if (swguard_probe_is_created(probe))
			pr_notice("probe %s was never destroyed\n", probe->name);
		swguard_change_remove(&change, probe);
	}
	WARN_ON_ONCE(swguard_change_commit(&change));
	swguard_change_end(&change);
}

void swguard_change_allow(bool allowed)
{
	mutex_lock(&swguard_registry_mutex);
	changes_allowed = allowed;
	mutex_unlock(&swguard_registry_mutex);
}

void swguard_change_log(const char *text, size_t len, const char *cause)
{
	pr_err("\"%*pE\": %s\n", (int)min_t(size_t, len, SWGUARD_LINE_MAX), text, cause);
}
