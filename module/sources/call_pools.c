// SPDX-License-Identifier: GPL-2.0
/*
 * Kretprobe instances for any number of open calls.
 *
 * A kernel's kretprobe has a fixed number of instances, one for each open call, and the hooks
 * beneath it are not exported. So we register kretprobes only for their instances, on a function
 * that nothing calls. Each is a pool. A probe of ours is a plain kprobe at its function's entry,
 * which runs the pre_handler of a pool as if that were the kretprobe in that place.
 *
 * Probes share a set of pools, which the threads of refill.c grow before it runs out:
 *  - It has enough instances for every thread to be in each probed function at once.
 *  - Its last pool is a spare, as large as all the others. A call that needs the spare wakes a
 *    thread, which adds another. That covers recursion, and calls in interrupts.
 * A spare is freed once the pool before it has been idle for a second.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "core/hit.h"
#include "core/percpu.h"
#include "sources/call_pools.h"
#include "sources/decoy.h"
#include "sources/refill.h"

/* The kernel gives each CPU a ring for all of a pool, rounded up to a power of two. */
#define FIRST_POOL_SIZE	1024UL

/* A pool, and its spare. */
#define POOLS_MIN	2

/* A thread is seldom inside more functions than this, however many are probed. */
#define DEPTH_MAX	32U

DEFINE_PER_CPU(struct swguard_pool_user *, swguard_opening);

/*
 * Protects the sets. It is not swguard_registry_mutex, which a write can hold for seconds. A refill
 * thread spins on it while another allocates, and so still keeps other tasks off its CPU.
 */
static DEFINE_MUTEX(sets_mutex);
static LIST_HEAD(sets);

/* The set's first choice was empty. */
void __hit_path swguard_call_open_slowly(struct pt_regs *regs)
{
	struct swguard_pool_user *user = raw_cpu_read(swguard_opening);
	struct swguard_pool_set *set = user->set;
	/* Pairs with the release in swguard_pool_add(). */
	unsigned int nr_pools = smp_load_acquire(&set->nr_pools), i;

	for (i = 0; i < nr_pools; i++) {
		struct swguard_pool *pool = set->pools[i];

		if (!swguard_pool_try(pool, regs))
			continue;
		WRITE_ONCE(pool->used, true);
		/* The spare is never the first choice, so that each CPU that uses it comes here. */
		if (i < nr_pools - 1)
			/* Pairs with the READ_ONCE() in swguard_call_open(). */
			smp_store_release(&set->first_choice, pool);
		else if (!READ_ONCE(set->short_of_memory))
			swguard_refill_wake();
		return;
	}
	WRITE_ONCE(user->starved, true);
	swguard_probe_count(user->probe, SWGUARD_MISSED);
}

static unsigned long swguard_pools_capacity(unsigned int nr_pools)
{
	return (FIRST_POOL_SIZE << nr_pools) - FIRST_POOL_SIZE;
}

static unsigned long swguard_pools_wanted(const struct swguard_pool_set *set, unsigned long threads)
{
	return threads * min(set->nr_users, DEPTH_MAX);
}

static long swguard_pool_nr_open(const struct swguard_pool *pool)
{
	long sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(pool->open, cpu));
	return sum;
}

static int swguard_pool_add(struct swguard_pool_set *set)
{
	struct swguard_pool *pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	int err = -ENOMEM;

	if (!pool)
		return err;
	pool->kretprobe = set->model;
	pool->kretprobe.maxactive = FIRST_POOL_SIZE << set->nr_pools;
	pool->kretprobe.kp.addr = (kprobe_opcode_t *)swguard_decoy_traced;
	pool->kretprobe.kp.flags = KPROBE_FLAG_DISABLED;
	pool->open = swguard_alloc_percpu(sizeof(long));
	if (pool->open)
		err = register_kretprobe(&pool->kretprobe);
	if (err) {
		free_percpu(pool->open);
		kfree(pool);
		return err;
	}
	set->pools[set->nr_pools] = pool;
	/* Pairs with the acquire in swguard_call_open_slowly(). */
	smp_store_release(&set->nr_pools, set->nr_pools + 1);
	return 0;
}

/* Calls that are still open return unseen. */
static void swguard_pool_free(struct swguard_pool *pool)
{
	unregister_kretprobe(&pool->kretprobe);
	free_percpu(pool->open);
	kfree(pool);
}

static int swguard_pools_grow(struct swguard_pool_set *set, unsigned long threads)
{
	int err = 0;

	while (!err && set->nr_pools < SWGUARD_POOLS_MAX &&
	       (set->nr_pools < POOLS_MIN || READ_ONCE(set->pools[set->nr_pools - 1]->used) ||
		swguard_pools_capacity(set->nr_pools) < swguard_pools_wanted(set, threads)))
		err = swguard_pool_add(set);
	WRITE_ONCE(set->short_of_memory, err);
	return err;
}

/* Free the spare, unless a call gets there first. */
static void swguard_pools_drop_spare(struct swguard_pool_set *set)
{
	struct swguard_pool *spare = set->pools[set->nr_pools - 1];

	/* Handlers have preemption off, so after the wait none can take from the spare. */
	WRITE_ONCE(set->nr_pools, set->nr_pools - 1);
	synchronize_rcu();
	if (swguard_pool_nr_open(spare))
		WRITE_ONCE(set->nr_pools, set->nr_pools + 1);
	else
		swguard_pool_free(spare);
}

static void swguard_pools_shrink(struct swguard_pool_set *set, unsigned long threads)
{
	unsigned int rest = set->nr_pools - 1, i;
	const struct swguard_pool *next_spare = set->pools[rest - 1];

	if (rest >= POOLS_MIN && !READ_ONCE(next_spare->used) &&
	    !swguard_pool_nr_open(next_spare) &&
	    swguard_pools_capacity(rest) >= swguard_pools_wanted(set, threads))
		swguard_pools_drop_spare(set);
	/* Send new calls to the small pools again, so that the large ones drain. */
	WRITE_ONCE(set->first_choice, set->pools[0]);
	for (i = 0; i < set->nr_pools - 1; i++)
		WRITE_ONCE(set->pools[i]->used, false);
}

/* A perf event shows nothing of "missed", so say once for each hook that there is any. */
static void swguard_pool_user_report(struct swguard_pool_user *user)
{
	bool starved = READ_ONCE(user->starved);

	if (user->reported || !(starved || READ_ONCE(user->entry->nmissed)))
		return;
	user->reported = true;
	pr_warn("probe %s has missed calls %s; stats has their number\n", user->probe->name,
		starved ? "for lack of an instance" : "inside the handler of a kprobe");
}

/* The job of refill.c. If memory is short now, the next run tries again. */
static void swguard_pools_resize(unsigned long threads, bool second_is_over)
{
	struct swguard_pool_user *user;
	struct swguard_pool_set *set;

	mutex_lock(&sets_mutex);
	list_for_each_entry(set, &sets, node)
		swguard_pools_grow(set, threads);
	list_for_each_entry(set, &sets, node) {
		if (!second_is_over)
			break;
		list_for_each_entry(user, &set->users, node)
			swguard_pool_user_report(user);
		swguard_pools_shrink(set, threads);
	}
	mutex_unlock(&sets_mutex);
}

static struct swguard_pool_set *swguard_pool_set_for(const struct kretprobe *model)
{
	struct swguard_pool_set *set;

	list_for_each_entry(set, &sets, node)
		if (set->model.handler == model->handler &&
		    set->model.data_size == model->data_size)
			return set;
	set = kzalloc(sizeof(*set), GFP_KERNEL);
	if (!set)
		return NULL;
	set->model = *model;
	INIT_LIST_HEAD(&set->users);
	INIT_LIST_HEAD(&set->idle);
	list_add(&set->node, &sets);
	return set;
}

static void swguard_pool_set_put(struct swguard_pool_set *set)
{
	struct swguard_pool_user *user, *next;

	if (--set->nr_users)
		return;
	while (set->nr_pools)
		swguard_pool_free(set->pools[--set->nr_pools]);
	list_for_each_entry_safe(user, next, &set->idle, node)
		kfree(user);
	list_del(&set->node);
	kfree(set);
}

static struct swguard_pool_user *swguard_pool_user_alloc(const struct kretprobe *model)
{
	struct swguard_pool_set *set = swguard_pool_set_for(model);
	struct swguard_pool_user *user = NULL;
	int err;

	if (!set)
		return ERR_PTR(-ENOMEM);
	set->nr_users++;
	err = swguard_pools_grow(set, swguard_refill_threads());
	if (!err && list_empty(&set->idle)) {
		user = kzalloc(sizeof(*user), GFP_KERNEL);
	} else if (!err) {
		user = list_first_entry(&set->idle, struct swguard_pool_user, node);
		list_del(&user->node);
	}
	if (!user) {
		swguard_pool_set_put(set);
		return ERR_PTR(err ?: -ENOMEM);
	}
	WRITE_ONCE(set->first_choice, set->pools[0]);
	user->set = set;
	list_add(&user->node, &set->users);
	return user;
}

/*
 * Get instances ready for the calls of one function. The handler of @entry will call
 * swguard_call_open(). @model has the handlers and the data_size. Can return an ERR_PTR().
 */
struct swguard_pool_user *swguard_pool_user_get(struct swguard_probe *probe,
						const struct kprobe *entry,
						const struct kretprobe *model)
{
	int err = swguard_refill_get(swguard_pools_resize);
	struct swguard_pool_user *user;

	if (err)
		return ERR_PTR(err);
	mutex_lock(&sets_mutex);
	user = swguard_pool_user_alloc(model);
	if (!IS_ERR(user)) {
		user->probe = probe;
		user->id = probe->id;
		user->entry = entry;
		user->starved = false;
		user->reported = false;
		WRITE_ONCE(user->live_id, probe->id);
	}
	mutex_unlock(&sets_mutex);
	if (IS_ERR(user))
		swguard_refill_put();
	return user;
}

void swguard_pool_user_put(struct swguard_pool_user *user)
{
	mutex_lock(&sets_mutex);
	swguard_pool_user_stop(user);
	swguard_pool_user_report(user);
	list_move(&user->node, &user->set->idle);
	swguard_pool_set_put(user->set);
	mutex_unlock(&sets_mutex);
	swguard_refill_put();
}
