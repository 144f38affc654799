// SPDX-License-Identifier: GPL-2.0
/* Created probes, scratch buffers, and handlers that trigger themselves. */

#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "core/probe.h"
#include "support.h"

static void emit_once(void *probe)
{
	swguard_emit(probe, NULL, 0);
}

static void hits_count_at_their_level(struct kunit *test)
{
	struct stats_row row;
	int level, i;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		for (i = 0; i <= level; i++)
			if (swguard_run_at(level, emit_once, test->priv))
				kunit_skip(test, "this machine cannot enter level %d", level);
		row = support_stats(test, SUPPORT_PROBE);
		for (i = 0; i < SWGUARD_NR_LEVELS; i++)
			KUNIT_EXPECT_EQ(test, row.level[i], i <= level ? i + 1 : 0);
		KUNIT_EXPECT_EQ(test, row.refused + row.missed + row.unsampled, 0);
	}
}

static void a_hold_refuses_emit_but_not_emit_held(struct kunit *test)
{
	u64 direct = support_stats(test, "[direct]").refused;
	int rctx = swguard_get_recursion_context();
	bool emitted = swguard_emit(test->priv, NULL, 0);
	int again = swguard_get_recursion_context();

	swguard_emit_held(test->priv, rctx, NULL, 0);
	swguard_put_recursion_context(rctx);
	KUNIT_EXPECT_FALSE(test, emitted);
	KUNIT_EXPECT_EQ(test, again, -1);
	KUNIT_EXPECT_TRUE(test, swguard_emit(test->priv, NULL, 0));
	KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[SWGUARD_TASK], 2);
	KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).refused, 1);
	KUNIT_EXPECT_EQ(test, support_stats(test, "[direct]").refused, direct + 1);
}

/* Get inline, have a hit refused, and put by the exported function. Then do the reverse. */
static noinline void hold_in_each_form(void *probe)
{
	int rctx = swguard_get_recursion_context();

	swguard_emit(probe, NULL, 0);
	(swguard_put_recursion_context)(rctx);

	rctx = (swguard_get_recursion_context)();
	swguard_emit(probe, NULL, 0);
	swguard_put_recursion_context(rctx);
	swguard_emit(probe, NULL, 0);
}

static void inline_and_exported_forms_mix_and_name_their_caller(struct kunit *test)
{
	struct tally tally;
	int level;

	for (level = 0; level < SWGUARD_NR_LEVELS; level++) {
		if (swguard_run_at(level, hold_in_each_form, test->priv))
			kunit_skip(test, "this machine cannot enter level %d", level);
		KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[level], 1);
		tally = support_tally(test, swguard_level_name(level), SUPPORT_PROBE);
		KUNIT_ASSERT_EQ(test, tally.rows, 2);
		KUNIT_EXPECT_EQ(test, tally.count, 2);
		/* The oldest row comes last, and is that of the inline get. */
		if (IS_ENABLED(CONFIG_KALLSYMS))
			KUNIT_EXPECT_TRUE(test, strstr(tally.last_row, " hold_in_each_form+"));
	}
}

struct writer {
	struct swguard_probe *probe;
	int intruder;		/* the level to let in halfway through, or 0 */
	u8 mark;
	unsigned int emitted, refused, mixed, switches;
};

static void write_scratch(void *data)
{
	struct writer *writer = data, inner = { .probe = writer->probe, .mark = ~writer->mark };
	int rctx = swguard_get_recursion_context();
	size_t half = SWGUARD_SCRATCH_SIZE / 2;
	u8 *buf;

	if (rctx < 0) {
		writer->refused++;
		return;
	}
	buf = swguard_scratch(rctx);
	memset(buf, writer->mark, half);
	if (writer->intruder)
		swguard_run_at(writer->intruder, write_scratch, &inner);
	memset(buf + half, writer->mark, half);
	swguard_emit_held(writer->probe, rctx, buf, SWGUARD_SCRATCH_SIZE);
	writer->mixed += inner.mixed + !!memchr_inv(buf, writer->mark, SWGUARD_SCRATCH_SIZE);
	swguard_put_recursion_context(rctx);
	writer->emitted += inner.emitted + 1;
	writer->refused += inner.refused;
}

static void an_interrupt_leaves_a_half_written_buffer_alone(struct kunit *test)
{
	int level = IS_ENABLED(CONFIG_PREEMPT_RT) ? SWGUARD_HARDIRQ : SWGUARD_SOFTIRQ;

	for (; level < SWGUARD_NR_LEVELS; level++) {
		struct writer writer = { .probe = test->priv, .intruder = level, .mark = 0x5a };

		if (swguard_run_at(level, emit_once, test->priv))
			kunit_skip(test, "this machine cannot enter level %d", level);
		write_scratch(&writer);
		KUNIT_EXPECT_EQ(test, writer.emitted, 2);
		KUNIT_EXPECT_EQ(test, writer.refused + writer.mixed, 0);
	}
}

static int keep_writing(void *data)
{
	struct writer *writer = data;

	while (!kthread_should_stop()) {
		write_scratch(writer);
		WRITE_ONCE(writer->switches, current->nivcsw);
		if (!IS_ENABLED(CONFIG_PREEMPT) && !IS_ENABLED(CONFIG_PREEMPT_RT))
			cond_resched();
	}
	return 0;
}

static void two_tasks_share_a_cpu(struct kunit *test)
{
	struct writer writers[2] = { { test->priv, .mark = 1 }, { test->priv, .mark = 2 } };
	struct task_struct *threads[2];
	int i;

	for (i = 0; i < 2; i++) {
		threads[i] = kthread_create(keep_writing, &writers[i], "writer/%d", i);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, threads[i]);
		kthread_bind(threads[i], cpumask_first(cpu_online_mask));
	}
	for (i = 0; i < 2; i++)
		wake_up_process(threads[i]);
	while (READ_ONCE(writers[0].switches) < 20 || READ_ONCE(writers[1].switches) < 20)
		msleep(20);
	for (i = 0; i < 2; i++)
		kthread_stop(threads[i]);

	for (i = 0; i < 2; i++)
		KUNIT_EXPECT_EQ(test, writers[i].refused + writers[i].mixed, 0);
	KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[SWGUARD_TASK],
			writers[0].emitted + writers[1].emitted);
}

#ifdef CONFIG_TRACEPOINTS
struct allocator {
	struct tracepoint *tracepoint;
	struct task_struct *task;
	struct swguard_probe *probe;
	unsigned int admitted, refused;
};

static void find_kmalloc(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "kmalloc"))
		((struct allocator *)data)->tracepoint = tracepoint;
}

static noinline void allocate(gfp_t gfp)
{
	void *memory = kmalloc(32, gfp);

	OPTIMIZER_HIDE_VAR(memory);
	kfree(memory);
}

static void allocating_handler(void *data)
{
	struct allocator *allocator = data;
	int rctx;

	if (current != allocator->task || !in_task())
		return;
	rctx = swguard_get_recursion_context();
	if (rctx < 0) {
		allocator->refused++;
		return;
	}
	allocator->admitted++;
	allocate(GFP_ATOMIC);
	swguard_emit_held(allocator->probe, rctx, NULL, 0);
	swguard_put_recursion_context(rctx);
}

static void a_kmalloc_handler_allocates(struct kunit *test)
{
	struct allocator allocator = { .probe = test->priv };
	int i;

	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		kunit_skip(test, "a holder may not allocate on PREEMPT_RT");
	if (SWGUARD_KCFI)
		kunit_skip(test, "kCFI forbids a handler that ignores the tracepoint's arguments");
	for_each_kernel_tracepoint(find_kmalloc, &allocator);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, allocator.tracepoint);
	KUNIT_ASSERT_EQ(test, 0, tracepoint_probe_register(allocator.tracepoint, allocating_handler,
							   &allocator));
	WRITE_ONCE(allocator.task, current);
	for (i = 0; i < 100; i++)
		allocate(GFP_KERNEL);
	WRITE_ONCE(allocator.task, NULL);
	tracepoint_probe_unregister(allocator.tracepoint, allocating_handler, &allocator);
	tracepoint_synchronize_unregister();

	KUNIT_EXPECT_EQ(test, allocator.admitted, 100);
	KUNIT_EXPECT_EQ(test, allocator.refused, 100);
	KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[SWGUARD_TASK], 100);
}
#else
static void a_kmalloc_handler_allocates(struct kunit *test)
{
	kunit_skip(test, "the kernel has no tracepoints");
}
#endif

static void create_checks_and_folds_the_name(struct kunit *test)
{
	char longest[65] = { };
	struct swguard_probe *probe;

	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_create("KUnit_Probe")), -EEXIST);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_create("two words")), -EINVAL);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_create("period")), -EINVAL);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_create(NULL)), -EINVAL);
	memset(longest, 'X', 64);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_create(longest)), -ENAMETOOLONG);
	longest[63] = '\0';
	probe = swguard_probe_create(longest);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probe);
	swguard_emit(probe, NULL, 0);
	memset(longest, 'x', 63);
	KUNIT_EXPECT_EQ(test, support_stats(test, longest).level[SWGUARD_TASK], 1);
	swguard_probe_destroy(probe);
	swguard_probe_destroy(NULL);
	swguard_probe_destroy(ERR_PTR(-EINVAL));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(hits_count_at_their_level),
	KUNIT_CASE(a_hold_refuses_emit_but_not_emit_held),
	KUNIT_CASE(inline_and_exported_forms_mix_and_name_their_caller),
	KUNIT_CASE(an_interrupt_leaves_a_half_written_buffer_alone),
	KUNIT_CASE(two_tasks_share_a_cpu),
	KUNIT_CASE(a_kmalloc_handler_allocates),
	KUNIT_CASE(create_checks_and_folds_the_name),
	{}
};

struct kunit_suite swguard_emit_suite = {
	.name = "swguard_emit",
	.init = support_create_probe,
	.exit = support_destroy_probe,
	.test_cases = cases,
};
