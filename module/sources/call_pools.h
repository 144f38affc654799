/* SPDX-License-Identifier: GPL-2.0 */
/* The instances that all kretprobes share. See call_pools.c. */
#ifndef _SWGUARD_SOURCES_CALL_POOLS_H
#define _SWGUARD_SOURCES_CALL_POOLS_H

#include "borrowed/kretprobe_entry.h"
#include "compat/kprobes.h"
#include "core/probe.h"

/* Each pool is twice the size of the one before it. The kernel allows none past the last. */
#define SWGUARD_POOLS_MAX	15

/**
 * struct swguard_pool - a fixed number of instances
 * @kretprobe: the kernel's kretprobe that owns them. It is never enabled.
 * @open: for each CPU, the calls that took an instance there, less those that returned there. The
 *        sum is too high by the calls whose tasks have exited in them.
 * @used: in the current second, a call has used this pool because others were empty
 * @node: in a list of pools that are about to be freed
 */
struct swguard_pool {
	struct kretprobe kretprobe;
	unsigned long __percpu *open;
	bool used;
	struct list_head node;
};

/**
 * struct swguard_pool_set - the pools of all the hooks that have the same sort of instance
 * @first_choice: the pool that a call tries first
 * @pools: in order of size, and then NULL
 * @nr_pools: how many of those a call may try. The last is the spare. One that follows it has been
 *            retired, and is either freed or taken back into use.
 * @short_of_memory: the last attempt to add a pool has failed
 * @model: the handlers and the data_size of each pool's kretprobe
 * @nr_users: how many hooks use the set
 * @users: the struct swguard_pool_user of each
 * @idle: users that no hook has
 * @node: in the list of sets
 */
struct swguard_pool_set {
	struct swguard_pool *first_choice;
	struct swguard_pool *pools[SWGUARD_POOLS_MAX + 1];
	unsigned int nr_pools;
	bool short_of_memory;
	struct kretprobe model;
	unsigned int nr_users;
	struct list_head users, idle, node;
};

/**
 * struct swguard_pool_user - a hook, as its open calls refer to it
 * @set: the set, which frees the user only together with its pools
 * @probe: the hook's probe
 * @id: the id of @probe
 * @live_id: the same, until the hook begins to be detached, and then 0
 * @entry: the hook's kprobe
 * @starved: a call has found no instance, or no room in the task table
 * @node: in one of the lists of @set
 *
 * A call can stay open for ever, and so outlive its probe. It must not follow @probe unless
 * @live_id still equals the @id that it saved, because another hook may have the user by then.
 */
struct swguard_pool_user {
	struct swguard_pool_set *set;
	struct swguard_probe *probe;
	u32 id, live_id;
	const struct kprobe *entry;
	bool starved;
	struct list_head node;
};

/* The data of an instance. */
struct swguard_instance {
	struct swguard_pool_user *user;	/* the hook that has opened the call */
	u32 id;				/* the id of its probe */
	u64 saved[];			/* whatever else the entry handler saves */
};

#define swguard_instance_of(ri)	((struct swguard_instance *)(ri)->data)

/* The user whose call is looking for an instance. kprobes runs no handler inside another. */
DECLARE_PER_CPU(struct swguard_pool_user *, swguard_opening);

static __always_inline bool swguard_pool_try(struct swguard_pool *pool, struct pt_regs *regs)
{
	swguard_kretprobe_hook(&pool->kretprobe, regs);
	if (unlikely(raw_cpu_read(swguard_opening)))
		return false;
	raw_cpu_inc(*pool->open);
	return true;
}

static __always_inline void swguard_call_miss(struct swguard_pool_user *user)
{
	WRITE_ONCE(user->starved, true);
	swguard_probe_count(user->probe, SWGUARD_MISSED);
}

void swguard_call_open_slowly(struct pt_regs *regs);

/* In the handler of a kprobe at a function's entry: hook the call's return, or count it missed. */
static __always_inline void swguard_call_open(struct swguard_pool_user *user,
					      struct pt_regs *regs)
{
	raw_cpu_write(swguard_opening, user);
	if (!swguard_pool_try(READ_ONCE(user->set->first_choice), regs))
		swguard_call_open_slowly(regs);
}

/* A pool's entry handler begins with this. */
static __always_inline struct swguard_instance *swguard_call_claim(struct kretprobe_instance *ri)
{
	struct swguard_instance *call = swguard_instance_of(ri);

	call->user = raw_cpu_read(swguard_opening);
	call->id = call->user->id;
	raw_cpu_write(swguard_opening, NULL);
	return call;
}

/* A pool's return handler begins with this. Returns false if the call's probe has been removed. */
static __always_inline bool swguard_call_close(struct kretprobe_instance *ri)
{
	const struct swguard_instance *call = swguard_instance_of(ri);
	struct kretprobe *kretprobe = get_kretprobe(ri);

	if (unlikely(!kretprobe))
		return false;
	raw_cpu_dec(*container_of(kretprobe, struct swguard_pool, kretprobe)->open);
	return likely(READ_ONCE(call->user->live_id) == call->id);
}

/*
 * The callers of these hold swguard_registry_mutex. If the kprobe has ever been enabled, an RCU
 * grace period has to pass between the second call and the third.
 */
struct swguard_pool_user *swguard_pool_user_get(struct swguard_probe *probe,
						const struct kprobe *entry,
						const struct kretprobe *model);

static inline void swguard_pool_user_stop(struct swguard_pool_user *user)
{
	WRITE_ONCE(user->live_id, 0);
}

void swguard_pool_user_put(struct swguard_pool_user *user);

#endif /* _SWGUARD_SOURCES_CALL_POOLS_H */
