// SPDX-License-Identifier: GPL-2.0
/*
 * Compiling a probe's fields for each of its callees.
 *
 * One probe can cover many functions, in which one name means different registers and types. It has
 * one trace event, though. So the fields are compiled twice for each callee: first to choose types
 * that suit them all, and then to fit those. Callees whose results are equal share one.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/list_sort.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "control/bind.h"
#include "core/module_list.h"
#include "fields/parse.h"
#include "fields/variants.h"
#include "sources/callees.h"
#include "sources/syntax.h"
#include "types/catalog.h"

/* How many callees of a glob the log names for lacking a name. */
#define NAMED_MAX	256

/* How many arguments $arg* has while they are not known. */
#define GUESSED_ARGUMENTS	6

struct swguard_bind_callee {
	struct list_head node;
	unsigned long first, last;
	struct swguard_signature signature;
	char name[];
};

/**
 * struct swguard_binder - the state of one swguard_bind()
 * @request: what is asked
 * @scope: the scope of each compilation
 * @callees: the struct swguard_bind_callee of each
 * @nr_callees: how many those are
 * @is_glob: the target stands for callees that need have nothing in common
 * @uses: the SWGUARD_USES_* of all compilations
 * @nr_lacking: how many callees lack a name
 * @nr_noted: how many have had some other note for the log
 * @variants: the results of the second compilation
 * @columns: the types that have been chosen
 * @lacking: the offsets in the text that are wrong for every callee
 * @nowhere: no offsets
 * @all_arguments: the fields that stand for $arg*
 */
struct swguard_binder {
	struct swguard_bind *request;
	struct swguard_scope scope;
	struct list_head callees;
	unsigned int nr_callees;
	bool is_glob;
	u8 uses;
	unsigned int nr_lacking, nr_noted;
	struct swguard_variants variants;
	struct swguard_column columns[SWGUARD_FIELDS_MAX];
	DECLARE_BITMAP(lacking, SWGUARD_LINE_MAX + 1);
	DECLARE_BITMAP(nowhere, SWGUARD_LINE_MAX + 1);
	char all_arguments[SWGUARD_FIELDS_MAX * (SWGUARD_FIELD_NAME_MAX + 1)];
};

static const struct swguard_lookups lookups = {
	swguard_callees_find_data, swguard_callees_find_function
};

/* For a callee of which we know nothing, such as a system call of another ABI. */
static const struct swguard_signature stranger = { SWGUARD_NOT_DESCRIBED };

static int swguard_bind_collect(const struct swguard_callee *found, void *data)
{
	static int (* const describe[])(struct swguard_signature *signature,
					const struct swguard_callee *callee) = {
		[SWGUARD_BY_FUNCTION] = swguard_signature_of_function,
		[SWGUARD_BY_TRACEPOINT] = swguard_signature_of_tracepoint,
		[SWGUARD_BY_CALL] = swguard_signature_of_call,
	};
	struct swguard_binder *binder = data;
	size_t size = strlen(found->name) + 1;
	struct swguard_bind_callee *callee = kmalloc(struct_size(callee, name, size), GFP_KERNEL);

	if (!callee)
		return -ENOMEM;
	callee->first = found->first;
	callee->last = found->last;
	memcpy(callee->name, found->name, size);
	list_add_tail(&callee->node, &binder->callees);
	binder->nr_callees++;
	return describe[binder->scope.kind->declarer](&callee->signature, found);
}

static int swguard_bind_order(void *unused, SWGUARD_LIST_SORT_CONST struct list_head *a,
			      SWGUARD_LIST_SORT_CONST struct list_head *b)
{
	const struct swguard_bind_callee *x = list_entry(a, typeof(*x), node);
	const struct swguard_bind_callee *y = list_entry(b, typeof(*y), node);

	return x->first == y->first ? x->signature.doubt > y->signature.doubt : x->first > y->first;
}

/* A function can have several names, such as init_module. Keep the one that is described. */
static void swguard_bind_sort(struct swguard_binder *binder)
{
	struct swguard_bind_callee *callee, *next, *before = NULL;

	list_sort(NULL, &binder->callees, swguard_bind_order);
	list_for_each_entry_safe(callee, next, &binder->callees, node) {
		if (!before || callee->first > before->last) {
			before = callee;
			continue;
		}
		list_del(&callee->node);
		kfree(callee);
		binder->nr_callees--;
	}
}

static int swguard_bind_find_callees(struct swguard_binder *binder)
{
	const struct swguard_target *target = binder->scope.target;
	struct swguard_bind *request = binder->request;
	struct module *only = swguard_module_list_find(target->module);
	int err;

	if (*target->module && !only)
		return 0;
	err = request->kind->each_callee(target, request->only_newcomer ? request->newcomer : only,
					 swguard_bind_collect, binder);
	swguard_bind_sort(binder);
	if (err == -ENOMEM || err == -EINTR)
		request->cause = err == -ENOMEM ? "out of memory" : "the caller was killed";
	else if (err)
		request->cause = swguard_cause("BTF cannot be read (error %d)", err);
	return err;
}

/* Whether all callees that are described have the same names for their arguments. */
static bool swguard_bind_agree(const struct swguard_binder *binder,
			       const struct swguard_signature *model)
{
	const struct swguard_bind_callee *callee;
	unsigned int n;

	list_for_each_entry(callee, &binder->callees, node) {
		if (callee->signature.doubt)
			continue;
		if (callee->signature.count != model->count)
			return false;
		for (n = 0; n < model->count; n++) {
			const char *name = swguard_signature_name(model, n);

			if (strcmp(name, swguard_signature_name(&callee->signature, n)) ||
			    !swguard_draft_takes_name(name))
				return false;
		}
	}
	return true;
}

/* $arg* stands for the arguments' names; or if callees differ, for as many $argN as any has. */
static void swguard_bind_list_arguments(struct swguard_binder *binder)
{
	const struct swguard_signature *longest = NULL;
	const struct swguard_bind_callee *callee;
	size_t size = sizeof(binder->all_arguments), len = 0;
	unsigned int count, n;
	bool by_name;

	list_for_each_entry(callee, &binder->callees, node)
		if (!callee->signature.doubt &&
		    (!longest || callee->signature.count > longest->count))
			longest = &callee->signature;
	by_name = longest && swguard_bind_agree(binder, longest);
	count = min_t(unsigned int, longest ? longest->count : GUESSED_ARGUMENTS,
		      SWGUARD_FIELDS_MAX);
	for (n = 0; n < count; n++)
		if (by_name)
			len += scnprintf(binder->all_arguments + len, size - len, "%s ",
					 swguard_signature_name(longest, n));
		else
			len += scnprintf(binder->all_arguments + len, size - len, "$arg%u ", n + 1);
	binder->scope.all_arguments = binder->all_arguments;
}

static struct swguard_draft *swguard_bind_parse(struct swguard_binder *binder,
						const struct swguard_signature *signature,
						const char *callee)
{
	struct swguard_bind *request = binder->request;

	cond_resched();
	if (!request->newcomer && !request->layout && fatal_signal_pending(current))
		return ERR_PTR(swguard_fail(&request->cause, -EINTR, "the caller was killed"));
	binder->scope.signature = signature;
	binder->scope.callee = callee;
	return swguard_fields_parse(&binder->scope, &request->wrong, &request->cause);
}

static void swguard_bind_merge_types(struct swguard_binder *binder,
				     const struct swguard_draft *draft, u64 *typed)
{
	unsigned int i;

	for (i = 0; i < draft->head.nr_fields; i++) {
		struct swguard_column own = draft->fields[i].column;

		if (!(*typed & BIT_ULL(i)))
			binder->columns[i] = own;
		else if (!(draft->unknown & BIT_ULL(i)))
			binder->columns[i] = swguard_column_merge(binder->columns[i], own);
	}
	*typed |= ~draft->unknown;
}

/* Choose the types. What is wrong for every callee is an error, as told by the nearest to right. */
static int swguard_bind_survey(struct swguard_binder *binder)
{
	struct swguard_bind_callee *callee, *nearest = NULL;
	struct swguard_draft *draft;
	int best = -1, rank;
	u64 typed = 0;

	bitmap_fill(binder->lacking, SWGUARD_LINE_MAX + 1);
	list_for_each_entry(callee, &binder->callees, node) {
		draft = swguard_bind_parse(binder, &callee->signature, callee->name);
		if (IS_ERR(draft))
			return PTR_ERR(draft);
		swguard_bind_merge_types(binder, draft, &typed);
		bitmap_and(binder->lacking, binder->lacking, draft->lacking, SWGUARD_LINE_MAX + 1);
		rank = 2 * draft->lacks_more + !callee->signature.doubt;
		if (rank > best)
			nearest = callee;
		best = max(best, rank);
	}
	if (bitmap_empty(binder->lacking, SWGUARD_LINE_MAX + 1))
		return 0;
	binder->scope.fatal = binder->lacking;
	draft = swguard_bind_parse(binder, &nearest->signature, nearest->name);
	binder->scope.fatal = binder->nowhere;
	return PTR_ERR_OR_ZERO(draft);
}

static void swguard_bind_log(struct swguard_binder *binder, const struct swguard_draft *draft)
{
	const struct swguard_bind *request = binder->request;
	const struct swguard_signature *signature = binder->scope.signature;
	bool is_told = request->name && *draft->note && signature != &stranger &&
		       (!request->newcomer || (signature && signature->mod == request->newcomer));

	if (is_told && draft->lacks_name && binder->nr_lacking++ < NAMED_MAX)
		pr_notice("probe %s reads (fault) in %s: %s\n", request->name, binder->scope.callee,
			  draft->note);
	else if (is_told && !draft->lacks_name && !binder->nr_noted++)
		pr_notice("probe %s: %s\n", request->name, draft->note);
}

static struct swguard_fields *swguard_bind_compile(struct swguard_binder *binder,
						   const struct swguard_signature *signature,
						   const char *callee)
{
	struct swguard_draft *draft = swguard_bind_parse(binder, signature, callee);
	struct swguard_needs *needs = &binder->request->needs;

	if (IS_ERR(draft))
		return ERR_CAST(draft);
	if (binder->nr_callees > 1 && !binder->is_glob && !binder->request->layout &&
	    draft->lacks_name && signature != &stranger) {
		binder->request->cause =
			swguard_cause("%u functions have this name, and in one, %s",
				      binder->nr_callees, draft->note);
		return ERR_PTR(-EINVAL);
	}
	swguard_bind_log(binder, draft);
	binder->uses |= draft->head.uses;
	needs->nr_args = max(needs->nr_args, draft->needs.nr_args);
	needs->undeclared_args = max(needs->undeclared_args, draft->needs.undeclared_args);
	needs->timed |= draft->needs.timed;
	needs->entry |= draft->needs.entry;
	return swguard_draft_finish(draft) ?: ERR_PTR(-ENOMEM);
}

/* For a target that has several callees, or may come to have. */
static struct swguard_fields *swguard_bind_each(struct swguard_binder *binder)
{
	struct swguard_bind *request = binder->request;
	struct swguard_variants *variants = &binder->variants;
	struct swguard_bind_callee *callee;
	struct swguard_fields *fields;
	int err = swguard_variants_init(variants, binder->nr_callees);

	binder->scope.fatal = binder->nowhere;
	if (!err && !request->layout)
		err = swguard_bind_survey(binder);
	if (err)
		return ERR_PTR(err);
	binder->scope.columns = binder->columns;
	list_for_each_entry(callee, &binder->callees, node) {
		fields = swguard_bind_compile(binder, &callee->signature, callee->name);
		if (IS_ERR(fields))
			return fields;
		swguard_variants_add(variants, callee->first, callee->last, fields);
	}
	if (variants->nr_distinct == 1 && request->kind->declarer != SWGUARD_BY_CALL)
		return swguard_variants_take_only(variants);
	if (!binder->is_glob && !request->layout && binder->uses & SWGUARD_USES_NAMES) {
		request->cause = swguard_cause("%u functions have this name, and %s",
					       binder->nr_callees,
					       "differ in type: give MODULE:, or use $argN");
		return ERR_PTR(-EINVAL);
	}
	fields = swguard_bind_compile(binder, &stranger, "any other");
	if (IS_ERR(fields))
		return fields;
	return swguard_variants_join(variants, fields) ?: ERR_PTR(-ENOMEM);
}

/* For a target that has one callee or none, or fields that need none. */
static struct swguard_fields *swguard_bind_one(struct swguard_binder *binder)
{
	static const struct swguard_signature no_btf = { SWGUARD_NO_BTF, -ENOENT };
	const struct swguard_target *target = binder->scope.target;
	struct swguard_bind_callee *callee =
		list_first_entry_or_null(&binder->callees, struct swguard_bind_callee, node);
	bool is_waiting = *target->module && !swguard_module_list_find(target->module);

	binder->scope.fatal = binder->request->layout ? binder->nowhere : NULL;
	if (callee)
		return swguard_bind_compile(binder, &callee->signature, callee->name);
	if (!(binder->uses & SWGUARD_USES_SIGNATURE))
		return swguard_bind_compile(binder, is_waiting ? NULL : &stranger, target->text);
	if (!IS_ENABLED(CONFIG_DEBUG_INFO_BTF))
		return swguard_bind_compile(binder, &no_btf, target->text);
	/* Either the module is not there yet, or attaching the probe will fail. */
	return swguard_bind_compile(binder, NULL, target->text);
}

static void swguard_bind_take_layout(struct swguard_binder *binder,
				     const struct swguard_fields *layout)
{
	unsigned int i;

	for (i = 0; i < layout->nr_fields; i++)
		binder->columns[i] = layout->fetches[i].column;
	binder->scope.columns = binder->columns;
	binder->scope.all_arguments = swguard_fields_string(layout, layout->all_arguments);
}

static struct swguard_fields *swguard_bind_all(struct swguard_binder *binder)
{
	struct swguard_bind *request = binder->request;
	struct swguard_draft *draft = swguard_fields_parse(&binder->scope, &request->wrong,
							   &request->cause);
	int err;

	if (IS_ERR(draft))
		return ERR_CAST(draft);
	binder->uses = draft->head.uses & ~(SWGUARD_USES_GUESSES | SWGUARD_USES_NAMES);
	binder->scope.lookups = &lookups;
	err = binder->uses & SWGUARD_USES_SIGNATURE ? swguard_bind_find_callees(binder) : 0;
	if (err)
		return ERR_PTR(err);
	if (request->layout)
		swguard_bind_take_layout(binder, request->layout);
	else if (binder->uses & SWGUARD_USES_ALL_ARGS)
		swguard_bind_list_arguments(binder);
	return binder->nr_callees > 1 ? swguard_bind_each(binder) : swguard_bind_one(binder);
}

/* A glob can come to match a function that lacks an argument, when the event cannot change. */
static int swguard_bind_settle_faults(struct swguard_binder *binder, struct swguard_fields *fields)
{
	const struct swguard_fields *layout = binder->request->layout;
	bool may_fault = fields->may_fault;

	if (layout && may_fault && !layout->may_fault)
		return swguard_fail(&binder->request->cause, -EBUSY,
				    "a fetch can fail there, and the probe's trace event has no __faults");
	may_fault |= layout ? layout->may_fault :
		     IS_ENABLED(CONFIG_DEBUG_INFO_BTF) && binder->uses & SWGUARD_USES_SIGNATURE &&
		     swguard_syntax_is_open_glob(binder->scope.target);
	swguard_variants_set_flags(fields, may_fault, binder->uses);
	return 0;
}

struct swguard_fields *swguard_bind(struct swguard_bind *request)
{
	static struct swguard_binder binder;
	struct swguard_bind_callee *callee, *next;
	struct swguard_fields *fields;
	int err;

	memset(&binder, 0, offsetof(struct swguard_binder, lacking));
	binder.request = request;
	binder.scope = (struct swguard_scope){ request->kind, request->target };
	INIT_LIST_HEAD(&binder.callees);
	binder.is_glob = swguard_syntax_is_glob(request->target->text);
	request->wrong = request->target->tail;
	request->cause = "out of memory";

	fields = swguard_bind_all(&binder);
	err = IS_ERR(fields) ? 0 : swguard_bind_settle_faults(&binder, fields);
	if (err) {
		kvfree(fields);
		fields = ERR_PTR(err);
	}
	if (binder.nr_lacking > NAMED_MAX)
		pr_notice("probe %s reads (fault) in %u more\n", request->name,
			  binder.nr_lacking - NAMED_MAX);
	if (binder.nr_noted > 1)
		pr_notice("probe %s: the like holds in %u more\n", request->name,
			  binder.nr_noted - 1);
	swguard_variants_uninit(&binder.variants);
	list_for_each_entry_safe(callee, next, &binder.callees, node)
		kfree(callee);
	return fields;
}
