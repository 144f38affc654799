// SPDX-License-Identifier: GPL-2.0
/* The kernel's own lock-free code, used as its documentation allows. No sweep of it may fail. */

#include <linux/kfifo.h>
#include <linux/llist.h>
#include <linux/ring_buffer.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <asm/local.h>

#include "subjects.h"

static LLIST_HEAD(list);
static struct llist_node nodes[3], *taken;

static void llist_setup(void *request)
{
	init_llist_head(&list);
	llist_add(&nodes[0], &list);
}

static void llist_subject(void *request)
{
	llist_add(&nodes[1], &list);
}

static void llist_intruder(void *request)
{
	taken = llist_del_all(&list);
	llist_add(&nodes[2], &list);
}

static bool llist_check(void *request)
{
	struct llist_node *node;
	unsigned int found = 0;

	llist_for_each(node, taken)
		found += 1 << 4 * (node - nodes);
	llist_for_each(node, list.first)
		found += 1 << 4 * (node - nodes);
	return found == 0x111;
}

static DEFINE_KFIFO(fifo, char, 8);
static char received[8];
static unsigned int nr_received;

/* The subject's bytes wrap around the end of the buffer. */
static void kfifo_setup(void *request)
{
	kfifo_reset(&fifo);
	kfifo_in(&fifo, "xxxxxab", 7);
	nr_received = kfifo_out(&fifo, received, 5);
}

static void kfifo_subject(void *request)
{
	kfifo_in(&fifo, "cdef", 4);
}

static void kfifo_intruder(void *request)
{
	nr_received = kfifo_out(&fifo, received, sizeof(received));
}

static bool kfifo_check(void *request)
{
	nr_received += kfifo_out(&fifo, received + nr_received, sizeof(received) - nr_received);
	return nr_received == 6 && !memcmp(received, "abcdef", 6);
}

static local_t local;

static void local_setup(void *request)
{
	local_set(&local, 0);
}

static void local_update(void *request)
{
	long old;

	local_inc(&local);
	local_add_return(10, &local);
	do
		old = local_read(&local);
	while (local_cmpxchg(&local, old, old + 100) != old);
}

static bool local_check(void *request)
{
	return local_read(&local) == 222;
}

static void *objects[2];

static void kmalloc_into(int i)
{
	kfree(kmalloc(64, GFP_ATOMIC));
	objects[i] = kmalloc(64, GFP_ATOMIC);
}

static void kmalloc_subject(void *request)
{
	kmalloc_into(0);
}

static void kmalloc_intruder(void *request)
{
	kmalloc_into(1);
}

static bool kmalloc_check(void *request)
{
	void *third = kmalloc(64, GFP_KERNEL);
	bool distinct = objects[0] && objects[1] && objects[0] != objects[1] &&
			third != objects[0] && third != objects[1];

	kfree(third);
	kfree(objects[1]);
	kfree(objects[0]);
	return distinct;
}

static struct trace_buffer *ring;

static void ring_put(u64 value)
{
	u64 words[2] = { value, ~value };

	ring_buffer_write(ring, sizeof(words), words);
}

static void ring_subject(void *request)
{
	ring_put(1);
}

static void ring_intruder(void *request)
{
	ring_put(16);
}

/* Both events are whole, and on each CPU time does not go back. */
static bool ring_check(void *request)
{
	struct ring_buffer_event *event;
	u64 words[2], sum = 0, time, last;
	int cpu;

	for_each_online_cpu(cpu) {
		for (last = 0; (event = ring_buffer_consume(ring, cpu, &time, NULL)); last = time) {
			memcpy(words, ring_buffer_event_data(event), sizeof(words));
			sum += words[1] == ~words[0] && time >= last ? words[0] : 256;
		}
	}
	return sum == 17;
}

int swg_kernel_code_init(void)
{
	ring = ring_buffer_alloc(SZ_16K, RB_FL_OVERWRITE);
	return ring ? 0 : -ENOMEM;
}

void swg_kernel_code_uninit(void)
{
	ring_buffer_free(ring);
}

const struct swg_subject swg_kernel_code[] = {
	{ "llist", llist_setup, llist_subject, llist_intruder, llist_check },
	{ "kfifo", kfifo_setup, kfifo_subject, kfifo_intruder, kfifo_check },
	{ "local_t", local_setup, local_update, local_update, local_check },
	{ "kmalloc", NULL, kmalloc_subject, kmalloc_intruder, kmalloc_check },
	{ "ring_buffer", NULL, ring_subject, ring_intruder, ring_check },
	{ }
};
