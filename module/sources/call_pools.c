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
 * A spare is retired once the pool before it has been idle for a second, and freed a second later.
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
 * thread spins on it while another allocates, and so still keeps other tasks off its CPU. It would
 * sleep if the holder did, so nobody waits for a grace period under it.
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
	swguard_call_miss(user);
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

static int swguard_pool_alloc(struct swguard_pool_set *set)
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
	return 0;
}

static int swguard_pool_add(struct swguard_pool_set *set)
{
	int err = set->pools[set->nr_pools] ? 0 : swguard_pool_alloc(set);

	if (!err)
		/* Pairs with the acquire in swguard_call_open_slowly(). */
		smp_store_release(&set->nr_pools, set->nr_pools + 1);
	return err;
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

/* Put the set's retired pool on @unused, unless a call had got there first. */
static void swguard_pools_collect(struct swguard_pool_set *set, struct list_head *unused)
{
	struct swguard_pool *retired = set->pools[set->nr_pools];

	if (!retired)
		return;
	if (swguard_pool_nr_open(retired)) {
		swguard_pool_add(set);
	} else {
		set->pools[set->nr_pools] = NULL;
		list_add(&retired->node, unused);
	}
}

/* Returns whether the spare has been retired. */
static bool swguard_pools_shrink(struct swguard_pool_set *set, unsigned long threads)
{
	unsigned int rest = set->nr_pools - 1, i;
	const struct swguard_pool *next_spare = set->pools[rest - 1];
	bool retire = rest >= POOLS_MIN && !READ_ONCE(next_spare->used) &&
		      !swguard_pool_nr_open(next_spare) &&
		      !swguard_pool_nr_open(set->pools[rest]) &&
		      swguard_pools_capacity(rest) >= swguard_pools_wanted(set, threads);

	if (retire)
		WRITE_ONCE(set->nr_pools, rest);
	/* Send new calls to the small pools again, so that the large ones drain. */
	WRITE_ONCE(set->first_choice, set->pools[0]);
	for (i = 0; i < set->nr_pools - 1; i++)
		WRITE_ONCE(set->pools[i]->used, false);
	return retire;
}

/* A perf event shows nothing of "missed", so say once for each probe that there is any. */
static void swguard_pool_user_report(struct swguard_pool_user *user)
{
	bool starved = READ_ONCE(user->starved);

	if (user->probe->misses_logged || !(starved || READ_ONCE(user->entry->nmissed)))
		return;
	user->probe->misses_logged = true;
	pr_warn("probe %s has missed calls %s; stats has their number\n", user->probe->name,
		starved ? "for lack of an instance, or of room in the task table" :
			  "inside the handler of a kprobe");
}

/* The job of refill.c. If memory is short now, the next run tries again. */
static void swguard_pools_resize(unsigned long threads, bool second_is_over)
{
	struct swguard_pool_user *user;
	struct swguard_pool *pool, *next;
	struct swguard_pool_set *set;
	bool retired = false;
	LIST_HEAD(unused);

	mutex_lock(&sets_mutex);
	list_for_each_entry(set, &sets, node)
		swguard_pools_grow(set, threads);
	list_for_each_entry(set, &sets, node) {
		if (!second_is_over)
			break;
		list_for_each_entry(user, &set->users, node)
			swguard_pool_user_report(user);
		swguard_pools_collect(set, &unused);
		retired |= swguard_pools_shrink(set, threads);
	}
	mutex_unlock(&sets_mutex);

	list_for_each_entry_safe(pool, next, &unused, node)
		swguard_pool_free(pool);
	/* Handlers have preemption off, so after the wait none can take from a retired pool. */
	if (retired)
		synchronize_rcu();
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

/* Free a set that has no user. No user can come, as the caller holds swguard_registry_mutex. */
static void swguard_pool_set_free_if_unused(struct swguard_pool_set *set)
{
	struct swguard_pool_user *user, *next;
	struct swguard_pool **pool;

	if (set->nr_users)
		return;
	for (pool = set->pools; *pool; pool++)
		swguard_pool_free(*pool);
	list_for_each_entry_safe(user, next, &set->idle, node)
		kfree(user);
	kfree(set);
}

static void swguard_pool_set_put(struct swguard_pool_set *set)
{
	if (!--set->nr_users)
		list_del(&set->node);
}

static struct swguard_pool_user *swguard_pool_user_alloc(struct swguard_pool_set *set)
{
	struct swguard_pool_user *user = NULL;
	int err;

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
	struct swguard_pool_set *set;

	if (err)
		return ERR_PTR(err);
	mutex_lock(&sets_mutex);
	set = swguard_pool_set_for(model);
	user = set ? swguard_pool_user_alloc(set) : ERR_PTR(-ENOMEM);
	if (!IS_ERR(user)) {
		user->probe = probe;
		user->id = probe->id;
		user->entry = entry;
		user->starved = false;
		WRITE_ONCE(user->live_id, probe->id);
	}
	mutex_unlock(&sets_mutex);
	if (set)
		swguard_pool_set_free_if_unused(set);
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
	swguard_pool_set_free_if_unused(user->set);
	swguard_refill_put();
}
