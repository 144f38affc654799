// SPDX-License-Identifier: GPL-2.0
/*
 * Adding and removing probes, whole or not at all.
 *
 * One write to the file "probes" is one transaction, which has three steps:
 *  1. Each line is parsed, and puts probes on the list "added" or "removed". Their fields are
 *     compiled, but nothing is attached.
 *  2. All that can fail is done: each added probe gets its id, its sysfs file and its hooks.
 *  3. The added probes are published and the removed ones withdrawn, with their trace events: see
 *     publish.c. Only after that are the removed probes detached.
 * An error or a fatal signal before the end of step 3 discards the added probes, and leaves
 * the removed ones untouched.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/glob.h"
#include "control/advice.h"
#include "control/attach.h"
#include "control/bind.h"
#include "control/caret.h"
#include "control/error_log.h"
#include "control/parse.h"
#include "control/place.h"
#include "control/publish.h"
#include "control/transaction.h"
#include "core/cause.h"
#include "core/registry.h"
#include "core/suite_exports.h"
#include "fields/fetch.h"
#include "fields/parse.h"
#include "fields/typed.h"
#include "perf/sysfs.h"
#include "trace/probe_event.h"
#include "types/catalog.h"

/**
 * struct swguard_transaction - one change to the set of probes, under swguard_registry_mutex
 * @change: the probes that are added and removed, and the last error
 * @nr_probes: how many probes there will be if the transaction commits
 * @all_removed: a line "-*" has put every published probe that it covers on the list
 * @killable: a fatal signal fails the transaction
 * @matches: how many lines the glob that is being expanded has made
 * @glob: the line of that glob
 */
struct swguard_transaction {
	struct swguard_change change;
	unsigned int nr_probes;
	bool all_removed;
	bool killable;
	unsigned int matches;
	struct swguard_command *glob;
};

/* Under swguard_registry_mutex. */
static unsigned int nr_probes;
static u32 last_id;
static struct swguard_command line_command;
static bool adding_allowed;

#define NAME_TAKEN	"another probe has this name"
#define KILLED		"the caller was killed, and nothing has changed"

/* Take the mutex. This can fail only if the transaction is killable. */
static int swguard_transaction_begin(struct swguard_transaction *txn, bool killable)
{
	if (!killable)
		mutex_lock(&swguard_registry_mutex);
	else if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	*txn = (struct swguard_transaction){
		.change.added = LIST_HEAD_INIT(txn->change.added),
		.change.removed = LIST_HEAD_INIT(txn->change.removed),
		.change.cause = "out of memory",
		.nr_probes = nr_probes,
		.killable = killable,
	};
	return 0;
}

/* One line or probe can take seconds, so call this after each: it lets a fatal signal through. */
static int swguard_transaction_yield(struct swguard_transaction *txn)
{
	cond_resched();
	if (txn->killable && fatal_signal_pending(current))
		return swguard_fail(&txn->change.cause, -EINTR, KILLED);
	return 0;
}

/* Release a probe that is not in the registry's list. Its hooks are detached at the end. */
static void swguard_transaction_discard(struct swguard_probe *probe)
{
	list_del(&probe->batch_node);
	swguard_registry_remove_name(probe);
	swguard_sysfs_remove_name(probe);
	swguard_attach_end(probe);
	swguard_probe_put(probe);
}

/* A commit empties both lists. Roll back any probe that is still on them, and drop the mutex. */
static void swguard_transaction_end(struct swguard_transaction *txn)
{
	struct swguard_probe *probe, *next;

	list_for_each_entry_safe(probe, next, &txn->change.added, batch_node)
		swguard_transaction_discard(probe);
	list_for_each_entry(probe, &txn->change.removed, batch_node)
		probe->removing = false;
	swguard_catalog_release();
	swguard_attach_flush(txn->killable);
	mutex_unlock(&swguard_registry_mutex);
}

/* Add a probe whose name is free. It takes over @fields, which may be NULL, even after an error. */
static int swguard_transaction_add(struct swguard_transaction *txn, const struct swguard_kind *kind,
				   const char *name, const struct swguard_target *target,
				   const struct swguard_fields *fields)
{
	struct swguard_probe *probe = NULL;
	int err = -ENOMEM;

	if (!adding_allowed)
		err = swguard_fail(&txn->change.cause, -ENODEV, "swguard has not started");
	else if (swguard_registry_find(name, false))
		err = swguard_fail(&txn->change.cause, -EEXIST, NAME_TAKEN);
	else if (txn->nr_probes == SWGUARD_PROBES_MAX)
		err = swguard_fail(&txn->change.cause, -ENOSPC, "there are 1024 probes already");
	else if (fields && fields->nr_fields && !strcmp(name, "swguard"))
		err = swguard_fail(&txn->change.cause, -EINVAL, SWGUARD_EVENT_NAME_TAKEN);
	else if (!fields || !swguard_fetch_prepare(fields))
		probe = swguard_probe_alloc(kind, name, target);
	if (!probe) {
		kvfree(fields);
		return err;
	}
	swguard_registry_add_name(probe);
	list_add_tail(&probe->batch_node, &txn->change.added);
	txn->nr_probes++;
	if (fields)
		swguard_fields_give(probe, fields);
	if (!SWGUARD_CAN_ADD_EVENTS || !fields || !fields->nr_fields)
		return 0;
	probe->event = swguard_probe_event_alloc(probe, fields);
	return probe->event ? 0 : -ENOMEM;
}

/* Returns the probe of the line's name, if a line has added it with the same kind and target. */
static struct swguard_probe *swguard_transaction_find_twin(const struct swguard_command *command)
{
	struct swguard_probe *probe = swguard_registry_find(command->name, false);
	const struct swguard_target *target = &command->target;

	if (probe && probe->kind == command->kind && !swguard_probe_is_owned(probe) &&
	    probe->target.number == target->number &&
	    probe->target.maxactive == target->maxactive &&
	    swguard_scope_is(probe, &command->within) &&
	    !strcmp(probe->target.module, target->module) &&
	    !strcmp(probe->target.symbol, target->symbol))
		return probe;
	return NULL;
}

/* Repeating a probe that exists, with fields that are spelled or that work alike, does nothing. */
static int swguard_transaction_add_line(struct swguard_transaction *txn,
					struct swguard_command *command)
{
	struct swguard_probe *twin = swguard_transaction_find_twin(command);
	struct swguard_bind request = { twin ? NULL : command->name, command->kind,
					&command->target };
	struct swguard_fields *fields = NULL;
	int err;

	if (twin && (!strcmp(twin->target.tail, command->target.tail) ||
		     (!twin->fields && command->within.stands_alone)))
		return 0;
	if (*command->target.tail && !command->within.stands_alone)
		fields = swguard_bind(&request);
	if (IS_ERR(fields)) {
		command->wrong = request.wrong;
		return swguard_fail(&txn->change.cause, PTR_ERR(fields), request.cause);
	}
	if (twin && twin->fields && fields && !(fields->uses & SWGUARD_USES_GUESSES) &&
	    swguard_fields_equal(twin->fields, fields)) {
		kvfree(fields);
		return 0;
	}
	command->target.needs = request.needs;
	err = swguard_transaction_add(txn, command->kind, command->name, &command->target, fields);
	return err ?: swguard_scope_give(&txn->change.added, &command->within);
}

static void swguard_transaction_remove(struct swguard_transaction *txn, struct swguard_probe *probe)
{
	txn->nr_probes--;
	/* A probe without an id was added by an earlier line of this transaction. */
	if (!probe->id) {
		swguard_transaction_discard(probe);
		return;
	}
	probe->removing = true;
	list_add_tail(&probe->batch_node, &txn->change.removed);
}

static int swguard_transaction_remove_named(struct swguard_transaction *txn, const char *name)
{
	struct swguard_probe *probe = swguard_registry_find(name, false);

	if (!probe)
		return swguard_fail(&txn->change.cause, -ENOENT, "no probe has this name");
	if (swguard_probe_is_owned(probe))
		return swguard_fail(&txn->change.cause, -EPERM,
				    "only the module that made this probe can remove it");
	swguard_transaction_remove(txn, probe);
	return 0;
}

/* Remove each probe whose name matches, but no owned one. "-*" may find nothing to remove. */
static int swguard_transaction_remove_each(struct swguard_transaction *txn, const char *glob)
{
	unsigned int before = txn->nr_probes;
	struct swguard_probe *probe, *next;
	bool all = !strcmp(glob, "*");

	list_for_each_entry_safe(probe, next, &txn->change.added, batch_node)
		if (swguard_glob_match(glob, probe->name))
			swguard_transaction_remove(txn, probe);
	swguard_for_each_probe(probe) {
		if (txn->all_removed)
			break;
		if (!probe->removing && !swguard_probe_is_owned(probe) &&
		    swguard_glob_match(glob, probe->name))
			swguard_transaction_remove(txn, probe);
	}
	txn->all_removed |= all;
	if (!all && txn->nr_probes == before)
		return swguard_fail(&txn->change.cause, -ENOENT,
				    "the glob matches the name of no probe that a line has added");
	return 0;
}

static int swguard_transaction_prepare(struct swguard_transaction *txn, struct swguard_probe *probe)
{
	int err = 0;

	if (last_id == U32_MAX)
		return swguard_fail(&txn->change.cause, -ENOSPC, "all ids have been used");
	probe->id = ++last_id;
	/* A probe that replaces another of its name takes over that sysfs file after the commit. */
	if (!swguard_registry_find(probe->name, true))
		err = swguard_sysfs_add_name(probe);
	return err ?: swguard_attach(probe, &txn->change.cause);
}

static int swguard_transaction_commit(struct swguard_transaction *txn)
{
	struct swguard_probe *probe, *next, *successor;
	int err;

	list_for_each_entry(probe, &txn->change.added, batch_node) {
		txn->change.failed_probe = probe;
		err = swguard_transaction_prepare(txn, probe) ?: swguard_transaction_yield(txn);
		if (err)
			return err;
	}
	list_for_each_entry(probe, &txn->change.added, batch_node) {
		txn->change.failed_probe = probe;
		err = swguard_attach_start(probe, &txn->change.cause) ?:
		      swguard_transaction_yield(txn);
		if (err)
			return err;
	}
	err = swguard_publish(&txn->change);
	if (err)
		return err;

	nr_probes = txn->nr_probes;
	list_for_each_entry(probe, &txn->change.added, batch_node)
		swguard_advise(probe);
	INIT_LIST_HEAD(&txn->change.added);
	list_for_each_entry_safe(probe, next, &txn->change.removed, batch_node) {
		successor = swguard_registry_find(probe->name, false);
		if (successor)
			swguard_sysfs_move_name(successor, probe);
		swguard_transaction_discard(probe);
	}
	return 0;
}

/* Add one match of a glob. The kind has made a line for it, which has no wildcard. */
static int swguard_transaction_match(const char *line, void *data)
{
	static struct swguard_command command;	/* under swguard_registry_mutex */
	static char whole[SWGUARD_LINE_MAX + 2];	/* so too; the parser refuses it if full */
	struct swguard_transaction *txn = data;
	size_t len;
	int err;

	txn->matches++;
	len = scnprintf(whole, sizeof(whole), "%s %s", line, txn->glob->tail);
	err = swguard_parse_line(&command, whole, len, &txn->change.cause) ?:
	      swguard_transaction_add_line(txn, &command);
	if (!err)
		return swguard_transaction_yield(txn);
	if (command.tidied && *command.tail && command.wrong >= command.tail)
		txn->glob->wrong = txn->glob->tail + (command.wrong - command.tail);
	txn->change.cause = swguard_cause("at %s: %s", line, txn->change.cause);
	return err;
}

static int swguard_transaction_add_each(struct swguard_transaction *txn,
					struct swguard_command *command)
{
	int err;

	swguard_fields_tidy(command->tail); /* as each match will, which keeps an error's offset */
	txn->matches = 0;
	txn->glob = command;
	err = command->kind->expand(command->kind, &command->target, swguard_transaction_match,
				    txn);
	if (!err && !txn->matches)
		return swguard_fail(&txn->change.cause, -ENOENT, "the glob matches nothing");
	return err;
}

static int swguard_transaction_command(struct swguard_transaction *txn,
				       struct swguard_command *command)
{
	int err = 0;

	switch (command->verb) {
	case SWGUARD_ADD:
		if (IS_ENABLED(CONFIG_KPROBES))
			err = swguard_place_settle(command, &txn->change.cause);
		return err ?: swguard_transaction_add_line(txn, command);
	case SWGUARD_ADD_EACH:
		return swguard_transaction_add_each(txn, command);
	case SWGUARD_REMOVE:
		return swguard_transaction_remove_named(txn, command->name);
	case SWGUARD_REMOVE_EACH:
		return swguard_transaction_remove_each(txn, command->name);
	case SWGUARD_NOTHING:
		break;
	}
	return 0;
}

static int swguard_transaction_line(struct swguard_transaction *txn, const char *line, size_t len,
				    int (*carry_out)(struct swguard_transaction *txn,
						     struct swguard_command *command))
{
	int err = swguard_parse_line(&line_command, line, len, &txn->change.cause) ?:
		  carry_out(txn, &line_command) ?: swguard_transaction_yield(txn);
	size_t bom = swguard_parse_bom_length(line, len);

	if (err)
		swguard_error_log_add(line + bom, len - bom,
				      swguard_caret_in_line(&line_command, line, len) - bom,
				      txn->change.cause);
	return err;
}

static void swguard_transaction_blame_probe(const struct swguard_change *change, int err)
{
	static char line[SWGUARD_LINE_MAX + 1];	/* under swguard_registry_mutex */
	const struct swguard_probe *probe = change->failed_probe;

	swguard_parse_list(line, sizeof(line), probe->name, probe->kind, &probe->target);
	swguard_error_log_add(line, strlen(line),
			      swguard_caret_in_listing(line, probe, err, change->cause),
			      change->cause);
}

/* A comma in a quoted string does not end an item. A comment has no quoted strings. */
static size_t swguard_transaction_line_length(const char *text, size_t len, const char *ends)
{
	bool in_comment = false;
	char quote = '\0';
	size_t n;

	for (n = 0; n < len; n++) {
		if (text[n] && strchr(quote ? SWGUARD_LINE_ENDS : ends, text[n]))
			break;
		in_comment |= !quote && text[n] == '#';
		if (!in_comment)
			quote = swguard_parse_quote(quote, text[n]);
	}
	return n;
}

/**
 * swguard_transaction_apply() - carry out a list of lines
 * @text: the lines, which need no NUL after them
 * @len: the length of @text
 * @ends: the characters that end a line
 *
 * Context: Process context. May sleep.
 * Return: 0; or an errno if nothing has changed, and the cause has been logged.
 */
int swguard_transaction_apply(const char *text, size_t len, const char *ends)
{
	struct swguard_transaction txn;
	int err = swguard_transaction_begin(&txn, true);
	size_t at, n;

	if (err) {
		swguard_error_print("", 0, KILLED);
		return err;
	}
	for (at = 0; at < len && !err; at += n + 1) {
		n = swguard_transaction_line_length(text + at, len - at, ends);
		err = swguard_transaction_line(&txn, text + at, n, swguard_transaction_command);
	}
	if (!err) {
		err = swguard_transaction_commit(&txn);
		if (err)
			swguard_transaction_blame_probe(&txn.change, err);
	}
	swguard_transaction_end(&txn);
	return err;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_transaction_apply);

/* Add one probe that has no target, and is typed if @type is not NULL. Or return an ERR_PTR(). */
struct swguard_probe *swguard_transaction_create(const struct swguard_kind *kind, const char *name,
						 const struct swguard_probe_type *type,
						 char cause[SWGUARD_CAUSE_MAX])
{
	struct swguard_fields *fields = NULL;
	const struct swguard_target nothing = SWGUARD_NO_TARGET;
	struct swguard_transaction txn;
	struct swguard_probe *probe;
	int err;

	strscpy(cause, KILLED, SWGUARD_CAUSE_MAX);
	err = swguard_transaction_begin(&txn, true);
	if (err)
		return ERR_PTR(err);
	if (type)
		fields = swguard_typed_describe(type->members, type->nr_members, &txn.change.cause);
	err = PTR_ERR_OR_ZERO(fields) ?:
	      swguard_transaction_add(&txn, kind, name, &nothing, fields) ?:
	      swguard_transaction_commit(&txn);
	probe = err ? ERR_PTR(err) : swguard_registry_find(name, false);
	if (err)
		strscpy(cause, txn.change.cause, SWGUARD_CAUSE_MAX);
	swguard_transaction_end(&txn);
	return probe;
}

/* Any number of modules can attach the same line, so a default name that is taken gets a number. */
static void swguard_transaction_make_name_free(char *name)
{
	size_t len = min(strlen(name), SWGUARD_NAME_MAX - strlen("_1024"));
	unsigned int n;

	for (n = 2; swguard_registry_find(name, false); n++)
		snprintf(name + len, SWGUARD_NAME_MAX + 1 - len, "_%u", n);
}

static int swguard_transaction_add_owned(struct swguard_transaction *txn,
					 struct swguard_command *command)
{
	struct swguard_probe *probe;
	int err;

	if (command->verb != SWGUARD_ADD)
		return swguard_fail(&txn->change.cause, -EINVAL,
				    "expected a line that adds exactly one probe");
	if (!command->named)
		swguard_transaction_make_name_free(command->name);
	else if (swguard_registry_find(command->name, false))
		return swguard_fail(&txn->change.cause, -EEXIST, NAME_TAKEN);
	err = swguard_transaction_command(txn, command);
	if (err)
		return err;
	probe = list_first_entry(&txn->change.added, struct swguard_probe, batch_node);
	probe->at_attach = kzalloc(sizeof(*probe->at_attach), GFP_KERNEL);
	return probe->at_attach ? 0 : swguard_fail(&txn->change.cause, -ENOMEM, "out of memory");
}

/* Add the probe of one line, for a module to own. Or log the cause, and return an ERR_PTR(). */
struct swguard_probe *swguard_transaction_attach(const char *line, size_t len)
{
	struct swguard_probe *probe = NULL;
	struct swguard_transaction txn;
	int err = swguard_transaction_begin(&txn, true);

	if (err)
		return ERR_PTR(err);
	err = swguard_transaction_line(&txn, line, len, swguard_transaction_add_owned);
	if (!err) {
		probe = list_first_entry(&txn.change.added, struct swguard_probe, batch_node);
		err = swguard_transaction_commit(&txn);
		if (err)
			swguard_transaction_blame_probe(&txn.change, err);
	}
	swguard_transaction_end(&txn);
	return err ? ERR_PTR(err) : probe;
}

/* Remove an owned probe. This cannot fail, because none of its users blocks it. */
void swguard_transaction_destroy(struct swguard_probe *probe)
{
	struct swguard_transaction txn;

	swguard_transaction_begin(&txn, false);
	swguard_transaction_remove(&txn, probe);
	swguard_transaction_commit(&txn);
	swguard_transaction_end(&txn);
}

/*
 * Remove every probe, as swguard unloads. An open perf event, an enabled trace event or the owner
 * of a probe would pin the module, so there are none: an owned probe that is left was leaked.
 */
void swguard_transaction_remove_all(void)
{
	struct swguard_transaction txn;
	struct swguard_probe *probe;
	int err;

	swguard_transaction_begin(&txn, false);
	swguard_for_each_probe(probe) {
		if (swguard_probe_is_owned(probe))
			pr_notice("probe %s was never destroyed\n", probe->name);
		swguard_transaction_remove(&txn, probe);
	}
	/* Removing trace events takes a little memory, and unloading cannot fail. */
	while ((err = swguard_transaction_commit(&txn)) == -ENOMEM)
		schedule_timeout_uninterruptible(1);
	WARN_ON_ONCE(err);
	swguard_transaction_end(&txn);
}

void swguard_transaction_allow(bool allowed)
{
	mutex_lock(&swguard_registry_mutex);
	adding_allowed = allowed;
	mutex_unlock(&swguard_registry_mutex);
}
