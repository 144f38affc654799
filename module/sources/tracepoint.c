// SPDX-License-Identifier: GPL-2.0
/*
 * The kind "tracepoint": tracepoint:[SYSTEM:]TP.
 *
 * kCFI forbids one callback for all prototypes. There we register the tracepoint's probestub, an
 * empty function of exactly its prototype, and each probe hooks ftrace's call site in that.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>

#include "arch/registers.h"
#include "core/cause.h"
#include "core/hook.h"
#include "sources/call_site.h"
#include "sources/kinds.h"
#include "sources/probe_list.h"
#include "sources/syntax.h"
#include "sources/syscall_name.h"
#include "sources/tracepoint_search.h"

/*
 * A registration of ours on a tracepoint. Its probes without fields share one, and those with
 * fields another, unless they need arguments from the stack. A callback for each probe would be
 * slow to add and remove: the kernel copies its array of callbacks at every change, and waits for a
 * grace period whenever two become one.
 */
struct swguard_tracepoint_site {
	struct hlist_head probes;	/* through site_node */
	struct tracepoint *tracepoint;
	void *callback;
	unsigned int nr_args;		/* the words of arguments that the callback takes */
	unsigned long iterator_size;	/* for $caller */
	struct hlist_node node;		/* in the hash table "sites" */
};

struct swguard_tracepoint {
	struct swguard_hook hook;
	struct swguard_tracepoint_site *site;
	struct swguard_call_site stub;
};

SWGUARD_ASSERT_HOOK_IS_FIRST(struct swguard_tracepoint, hook);

/*
 * The sites, keyed by their tracepoint's address, under swguard_registry_mutex. 256 buckets keep
 * the chains to about four at the limit of probes.
 */
static DEFINE_HASHTABLE(sites, 8);

/* A tracepoint passes its own arguments after @data, and we ignore them. */
void __hit_path swguard_tracepoint_hit(void *data)
{
	struct swguard_tracepoint_site *site = data;
	/* The tracepoint protects the list as it does its callbacks: by RCU, or by SRCU. */
	struct hlist_node *first = rcu_dereference_raw(hlist_first_rcu(&site->probes));

	if (unlikely(!first || rcu_access_pointer(hlist_next_rcu(first)))) {
		swguard_probe_list_hit(&site->probes, NULL, 0, _RET_IP_, swguard_frame());
		return;
	}
	preempt_disable_notrace();
	swguard_emit_hit(swguard_probe_of_site_node(first), __swguard_level(), NULL, 0, _RET_IP_,
			 swguard_frame());
	preempt_enable_notrace();
}

/* This takes all arguments that come in registers, and from the stack only the declared ones. */
static void __hit_path swguard_tracepoint_hit_with_fields(void *data, ...)
{
	unsigned long args[SWGUARD_TRACEPOINT_WORDS ?: 1] __uninitialized;
	struct swguard_tracepoint_site *site = data;
	unsigned int i;
	va_list list;

	va_start(list, data);
	for (i = 0; i < SWGUARD_TRACEPOINT_ARGS; i++)
		args[i] = va_arg(list, unsigned long);
	for (; unlikely(i < site->nr_args); i++)
		args[i] = va_arg(list, unsigned long);
	va_end(list);
	swguard_probe_list_hit(&site->probes, args, (long)site, _RET_IP_, swguard_frame());
}

/* Enough for our own frames, and under kCFI for ftrace's. */
#define CALLER_FRAMES	16

/* The code that has the tracepoint. If the kernel's loop over callbacks is between us, unwind. */
static unsigned long __hit_path swguard_tracepoint_caller(const struct swguard_hit *hit)
{
	const struct swguard_tracepoint_site *site = (void *)hit->value;
	unsigned long frames[CALLER_FRAMES] __uninitialized;
	unsigned int count, i;

	if (!IS_ENABLED(CONFIG_STACKTRACE) ||
	    hit->ip - swguard_tracepoint_iterator(site->tracepoint) >= site->iterator_size)
		return hit->ip;
	count = stack_trace_save(frames, CALLER_FRAMES, 0);
	for (i = 1; i < count; i++)
		if (frames[i - 1] == hit->ip)
			return frames[i];
	return hit->ip;
}

static int swguard_tracepoint_argument_offset(unsigned int n)
{
	return n * sizeof(unsigned long);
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

/* Find the call site in the probestub. Returns -EOPNOTSUPP if it has none, or is sealed. */
static int swguard_tracepoint_find_stub(struct tracepoint *tracepoint, unsigned long *ip)
{
	static struct swguard_symbol stub;	/* under swguard_registry_mutex */

	if (!SWGUARD_CAN_HOOK_STUBS)
		return 0;
	if (swguard_function_is_sealed(swguard_probestub(tracepoint)) ||
	    !swguard_symbol_at((unsigned long)swguard_probestub(tracepoint), &stub))
		return -EOPNOTSUPP;
	return swguard_call_site_find(&stub, ip) ?: *ip ? 0 : -EOPNOTSUPP;
}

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
	unsigned long ip;
	int err = swguard_tracepoint_find_stub(tracepoint, &ip);

	if (err == -EOPNOTSUPP)
		pr_notice("the glob leaves out %s: " UNTRACEABLE_STUB "\n", tracepoint->name);
	if (err)
		return err == -ENOMEM ? err : 0;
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

	/* tracefs's sys_enter_CALL and sys_exit_CALL are not tracepoints, but our other kinds. */
	if (IS_ENABLED(CONFIG_FTRACE_SYSCALLS) &&
	    (!strcmp(target->system, "syscalls") || str_has_prefix(glob, "sys_enter_") ||
	     str_has_prefix(glob, "sys_exit_")))
		return swguard_syscall_name_each("syscall", "sys_enter_", glob, add_line, data) ?:
		       swguard_syscall_name_each("sysret", "sys_exit_", glob, add_line, data);
	return swguard_tracepoint_each(NULL, target->system, glob, swguard_tracepoint_add_line,
				       &expansion);
}

/* Find the tracepoint's site, or make one and register it. Returns an ERR_PTR() on failure. */
static struct swguard_tracepoint_site *swguard_tracepoint_site_get(struct tracepoint *tracepoint,
								   struct swguard_probe *probe)
{
	void *callback = probe->fields ? (void *)swguard_tracepoint_hit_with_fields :
					 (void *)swguard_tracepoint_hit;
	unsigned int nr_args = max_t(u8, probe->target.needs.nr_args, SWGUARD_TRACEPOINT_ARGS);
	static struct swguard_symbol iterator;	/* under swguard_registry_mutex */
	struct swguard_tracepoint_site *site;
	int err;

	if (SWGUARD_CAN_HOOK_STUBS)
		callback = swguard_probestub(tracepoint);
	hash_for_each_possible(sites, site, node, (unsigned long)tracepoint)
		if (site->tracepoint == tracepoint && site->callback == callback &&
		    site->nr_args == nr_args)
			return site;

	site = kzalloc(sizeof(*site), GFP_KERNEL);
	if (!site)
		return ERR_PTR(-ENOMEM);
	site->tracepoint = tracepoint;
	site->callback = callback;
	site->nr_args = nr_args;
	if (callback != swguard_tracepoint_hit &&
	    swguard_symbol_at(swguard_tracepoint_iterator(tracepoint), &iterator))
		site->iterator_size = iterator.size;
	err = tracepoint_probe_register(tracepoint, callback, site);
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	hash_add(sites, &site->node, (unsigned long)tracepoint);
	return site;
}

static int swguard_tracepoint_link(struct swguard_tracepoint *own, struct tracepoint *tracepoint)
{
	struct swguard_probe *probe = own->hook.probe;
	unsigned long ip = 0;
	int err = swguard_tracepoint_find_stub(tracepoint, &ip);

	own->site = err ? ERR_PTR(err) : swguard_tracepoint_site_get(tracepoint, probe);
	if (IS_ERR(own->site))
		return PTR_ERR(own->site);
	hlist_add_head_rcu(&probe->site_node, &own->site->probes);
	own->stub = (struct swguard_call_site){ ip, probe, SWGUARD_SITE_STUB, own->site };
	if (SWGUARD_CAN_HOOK_STUBS)
		swguard_call_site_add(&own->stub);
	return 0;
}

struct swguard_tracepoint_search {
	struct tracepoint *found;
	struct module *mod;
	unsigned int count;
};

static int swguard_tracepoint_count(struct tracepoint *tracepoint, struct module *mod, void *data)
{
	struct swguard_tracepoint_search *search = data;

	*search = (struct swguard_tracepoint_search){ tracepoint, mod, search->count + 1 };
	return 0;
}

/* The system is only a label, unless it has to tell two tracepoints apart. */
static int swguard_tracepoint_search(struct swguard_tracepoint_search *search,
				     const struct swguard_target *target, struct module *only,
				     const char **cause)
{
	swguard_tracepoint_each(only, "", target->symbol, swguard_tracepoint_count, search);
	if (!search->count)
		return swguard_fail(cause, -ENOENT, "no such tracepoint");
	if (search->count > 1) {
		search->count = 0;
		swguard_tracepoint_each(only, target->system, target->symbol,
					swguard_tracepoint_count, search);
	}
	if (search->count != 1)
		return swguard_fail(cause, -EADDRNOTAVAIL,
				    "the name is not unique: give the SYSTEM: of one of the tracepoints");
	return 0;
}

static int swguard_tracepoint_each_callee(const struct swguard_target *target, struct module *only,
					  swguard_callee_visitor visit, void *data)
{
	struct swguard_tracepoint_search search = { };
	const char *ignored;

	if (swguard_tracepoint_search(&search, target, only, &ignored))
		return 0;
	return visit(&(struct swguard_callee){ .name = target->symbol, .mod = search.mod }, data);
}

static int swguard_tracepoint_attach(struct swguard_probe *probe, struct module *only,
				     const char **cause)
{
	unsigned int wanted = probe->target.needs.undeclared_args;
	struct swguard_tracepoint_search search = { };
	struct swguard_tracepoint *own;
	int nr_args, err;

	if (SWGUARD_KCFI && !SWGUARD_CAN_HOOK_STUBS)
		return swguard_fail(cause, -EOPNOTSUPP,
				    "under kCFI a tracepoint needs CONFIG_DYNAMIC_FTRACE, and the probestubs of Linux 6.5");
	err = swguard_tracepoint_search(&search, &probe->target, only, cause);
	if (err)
		return err;
	nr_args = swguard_tracepoint_nr_args(search.mod, search.found);
	if (wanted > nr_args)
		return swguard_fail(cause, -EINVAL,
				    swguard_cause("at $arg%u: the tracepoint has %d arguments",
						  wanted, nr_args));

	own = swguard_hook_alloc(sizeof(*own), probe, search.mod, false);
	err = own ? swguard_tracepoint_link(own, search.found) : -ENOMEM;
	if (err) {
		kfree(own);
		return swguard_fail(cause, err, err == -EOPNOTSUPP ? UNTRACEABLE_STUB :
				    "the tracepoint cannot be enabled");
	}
	swguard_hook_add(&own->hook);
	return 0;
}

static int swguard_tracepoint_start(struct swguard_probe *probe, const char **cause)
{
	return SWGUARD_CAN_HOOK_STUBS ? swguard_call_sites_commit(cause) : 0;
}

static void swguard_tracepoint_drop(struct swguard_hook *hook)
{
	struct swguard_tracepoint *own = container_of(hook, struct swguard_tracepoint, hook);

	if (SWGUARD_CAN_HOOK_STUBS)
		swguard_call_site_remove(&own->stub);
}

static void swguard_tracepoint_detach(struct list_head *hooks)
{
	struct swguard_tracepoint_site *site;
	struct swguard_tracepoint *own;
	struct hlist_node *next;
	HLIST_HEAD(unused);

	list_for_each_entry(own, hooks, hook.node) {
		site = own->site;
		hlist_del_rcu(&own->hook.probe->site_node);
		if (!hlist_empty(&site->probes))
			continue;
		tracepoint_probe_unregister(site->tracepoint, site->callback, site);
		hash_del(&site->node);
		hlist_add_head(&site->node, &unused);
	}
	/* synchronize_rcu() is not enough, because newer kernels run callbacks preemptibly. */
	tracepoint_synchronize_unregister();
	hlist_for_each_entry_safe(site, next, &unused, node)
		kfree(site);
}

const struct swguard_kind swguard_tracepoint_kind = {
	.name = "tracepoint",
	.record_kind = SWGUARD_KIND_TRACEPOINT,
	.lockdown = LOCKDOWN_TRACEFS,
	.detach_early = true,
	.parse = swguard_tracepoint_parse,
	.attach = swguard_tracepoint_attach,
	.start = swguard_tracepoint_start,
	.drop = swguard_tracepoint_drop,
	.detach = swguard_tracepoint_detach,
	.expand = swguard_tracepoint_expand,
	.declarer = SWGUARD_BY_TRACEPOINT,
	.each_callee = swguard_tracepoint_each_callee,
	.nr_args = SWGUARD_TRACEPOINT_ARGS,
	.nr_declared_args = SWGUARD_KCFI ? SWGUARD_FUNCTION_ARGS - 1 : SWGUARD_TRACEPOINT_WORDS,
	.why_no_more_args =
		"a later argument is not passed in a register, and is read only if BTF declares it",
	.argument_offset = swguard_tracepoint_argument_offset,
	.function = swguard_tracepoint_caller,
	.caller = swguard_tracepoint_caller,
};
