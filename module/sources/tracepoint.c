// SPDX-License-Identifier: GPL-2.0
/* The kind "tracepoint": tracepoint:[SYSTEM:]TP. Under kCFI, tracepoint_stub.c takes the hits. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "compat/event_lookup.h"
#include "compat/glob.h"
#include "compat/registers.h"
#include "core/cause.h"
#include "core/emit.h"
#include "core/hook.h"
#include "core/module_list.h"
#include "sources/kinds.h"
#include "sources/syntax.h"
#include "sources/syscall_name.h"
#include "sources/traceable.h"
#include "sources/tracepoint.h"
#include "sources/tracepoint_stub.h"

/**
 * struct swguard_tracepoint_site - a registration of ours on a tracepoint
 * @probes: the tracepoint's probes, through site_node
 * @tracepoint: the tracepoint
 * @callback: swguard_tracepoint_hit(), or swguard_tracepoint_hit_with_fields()
 * @node: in the hash table "sites"
 *
 * A tracepoint's probes without fields share one site, and those with fields share another. A
 * callback for each probe would be slow to add and remove: the kernel copies its array of callbacks
 * at every change, and waits for a grace period whenever two callbacks become one.
 */
struct swguard_tracepoint_site {
	struct hlist_head probes;
	struct tracepoint *tracepoint;
	void *callback;
	struct hlist_node node;
};

struct swguard_tracepoint {
	struct swguard_hook hook;
	struct swguard_tracepoint_site *site;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_tracepoint, hook);

#define site_of(h)	(container_of(h, struct swguard_tracepoint, hook)->site)

/*
 * The sites, keyed by their tracepoint's address, under swguard_registry_mutex. 256 buckets keep
 * the chains to about four at the limit of probes.
 */
static DEFINE_HASHTABLE(sites, 8);

/*
 * A tracepoint passes its own arguments after @data, and we ignore them. kCFI forbids a call
 * through the wrong prototype, so on such a kernel no callback of this file is ever registered.
 */
void __hit_path swguard_tracepoint_hit(void *data)
{
	struct swguard_tracepoint_site *site = data;
	/* The tracepoint protects the list as it does its callbacks: by RCU, or by SRCU. */
	struct hlist_node *first = rcu_dereference_raw(hlist_first_rcu(&site->probes));

	if (likely(first && !rcu_access_pointer(hlist_next_rcu(first))))
		SWGUARD_EMIT_HIT(swguard_probe_of_site_node(first), NULL, 0, _RET_IP_,
				 swguard_frame());
	else
		swguard_emit_each(&site->probes, NULL, 0, _RET_IP_, swguard_frame());
}

/* This takes only arguments that come in registers, because a tracepoint may have fewer. */
static void __hit_path swguard_tracepoint_hit_with_fields(void *data, ...)
{
	unsigned long args[SWGUARD_TRACEPOINT_ARGS ?: 1] __uninitialized;
	struct swguard_tracepoint_site *site = data;
	va_list list;
	int i;

	va_start(list, data);
	for (i = 0; i < SWGUARD_TRACEPOINT_ARGS; i++)
		args[i] = va_arg(list, unsigned long);
	va_end(list);
	swguard_emit_each_with_fields(&site->probes, args, 0, _RET_IP_, swguard_frame());
}

static int swguard_tracepoint_argument_offset(const struct swguard_target *target, unsigned int n)
{
	return n * sizeof(unsigned long);
}

typedef int (*swguard_tracepoint_visitor)(struct tracepoint *tracepoint, struct module *mod,
					  void *data);

struct swguard_tracepoint_walk {
	const char *name;
	bool is_glob;
	swguard_tracepoint_visitor visit;
	void *data;
	struct module *mod;
	int result;
};

static void swguard_tracepoint_step(struct tracepoint *tracepoint, void *data)
{
	struct swguard_tracepoint_walk *walk = data;

	/* Each new probe's name is sought among thousands, of which most begin otherwise. */
	if (!walk->is_glob && *walk->name != *tracepoint->name)
		return;
	if (walk->is_glob ? !swguard_glob_match(walk->name, tracepoint->name) :
			    strcmp(walk->name, tracepoint->name))
		return;
	walk->result = walk->result ?: walk->visit(tracepoint, walk->mod, walk->data);
}

/*
 * Call visit() for each tracepoint that matches, until it returns non-zero. The search covers
 * the module @only, or vmlinux and all modules if @only is NULL.
 */
static int swguard_tracepoint_each(struct module *only, const char *glob,
				   swguard_tracepoint_visitor visit, void *data)
{
	struct swguard_tracepoint_walk walk = { glob, swguard_syntax_is_glob(glob), visit, data };
	unsigned long __maybe_unused index, i;

	if (!only)
		for_each_kernel_tracepoint(swguard_tracepoint_step, &walk);
#ifdef CONFIG_MODULES
	swguard_for_each_module(index, walk.mod) {
		tracepoint_ptr_t *own = walk.mod->tracepoints_ptrs;

		for (i = 0; (!only || only == walk.mod) && i < walk.mod->num_tracepoints; i++)
			swguard_tracepoint_step(tracepoint_ptr_deref(own + i), &walk);
	}
#endif
	return walk.result;
}

/*
 * A struct tracepoint does not name its system, so look for a trace event SYSTEM:TP
 * that uses it.
 */
static bool swguard_tracepoint_is_in(struct tracepoint *tracepoint, const char *system)
{
	return !*system || !strcmp(system, "*") ||
	       swguard_system_has_tracepoint(system, tracepoint);
}

struct swguard_tracepoint_search {
	const char *system;
	struct tracepoint *found;
	struct module *mod;
	unsigned int count;
};

static int swguard_tracepoint_count_match(struct tracepoint *tracepoint, struct module *mod,
					  void *data)
{
	struct swguard_tracepoint_search *search = data;

	if (swguard_tracepoint_is_in(tracepoint, search->system) && !search->count++) {
		search->found = tracepoint;
		search->mod = mod;
	}
	return 0;
}

static struct swguard_tracepoint_search swguard_tracepoint_search(struct module *only,
								  const char *system,
								  const char *name)
{
	struct swguard_tracepoint_search search = { .system = system };

	swguard_tracepoint_each(only, name, swguard_tracepoint_count_match, &search);
	return search;
}

struct tracepoint *swguard_tracepoint_find(const char *name)
{
	return swguard_tracepoint_search(NULL, "", name).found;
}

static int swguard_tracepoint_parse(struct swguard_target *target, char *text, const char **cause)
{
	const char *system = strchr(text, ':') ? strsep(&text, ":") : NULL;

	/* Systems have names such as xhci-hcd and 9p. */
	if ((system && (!*system || strpbrk(system, "=,"))) || !*text || strpbrk(text, "=,:"))
		return swguard_fail(cause, -EINVAL, "expected tracepoint:[SYSTEM:]TP");
	if (system && swguard_syntax_is_glob(system) && strcmp(system, "*"))
		return swguard_fail(cause, -EINVAL, "a system is a whole name, or a lone *");
	target->system = system ?: "";
	target->symbol = text;
	if (swguard_syntax_is_glob(text))
		target->form = SWGUARD_TO_EXPAND;
	return 0;
}

#define UNTRACEABLE_STUB \
	"under kCFI a tracepoint needs its probestub, and this one is sealed or has no ftrace"

struct swguard_tracepoint_expansion {
	const char *system;
	swguard_add_line_fn add_line;
	void *data;
};

static int swguard_tracepoint_add_line(struct tracepoint *tracepoint, struct module *mod,
				       void *data)
{
	struct swguard_tracepoint_expansion *expansion = data;
	const char *system = strcmp(expansion->system, "*") ? expansion->system : "";
	char line[SWGUARD_TARGET_MAX + 1];
	int traceable;

	if (!swguard_tracepoint_is_in(tracepoint, system))
		return 0;
	traceable = SWGUARD_CAN_HOOK_STUBS ? swguard_stub_is_traceable(tracepoint) : 1;
	if (!traceable)
		pr_notice("the glob leaves out %s: " UNTRACEABLE_STUB "\n", tracepoint->name);
	if (traceable <= 0)
		return traceable;
	scnprintf(line, sizeof(line), "tracepoint:%s%s%s", system, *system ? ":" : "",
		  tracepoint->name);
	return expansion->add_line(line, expansion->data);
}

static int swguard_tracepoint_expand(const struct swguard_kind *kind,
				     const struct swguard_target *target,
				     swguard_add_line_fn add_line, void *data)
{
	struct swguard_tracepoint_expansion expansion = { target->system, add_line, data };
	const char *glob = target->symbol;

	/*
	 * tracefs's events sys_enter_CALL and sys_exit_CALL are not tracepoints, but
	 * our other kinds.
	 */
	if (IS_ENABLED(CONFIG_FTRACE_SYSCALLS) &&
	    (!strcmp(target->system, "syscalls") || str_has_prefix(glob, "sys_enter_") ||
	     str_has_prefix(glob, "sys_exit_")))
		return swguard_syscall_name_each("syscall", "sys_enter_", glob, add_line, data) ?:
		       swguard_syscall_name_each("sysret", "sys_exit_", glob, add_line, data);
	return swguard_tracepoint_each(NULL, glob, swguard_tracepoint_add_line, &expansion);
}

/* Find the tracepoint's site, or make one and register it. Returns an ERR_PTR() on failure. */
static struct swguard_tracepoint_site *swguard_tracepoint_site_get(struct tracepoint *tracepoint,
								   bool with_fields)
{
	void *callback = with_fields ? (void *)swguard_tracepoint_hit_with_fields :
				       (void *)swguard_tracepoint_hit;
	struct swguard_tracepoint_site *site;
	int err;

	hash_for_each_possible(sites, site, node, (unsigned long)tracepoint)
		if (site->tracepoint == tracepoint && site->callback == callback)
			return site;

	site = kzalloc(sizeof(*site), GFP_KERNEL);
	if (!site)
		return ERR_PTR(-ENOMEM);
	site->tracepoint = tracepoint;
	site->callback = callback;
	err = tracepoint_probe_register(tracepoint, callback, site);
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	hash_add(sites, &site->node, (unsigned long)tracepoint);
	return site;
}

static int swguard_tracepoint_link(struct swguard_hook *hook, struct tracepoint *tracepoint)
{
	struct swguard_tracepoint_site *site;

	if (SWGUARD_CAN_HOOK_STUBS)
		return swguard_stub_link(hook->probe, tracepoint);
	site = swguard_tracepoint_site_get(tracepoint, hook->probe->fields);
	if (IS_ERR(site))
		return PTR_ERR(site);
	site_of(hook) = site;
	hlist_add_head_rcu(&hook->probe->site_node, &site->probes);
	return 0;
}

static int swguard_tracepoint_attach(struct swguard_probe *probe, struct module *only,
				     const char **cause)
{
	const struct swguard_target *target = &probe->target;
	struct swguard_tracepoint_search search;
	struct swguard_hook *hook;
	int nr_args, err;

	if (SWGUARD_KCFI && !SWGUARD_CAN_HOOK_STUBS)
		return swguard_fail(cause, -EOPNOTSUPP,
				    "under kCFI a tracepoint needs CONFIG_DYNAMIC_FTRACE, and the probestubs of Linux 6.5");
	search = swguard_tracepoint_search(only, "", target->symbol);
	if (!search.count)
		return swguard_fail(cause, -ENOENT, "no such tracepoint");
	/* The system is only a label, unless it has to tell two tracepoints apart. */
	if (search.count > 1)
		search = swguard_tracepoint_search(only, target->system, target->symbol);
	if (search.count != 1)
		return swguard_fail(cause, -EADDRNOTAVAIL,
				    "the name is not unique: give the SYSTEM: of one of the tracepoints");
	nr_args = swguard_tracepoint_nr_args(search.mod, search.found);
	if (target->nr_args > nr_args)
		return swguard_fail(cause, -EINVAL,
				    swguard_cause("at $arg%u: the tracepoint has %d arguments",
						  target->nr_args, nr_args));

	hook = swguard_hook_alloc(probe, search.mod, false);
	err = hook ? swguard_tracepoint_link(hook, search.found) : -ENOMEM;
	if (err) {
		kfree(hook);
		return swguard_fail(cause, err, err == -EOPNOTSUPP ? UNTRACEABLE_STUB :
				    "the tracepoint cannot be enabled");
	}
	swguard_hook_add(hook);
	return 0;
}

static int swguard_tracepoint_start(struct swguard_probe *probe, const char **cause)
{
	int err = SWGUARD_CAN_HOOK_STUBS ? swguard_stub_hook_all() : 0;

	return err ? swguard_fail(cause, err, swguard_traceable_explain(err)) : 0;
}

static void swguard_tracepoint_detach(struct list_head *hooks)
{
	struct swguard_hook *hook;
	struct swguard_tracepoint_site *site;
	struct hlist_node *next;
	HLIST_HEAD(unused);

	if (SWGUARD_CAN_HOOK_STUBS) {
		list_for_each_entry(hook, hooks, node)
			hlist_del_rcu(&hook->probe->site_node);
		swguard_stub_release_unused();
		return;
	}
	list_for_each_entry(hook, hooks, node) {
		site = site_of(hook);
		hlist_del_rcu(&hook->probe->site_node);
		if (!hlist_empty(&site->probes))
			continue;
		tracepoint_probe_unregister(site->tracepoint, site->callback, site);
		hash_del(&site->node);
		hlist_add_head(&site->node, &unused);
	}
	/*
	 * synchronize_rcu() would not be enough, because newer kernels run callbacks
	 * preemptibly.
	 */
	tracepoint_synchronize_unregister();
	hlist_for_each_entry_safe(site, next, &unused, node)
		kfree(site);
}

const struct swguard_kind swguard_tracepoint_kind = {
	.name = "tracepoint",
	.record_kind = SWGUARD_KIND_TRACEPOINT,
	.lockdown = LOCKDOWN_TRACEFS,
	.detach_early = true,
	.hook_size = sizeof(struct swguard_tracepoint),
	.parse = swguard_tracepoint_parse,
	.attach = swguard_tracepoint_attach,
	.start = swguard_tracepoint_start,
	.detach = swguard_tracepoint_detach,
	.expand = swguard_tracepoint_expand,
	.nr_args = SWGUARD_TRACEPOINT_ARGS,
	.why_no_more_args = "later arguments are not passed in registers",
	.argument_offset = swguard_tracepoint_argument_offset,
};
