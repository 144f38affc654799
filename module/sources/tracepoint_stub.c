// SPDX-License-Identifier: GPL-2.0
/*
 * Catching a tracepoint on a kernel with kCFI, which forbids one callback for all prototypes.
 *
 * Each tracepoint has a probestub: an empty function of exactly its prototype. We register that as
 * the callback, and have ftrace call us at the stub's entry, where the arguments are still in their
 * registers. So every indirect call has the type of its target.
 *
 * All the stubs share one ftrace_ops. ftrace walks every call site of the kernel for each change to
 * an ops, so the filter is changed for many tracepoints at a time.
 */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "compat/registers.h"
#include "core/emit.h"
#include "core/symbols.h"
#include "sources/traceable.h"
#include "sources/tracepoint_stub.h"

/**
 * struct swguard_stub - a tracepoint whose stub we have registered, with this as its data
 * @plain: its probes without fields, through site_node
 * @with_fields: its other probes
 * @node: in the hash table "stubs"
 * @tracepoint: the tracepoint
 * @site: ftrace's call site in the stub
 * @hooked: @site is in the filter of the registered ops
 * @next_unused: while swguard_stub_release_unused() waits, the next stub that it will free
 */
struct swguard_stub {
	struct hlist_head plain, with_fields;
	struct hlist_node node;
	struct tracepoint *tracepoint;
	unsigned long site;
	bool hooked;
	struct swguard_stub *next_unused;
};

/* Keyed by their own addresses. At the limit of probes, a chain has about four. */
static DEFINE_HASHTABLE(stubs, 8);

static unsigned int nr_hooked;

/* How many sites go into one change of the filter. The array for them takes 2 KiB. */
#define BATCH	256

/*
 * The kernel's own tracepoint events of fprobe register stubs too, and then one firing of the
 * tracepoint calls the stub twice. Only the call with our data is a hit. Either call is inside the
 * tracepoint's read section, which protects the table.
 */
static __always_inline struct swguard_stub *swguard_stub_of(unsigned long data)
{
	struct swguard_stub *stub;

	hash_for_each_possible_rcu_notrace(stubs, stub, node, data)
		if ((unsigned long)stub == data)
			return stub;
	return NULL;
}

static void __hit_path swguard_stub_hit(unsigned long ip, unsigned long parent_ip,
					struct ftrace_ops *ops, struct ftrace_regs *fregs)
{
	struct swguard_stub *stub = swguard_stub_of(swguard_ftrace_argument(fregs, 0));
	unsigned long args[SWGUARD_TRACEPOINT_ARGS ?: 1] __uninitialized;
	unsigned long frame = swguard_ftrace_callers_frame(fregs);
	int i;

	if (!stub)
		return;
	if (!hlist_empty(&stub->plain))
		swguard_emit_each(&stub->plain, NULL, 0, parent_ip, frame);
	if (hlist_empty(&stub->with_fields))
		return;
	for (i = 0; i < SWGUARD_TRACEPOINT_ARGS; i++)
		args[i] = swguard_ftrace_argument(fregs, i + 1);
	swguard_emit_each_with_fields(&stub->with_fields, args, 0, parent_ip, frame);
}

/* With FTRACE_OPS_FL_PERMANENT, kernel.ftrace_enabled=0 fails, and cannot stop the counts. */
static struct ftrace_ops ops = {
	.func = swguard_stub_hit,
	.flags = SWGUARD_FTRACE_FLAGS | FTRACE_OPS_FL_PERMANENT,
};

/* Returns -EOPNOTSUPP if the stub is sealed, or its file was compiled without ftrace. */
static int swguard_stub_find_site(struct tracepoint *tracepoint, unsigned long *site)
{
	static struct swguard_symbol symbol;	/* under swguard_registry_mutex */
	int err = 0;

	*site = 0;
	if (!swguard_function_is_sealed(swguard_probestub(tracepoint)) &&
	    swguard_symbol_at((unsigned long)swguard_probestub(tracepoint), &symbol))
		err = swguard_traceable_find_site(&symbol, site);
	return err ?: *site ? 0 : -EOPNOTSUPP;
}

/* Returns 1 if the tracepoint's stub can be called and traced, 0 if not, or -ENOMEM. */
int swguard_stub_is_traceable(struct tracepoint *tracepoint)
{
	unsigned long site;
	int err = swguard_stub_find_site(tracepoint, &site);

	return err == -ENOMEM ? err : !err;
}

/* Find the tracepoint's stub, or register it. Returns an ERR_PTR() on failure. */
static struct swguard_stub *swguard_stub_get(struct tracepoint *tracepoint)
{
	struct swguard_stub *stub;
	int bucket, err;

	hash_for_each(stubs, bucket, stub, node)
		if (stub->tracepoint == tracepoint)
			return stub;

	stub = kzalloc(sizeof(*stub), GFP_KERNEL);
	if (!stub)
		return ERR_PTR(-ENOMEM);
	stub->tracepoint = tracepoint;
	err = swguard_stub_find_site(tracepoint, &stub->site) ?:
	      tracepoint_probe_register(tracepoint, swguard_probestub(tracepoint), stub);
	if (err) {
		kfree(stub);
		return ERR_PTR(err);
	}
	hash_add_rcu(stubs, &stub->node, (unsigned long)stub);
	return stub;
}

/*
 * The probe counts once swguard_stub_hook_all() has succeeded. To undo this, take the probe's
 * site_node off its list, and call swguard_stub_release_unused().
 */
int swguard_stub_link(struct swguard_probe *probe, struct tracepoint *tracepoint)
{
	struct swguard_stub *stub = swguard_stub_get(tracepoint);

	if (IS_ERR(stub))
		return PTR_ERR(stub);
	hlist_add_head_rcu(&probe->site_node, probe->fields ? &stub->with_fields : &stub->plain);
	return 0;
}

static bool swguard_stub_is_unused(const struct swguard_stub *stub)
{
	return hlist_empty(&stub->plain) && hlist_empty(&stub->with_fields);
}

/* Whether the stub has probes and is not hooked, or with @remove, the reverse. */
static bool swguard_stub_is_due(const struct swguard_stub *stub, bool remove)
{
	return stub->hooked == remove && swguard_stub_is_unused(stub) == remove;
}

/* Hook or unhook some of the stubs that are due. Returns how many, or an errno. */
static int swguard_stub_change_batch(bool remove)
{
	static unsigned long sites[BATCH];	/* under swguard_registry_mutex */
	unsigned int count = 0, marked = 0;
	struct swguard_stub *stub;
	int bucket, err;

	hash_for_each(stubs, bucket, stub, node)
		if (count < BATCH && swguard_stub_is_due(stub, remove))
			sites[count++] = stub->site;
	err = swguard_traceable_change_sites(&ops, nr_hooked, sites, count, remove);
	if (err || !count)
		return err;
	hash_for_each(stubs, bucket, stub, node)
		if (swguard_stub_is_due(stub, remove) && marked++ < count)
			stub->hooked = !remove;
	nr_hooked += remove ? -count : count;
	return count;
}

int swguard_stub_hook_all(void)
{
	int done;

	do
		done = swguard_stub_change_batch(false);
	while (done > 0);
	return done;
}

/* Unhook and unregister each stub that has no probe, and wait for the hits of unlinked probes. */
void swguard_stub_release_unused(void)
{
	struct swguard_stub *stub, *unused = NULL;
	struct hlist_node *next;
	int bucket, done;

	do {
		done = swguard_stub_change_batch(true);
		if (done == -ENOMEM)
			schedule_timeout_uninterruptible(1);
	} while (done > 0 || done == -ENOMEM);

	hash_for_each_safe(stubs, bucket, next, stub, node) {
		if (!swguard_stub_is_unused(stub))
			continue;
		tracepoint_probe_unregister(stub->tracepoint, swguard_probestub(stub->tracepoint),
					    stub);
		hash_del_rcu(&stub->node);
		stub->next_unused = unused;
		unused = stub;
	}
	tracepoint_synchronize_unregister();
	while (unused) {
		stub = unused;
		unused = stub->next_unused;
		kfree(stub);
	}
}
