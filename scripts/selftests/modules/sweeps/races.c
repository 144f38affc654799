// SPDX-License-Identifier: GPL-2.0
/* Small pieces of code, each with a classic race unless its parameter is SWG_SOUND. */

#include <linux/mutex.h>
#include <linux/seqlock.h>
#include <asm/local.h>

#include "subjects.h"

#define SLOTS	4

static struct state {
	long count, pair[2], seen[2];
	unsigned long lock;
	atomic_long_t atomic;
	local_t local;
	long head, tail, slots[SLOTS];
	long *published, object;
	bool wrong, asleep, woken;
} state;

static DEFINE_PER_CPU(long, per_cpu_word);
static DEFINE_RAW_SPINLOCK(raw_lock);
static DEFINE_SPINLOCK(bh_lock);
static DEFINE_MUTEX(mutex);
static seqcount_t sequence = SEQCNT_ZERO(sequence);

static bool sound(void *request)
{
	return parameter(request) == SWG_SOUND;
}

static void reset(void *request)
{
	int cpu;

	state = (struct state){ .published = &state.object, .object = 1 };
	for_each_possible_cpu(cpu)
		per_cpu(per_cpu_word, cpu) = 0;
}

/* A load and a store, whatever the compiler could make of ++. */
static __always_inline void increment(long *word)
{
	long value = READ_ONCE(*word);

	OPTIMIZER_HIDE_VAR(value);
	WRITE_ONCE(*word, value + 1);
}

static bool counted_twice(void *request)
{
	return state.count + atomic_long_read(&state.atomic) + local_read(&state.local) == 2;
}

static bool nothing_wrong(void *request)
{
	return !state.wrong;
}

static void counter(void *request)
{
	if (sound(request))
		atomic_long_inc(&state.atomic);
	else
		increment(&state.count);
}

/* Disabling preemption does not keep an interrupt out. */
static void counter_unmasked(void *request)
{
	unsigned long flags = 0;

	preempt_disable();
	if (sound(request))
		local_irq_save(flags);
	increment(&state.count);
	if (sound(request))
		local_irq_restore(flags);
	preempt_enable();
}

/* Disabling interrupts does not keep an NMI out. */
static void counter_in_nmi(void *request)
{
	unsigned long flags;

	local_irq_save(flags);
	if (sound(request))
		local_inc(&state.local);
	else
		increment(&state.count);
	local_irq_restore(flags);
}

static void push(long value)
{
	WRITE_ONCE(state.slots[READ_ONCE(state.head)], value);
	increment(&state.head);
}

/* A task pushes onto a stack without the lock that a softirq takes. */
static void stack_in_softirq(void *request)
{
	if (!sound(request))
		return push(1);
	spin_lock_bh(&bh_lock);
	push(1);
	spin_unlock_bh(&bh_lock);
}

static void stack_push_locked(void *request)
{
	spin_lock(&bh_lock);
	push(2);
	spin_unlock(&bh_lock);
}

static bool has_both_entries(void *request)
{
	return state.head + local_read(&state.local) == 2 && state.slots[0] + state.slots[1] == 3;
}

/* A producer moves the head before it has filled the slot. */
static void ring_publish(void *request)
{
	long head = state.head;

	if (!sound(request))
		WRITE_ONCE(state.head, head + 1);
	WRITE_ONCE(state.slots[head % SLOTS], 1);
	/* Pairs with ring_consume(). */
	smp_store_release(&state.head, head + 1);
}

static void ring_consume(void *request)
{
	/* Pairs with ring_publish(). */
	if (smp_load_acquire(&state.head) != state.tail)
		state.wrong = !READ_ONCE(state.slots[state.tail++ % SLOTS]);
}

/* Two producers can reserve the same slot. */
static void ring_write(void *request, long value)
{
	long slot = sound(request) ? local_inc_return(&state.local) - 1 : READ_ONCE(state.head);

	if (!sound(request))
		WRITE_ONCE(state.head, slot + 1);
	WRITE_ONCE(state.slots[slot % SLOTS], value);
}

static void ring_reserve(void *request)
{
	ring_write(request, 1);
}

static void ring_reserve_too(void *request)
{
	ring_write(request, 2);
}

/* A reader looks for a writer before it reads, but not afterwards. */
static void seqcount_reader(void *request)
{
	unsigned int begin;

	do {
		begin = raw_read_seqcount_begin(&sequence);
		state.seen[0] = READ_ONCE(state.pair[0]);
		state.seen[1] = READ_ONCE(state.pair[1]);
	} while (sound(request) && read_seqcount_retry(&sequence, begin));
}

static void seqcount_writer(void *request)
{
	preempt_disable();
	raw_write_seqcount_begin(&sequence);
	increment(&state.pair[0]);
	increment(&state.pair[1]);
	raw_write_seqcount_end(&sequence);
	preempt_enable();
}

static bool saw_a_pair(void *request)
{
	return state.seen[0] == state.seen[1];
}

/* What was read under a lock is written back after that lock has been dropped and taken again. */
static void lock_dropped(void *request)
{
	unsigned long flags;
	long count;

	raw_spin_lock_irqsave(&raw_lock, flags);
	count = state.count;
	if (!sound(request)) {
		raw_spin_unlock_irqrestore(&raw_lock, flags);
		raw_spin_lock_irqsave(&raw_lock, flags);
	}
	state.count = count + 1;
	raw_spin_unlock_irqrestore(&raw_lock, flags);
}

/* A lock that an interrupt takes is held with interrupts on. Lockdep is kept out of it. */
static void lock_unmasked(void *request)
{
	unsigned long flags = 0;

	if (sound(request))
		local_irq_save(flags);
	preempt_disable();
	while (test_and_set_bit_lock(0, &state.lock))
		cpu_relax();
	increment(&state.count);
	clear_bit_unlock(0, &state.lock);
	preempt_enable();
	if (sound(request))
		local_irq_restore(flags);
}

/* This notes where it would spin for ever. oddities.c has a real deadlock. */
static void lock_in_interrupt(void *request)
{
	state.wrong = test_bit(0, &state.lock);
}

/* A per-CPU count goes up on one CPU, and down on another. */
static void percpu_pair(void *request)
{
	if (sound(request))
		migrate_disable();
	this_cpu_inc(per_cpu_word);
	increment(&state.count);
	this_cpu_dec(per_cpu_word);
	if (sound(request))
		migrate_enable();
}

static void do_nothing(void *request)
{
}

static bool all_cpus_even(void *request)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu(per_cpu_word, cpu))
			return false;
	return true;
}

/* A per-CPU buffer is used with preemption on. */
static void percpu_buffer(void *request)
{
	if (sound(request))
		preempt_disable();
	this_cpu_write(per_cpu_word, current->pid);
	barrier();
	if (this_cpu_read(per_cpu_word) != current->pid)
		state.wrong = true;
	if (sound(request))
		preempt_enable();
}

static void reset_to_one_reference(void *request)
{
	reset(request);
	atomic_long_set(&state.atomic, 1);
}

static void put_reference(void *request)
{
	if (atomic_long_dec_and_test(&state.atomic))
		increment(&state.count);
}

/* A lookup takes a reference to an object whose last one has just gone. */
static void last_reference(void *request)
{
	if (!atomic_long_read(&state.atomic))
		return;
	if (!sound(request))
		atomic_long_inc(&state.atomic);
	else if (!atomic_long_inc_not_zero(&state.atomic))
		return;
	put_reference(request);
}

static bool done_once(void *request)
{
	return state.count == 1;
}

/* Initialising on first use, without looking again under the mutex. */
static void lazy_init(void *request)
{
	if (READ_ONCE(state.count))
		return;
	mutex_lock(&mutex);
	if (!sound(request) || !state.count)
		increment(&state.count);
	mutex_unlock(&mutex);
}

/* An object is freed without waiting for its readers. */
static void grace_period(void *request)
{
	long *object;

	rcu_read_lock();
	object = READ_ONCE(state.published);
	state.wrong = object && !READ_ONCE(*object);
	rcu_read_unlock();
}

static void unpublish_and_free(void *request)
{
	WRITE_ONCE(state.published, NULL);
	if (sound(request))
		synchronize_rcu_expedited();
	WRITE_ONCE(state.object, 0);
}

/* A poller finds no work, and only then asks to be woken. */
static void lost_wakeup(void *request)
{
	if (READ_ONCE(state.count))
		return;
	WRITE_ONCE(state.asleep, true);
	if (sound(request) && READ_ONCE(state.count))
		WRITE_ONCE(state.asleep, false);
}

static void add_work_and_wake(void *request)
{
	increment(&state.count);
	state.woken = READ_ONCE(state.asleep);
}

static bool is_awake(void *request)
{
	return !state.asleep || state.woken;
}

/* Two words are updated in place, and not in a second copy that one store then publishes. */
static void torn_pair(void *request)
{
	long copy = sound(request) ? 2 : 0;

	WRITE_ONCE(state.slots[copy], 1);
	WRITE_ONCE(state.slots[copy + 1], 1);
	WRITE_ONCE(state.head, copy);
}

static void read_pair(void *request)
{
	memcpy(state.seen, &state.slots[READ_ONCE(state.head)], sizeof(state.seen));
}

#define RACE(subject, setup, intruder, check)	{ #subject, setup, subject, intruder, check }

const struct swg_subject swg_races[] = {
	RACE(counter, reset, counter, counted_twice),
	RACE(counter_unmasked, reset, counter_unmasked, counted_twice),
	RACE(counter_in_nmi, reset, counter_in_nmi, counted_twice),
	RACE(stack_in_softirq, reset, stack_push_locked, has_both_entries),
	RACE(ring_publish, reset, ring_consume, nothing_wrong),
	RACE(ring_reserve, reset, ring_reserve_too, has_both_entries),
	RACE(seqcount_reader, reset, seqcount_writer, saw_a_pair),
	RACE(lock_dropped, reset, lock_dropped, counted_twice),
	RACE(lock_unmasked, reset, lock_in_interrupt, nothing_wrong),
	RACE(percpu_pair, reset, do_nothing, all_cpus_even),
	RACE(percpu_buffer, reset, percpu_buffer, nothing_wrong),
	RACE(last_reference, reset_to_one_reference, put_reference, done_once),
	RACE(lazy_init, reset, lazy_init, done_once),
	RACE(grace_period, reset, unpublish_and_free, nothing_wrong),
	RACE(lost_wakeup, reset, add_work_and_wake, is_awake),
	RACE(torn_pair, reset, read_pair, saw_a_pair),
	{ }
};
