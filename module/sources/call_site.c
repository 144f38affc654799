// SPDX-License-Identifier: GPL-2.0
/*
 * One ftrace_ops for all functions that are probed by address: the targets of function: probes,
 * system-call wrappers, and under kCFI the tracepoints' probestubs.
 *
 * ftrace walks every call site of the kernel for each change to an ops, and waits for grace periods
 * when an ops is unregistered. So sites are collected, and one change adds or removes all those of
 * a write.
 */

#include <linux/mm.h>
#include <linux/slab.h>

#include "arch/text.h"
#include "borrowed/ftrace_location.h"
#include "core/cause.h"
#include "sources/call_site.h"

static struct ftrace_ops ops = { .func = swguard_call_table_hit, .flags = SWGUARD_OPS_FLAGS };
static unsigned int nr_in_filter;	/* the ops is registered while this is not 0 */

static LIST_HEAD(added);	/* sites that wait for a commit */
static LIST_HEAD(removed);	/* sites that were the last at their address, until a flush */
static bool must_wait;		/* a site has left the table since the last flush */

int swguard_call_site_find(const struct swguard_symbol *symbol, unsigned long *ip)
{
	unsigned long last = min_t(unsigned long, symbol->size - 1, SWGUARD_CALL_SITE_MAX);

	return swguard_ftrace_location(symbol->start, symbol->size ? last : 0, ip);
}

static int swguard_call_sites_enable(unsigned long *ips, unsigned int count)
{
	int err = ftrace_set_filter_ips(&ops, ips, count, false, false);

	if (nr_in_filter)
		return err;
	err = err ?: register_ftrace_function(&ops);
	if (err)
		swguard_ftrace_free_filter(&ops);
	return err;
}

static unsigned int swguard_call_sites_count(struct list_head *sites)
{
	unsigned int count = 0;
	struct list_head *each;

	list_for_each(each, sites)
		count++;
	return count;
}

void swguard_call_site_add(struct swguard_call_site *site)
{
	list_add_tail(&site->node, &added);
}

/* After an error the sites are still waiting, and ftrace's filter is as it was. */
int swguard_call_sites_commit(const char **cause)
{
	struct swguard_call_site *site;
	unsigned int count = 0;
	unsigned long *ips;
	int err;

	if (list_empty(&added))
		return 0;
	swguard_call_sites_flush();
	ips = kvmalloc_array(swguard_call_sites_count(&added), sizeof(*ips), GFP_KERNEL);
	if (!ips)
		return -ENOMEM;
	list_for_each_entry(site, &added, node)
		if (swguard_call_table_insert(site))
			ips[count++] = site->ip;
	err = count ? swguard_call_sites_enable(ips, count) : 0;
	kvfree(ips);
	if (err) {
		list_for_each_entry(site, &added, node)
			swguard_call_table_delete(site);
		swguard_ftrace_synchronize();
		return swguard_fail(cause, err, swguard_ftrace_explain(err));
	}
	list_for_each_entry(site, &added, node)
		site->hooked = true;
	INIT_LIST_HEAD(&added);
	nr_in_filter += count;
	return 0;
}

void swguard_call_site_remove(struct swguard_call_site *site)
{
	if (!site->hooked) {
		list_del(&site->node);
		return;
	}
	site->hooked = false;
	must_wait = true;
	if (swguard_call_table_delete(site))
		list_add_tail(&site->node, &removed);
}

static int swguard_call_sites_disable(unsigned int count)
{
	unsigned long *ips = kvmalloc_array(count, sizeof(*ips), GFP_KERNEL);
	struct swguard_call_site *site;
	int err, i = 0;

	if (!ips)
		return -ENOMEM;
	list_for_each_entry(site, &removed, node)
		ips[i++] = site->ip;
	err = ftrace_set_filter_ips(&ops, ips, count, true, false);
	kvfree(ips);
	return err;
}

/* Take the removed sites out of ftrace's filter, and wait for their hits. This cannot fail. */
void swguard_call_sites_flush(void)
{
	unsigned int count = swguard_call_sites_count(&removed);

	if (!must_wait)
		return;
	nr_in_filter -= count;
	if (!nr_in_filter) {
		/* An empty filter would mean every function, so unregister the ops instead. */
		unregister_ftrace_function(&ops);
		swguard_ftrace_free_filter(&ops);
	} else {
		while (count && swguard_call_sites_disable(count) == -ENOMEM)
			schedule_timeout_uninterruptible(1);
	}
	swguard_ftrace_synchronize();
	INIT_LIST_HEAD(&removed);
	must_wait = false;
}
