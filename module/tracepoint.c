// SPDX-License-Identifier: GPL-2.0
/* tracepoint:[SYSTEM:]TP */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "emit.h"
#include "kind.h"
#include "tracepoint.h"

/*
 * All probes of a tracepoint share one callback. The kernel copies its array of
 * callbacks at each change, and waits for a grace period when two become one.
 */
struct swguard_site {
	struct hlist_head probes;
	struct tracepoint *tracepoint;
	struct hlist_node node;
};

struct swguard_tracepoint {
	struct swguard_probe probe;
	struct swguard_site *site;
};

#define site_of(p)	(container_of(p, struct swguard_tracepoint, probe)->site)

/* By tracepoint. Under swguard_registry_mutex. */
static DEFINE_HASHTABLE(sites, 8);

/* Called with the tracepoint's own arguments after data, which is what kCFI forbids. */
static void __hit_path swguard_tracepoint_hit(void *data)
{
	struct swguard_site *site = data;
	/* Under the tracepoint's own protection, which is not always plain RCU. */
	struct hlist_node *first = rcu_dereference_raw(hlist_first_rcu(&site->probes));

	if (likely(first && !rcu_access_pointer(hlist_next_rcu(first))))
		swguard_emit_hit(swguard_site_probe(first), NULL, 0, _RET_IP_, swguard_frame());
	else
		swguard_emit_each(&site->probes, NULL, 0, _RET_IP_, swguard_frame());
}

struct swguard_search {
	struct notifier_block notifier;
	const char *name;
	struct tracepoint *found;
};

static void swguard_tracepoint_compare(struct tracepoint *tracepoint, void *data)
{
	struct swguard_search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

#ifdef CONFIG_MODULES
static int swguard_tracepoint_search_module(struct notifier_block *nb, unsigned long state,
					    void *data)
{
	struct module *mod = ((struct tp_module *)data)->mod;
	unsigned int i;

	/* One that is going may have told us so already, and will not again. */
	if (state != MODULE_STATE_COMING || mod->state == MODULE_STATE_GOING)
		return NOTIFY_DONE;
	for (i = 0; i < mod->num_tracepoints; i++)
		swguard_tracepoint_compare(tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]),
					   container_of(nb, struct swguard_search, notifier));
	return NOTIFY_OK;
}
#endif

struct tracepoint *swguard_tracepoint_find(const char *name)
{
	struct swguard_search search = { .name = name };

	for_each_kernel_tracepoint(swguard_tracepoint_compare, &search);
#ifdef CONFIG_MODULES
	/* A new notifier is told of each module that is loaded. */
	search.notifier.notifier_call = swguard_tracepoint_search_module;
	if (!search.found && !register_tracepoint_module_notifier(&search.notifier))
		unregister_tracepoint_module_notifier(&search.notifier);
#endif
	return search.found;
}

static int swguard_tracepoint_parse(struct swguard_target *target, char *text, const char **cause)
{
	const char *system = strchr(text, ':') ? strsep(&text, ":") : NULL;

	/* Systems have names such as xhci-hcd and 9p. */
	if (system && (!*system || strpbrk(system, "=,*")))
		return swguard_fail(cause, -EINVAL, "expected tracepoint:[SYSTEM:]TP");
	target->symbol = text;
	if (!*text || strpbrk(text, "=,*:"))
		return swguard_fail(cause, -EINVAL, "expected tracepoint:[SYSTEM:]TP");
	return 0;
}

static struct swguard_site *swguard_site_get(struct tracepoint *tracepoint)
{
	struct swguard_site *site;
	int err;

	hash_for_each_possible(sites, site, node, (unsigned long)tracepoint)
		if (site->tracepoint == tracepoint)
			return site;

	site = kzalloc(sizeof(*site), GFP_KERNEL);
	if (!site)
		return ERR_PTR(-ENOMEM);
	site->tracepoint = tracepoint;
	err = tracepoint_probe_register(tracepoint, swguard_tracepoint_hit, site);
	if (err) {
		kfree(site);
		return ERR_PTR(err);
	}
	hash_add(sites, &site->node, (unsigned long)tracepoint);
	return site;
}

static int swguard_tracepoint_attach(struct swguard_probe *probe, const char **cause)
{
	struct tracepoint *tracepoint;
	struct swguard_site *site;

	if (SWGUARD_KCFI)
		return swguard_fail(cause, -EOPNOTSUPP,
				    "kCFI (CONFIG_CFI_CLANG, CONFIG_CFI) forbids one callback for any tracepoint");
	tracepoint = swguard_tracepoint_find(probe->target.symbol);
	if (!tracepoint)
		return swguard_fail(cause, -ENOENT, "no such tracepoint");
	site = swguard_site_get(tracepoint);
	if (IS_ERR(site))
		return swguard_fail(cause, PTR_ERR(site), "the tracepoint cannot be enabled");
	site_of(probe) = site;
	hlist_add_head_rcu(&probe->site_node, &site->probes);
	return 0;
}

static void swguard_tracepoint_detach(struct list_head *probes)
{
	struct swguard_probe *probe;
	struct swguard_site *site;
	struct hlist_node *next;
	HLIST_HEAD(unused);

	list_for_each_entry(probe, probes, detach_node) {
		site = site_of(probe);
		hlist_del_rcu(&probe->site_node);
		if (!hlist_empty(&site->probes))
			continue;
		tracepoint_probe_unregister(site->tracepoint, swguard_tracepoint_hit, site);
		hash_del(&site->node);
		hlist_add_head(&site->node, &unused);
	}
	/* Not plain RCU: newer kernels run callbacks preemptibly. */
	tracepoint_synchronize_unregister();
	hlist_for_each_entry_safe(site, next, &unused, node)
		kfree(site);
}

static bool swguard_tracepoint_points_into(struct swguard_probe *probe, struct module *mod)
{
	return within_module((unsigned long)site_of(probe)->tracepoint, mod);
}

const struct swguard_kind swguard_tracepoint_kind = {
	.name = "tracepoint",
	.record_kind = SWGUARD_KIND_TRACEPOINT,
	.lockdown = LOCKDOWN_TRACEFS,
	.probe_size = sizeof(struct swguard_tracepoint),
	.parse = swguard_tracepoint_parse,
	.attach = swguard_tracepoint_attach,
	.detach = swguard_tracepoint_detach,
	.points_into = swguard_tracepoint_points_into,
};
