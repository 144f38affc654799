// SPDX-License-Identifier: GPL-2.0
/* Probes that a module attaches and reads. */

#include <linux/slab.h>
#include <linux/trace_events.h>

#include "control/probes_file.h"
#include "control/transaction.h"
#include "support.h"

#define CALLED	"swguard_attach_test_called"

noinline void swguard_attach_test_called(long value);

noinline void swguard_attach_test_called(long value)
{
	asm volatile("" : : "r" (value) : "memory");
}

static void call(void *value)
{
	static typeof(swguard_attach_test_called) *function = swguard_attach_test_called;

	READ_ONCE(function)((long)value);
}

static int apply(const char *text)
{
	return swguard_transaction_apply(text, strlen(text), SWGUARD_LINE_ENDS);
}

static bool lists(struct kunit *test, const char *text)
{
	return strstr(support_read(test, swguard_probes_file_show), text);
}

/* A probe that counts only calls in this task, and in interrupts on top of it. */
static struct swguard_probe *probe_on_self(struct kunit *test, const char *target)
{
	char line[96];

	snprintf(line, sizeof(line), "%s pid=$pid if pid == %d", target, current->pid);
	return swguard_kunit_probe(test, line);
}

static int task_hits(const struct swguard_probe *probe)
{
	struct swguard_counts counts;

	swguard_probe_read(probe, &counts);
	return counts.admitted[SWGUARD_TASK];
}

static void counts_by_level_and_verdict(struct kunit *test)
{
	static const char line[] = "function:" CALLED " v=$arg1 if v != 0\r\n";
	struct swguard_probe *probe = swguard_kunit_probe(test, line);
	struct swguard_counts counts;
	int rctx;

	call((void *)1);
	call(NULL);
	call(NULL);
	KUNIT_ASSERT_EQ(test, swguard_run_at(SWGUARD_HARDIRQ, call, (void *)1), 0);
	SWGUARD_EXPECT_HITS(test, probe, 2);
	rctx = swguard_get_recursion_context();
	call((void *)1);
	swguard_put_recursion_context(rctx);

	swguard_probe_read(probe, &counts);
	KUNIT_EXPECT_EQ(test, counts.admitted[SWGUARD_TASK], 1ULL);
	KUNIT_EXPECT_EQ(test, counts.admitted[SWGUARD_HARDIRQ], 1);
	KUNIT_EXPECT_EQ(test, counts.filtered, 2);
	KUNIT_EXPECT_EQ(test, counts.refused, 1);
	KUNIT_EXPECT_EQ(test, counts.missed + counts.unsampled, 0);
}

static void a_created_probe_is_read_too(struct kunit *test)
{
	struct swguard_probe *probe = swguard_probe_create(SUPPORT_PROBE);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probe);
	swguard_emit(probe, NULL, 0);
	SWGUARD_EXPECT_HITS(test, probe, 1);
	swguard_probe_destroy(probe);
}

static void sees_one_allocation_and_none_of_its_own(struct kunit *test)
{
	struct swguard_probe *probe = probe_on_self(test, "tracepoint:kmalloc");
	void *object;

	KUNIT_EXPECT_EQ(test, task_hits(probe), 0);
	object = kmalloc(8, GFP_KERNEL);
	OPTIMIZER_HIDE_VAR(object);
	kfree(object);
	KUNIT_EXPECT_EQ(test, task_hits(probe), 1);
}

static void sees_one_lock_and_none_of_its_own(struct kunit *test)
{
	struct swguard_probe *probe = probe_on_self(test, "kprobe:mutex_unlock");
	static DEFINE_MUTEX(mutex);

	SWGUARD_EXPECT_HITS(test, probe, 0);
	SWGUARD_EXPECT_HITS(test, probe, 0);
	mutex_lock(&mutex);
	mutex_unlock(&mutex);
	SWGUARD_EXPECT_HITS(test, probe, 1);
}

static void one_line_can_be_attached_twice(struct kunit *test)
{
	struct swguard_probe *first = swguard_kunit_probe(test, "function:" CALLED), *second;

	call(NULL);
	second = swguard_kunit_probe(test, "function:" CALLED);
	call(NULL);
	SWGUARD_EXPECT_HITS(test, first, 2);
	SWGUARD_EXPECT_HITS(test, second, 1);
	KUNIT_EXPECT_EQ(test, support_stats(test, "function_" CALLED "_2").level[SWGUARD_TASK], 1);
}

static void only_its_module_removes_it(struct kunit *test)
{
	struct swguard_probe *probe = swguard_probe_attach("kunit_own=function:" CALLED);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probe);
	KUNIT_EXPECT_EQ(test, apply("-kunit_own"), -EPERM);
	KUNIT_EXPECT_EQ(test, apply("-kunit_ow*"), -ENOENT);
	KUNIT_EXPECT_EQ(test, apply("kunit_own=function:" CALLED), -EEXIST);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_attach("kunit_own=function:" CALLED)), -EEXIST);
	/* A saved list does not bring it back. */
	KUNIT_EXPECT_TRUE(test, lists(test, "# kunit_own was attached by a module: kunit_own="));
	swguard_probe_destroy(probe);
	KUNIT_EXPECT_FALSE(test, lists(test, "kunit_own"));
}

/* The next probe of that name and those fields takes the event over. A written line does not. */
static void it_goes_even_while_its_trace_event_is_on(struct kunit *test)
{
	static const char line[] = "kunit_event=function:" CALLED " v=$arg1";
	struct swguard_probe *probe = swguard_probe_attach(line);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, probe);
	if (trace_set_clr_event("swguard", "kunit_event_hit", 1)) {
		swguard_probe_destroy(probe);
		kunit_skip(test, "this kernel lets no module add an event");
	}
	swguard_probe_destroy(probe);
	KUNIT_EXPECT_FALSE(test, lists(test, "kunit_event"));
	KUNIT_EXPECT_EQ(test, apply(line), -EBUSY);

	probe = swguard_kunit_probe(test, line);
	call(NULL);
	SWGUARD_EXPECT_HITS(test, probe, 1);
	KUNIT_EXPECT_EQ(test, trace_set_clr_event("swguard", "kunit_event_hit", 0), 0);
}

static void anything_but_one_probe_is_refused(struct kunit *test)
{
	static const char * const wrong[] = {
		NULL, "", "# a comment", "-*", "syscall:getp*", "nonsense",
		"function:" CALLED "\nkprobe:" CALLED,
	};
	const char *before = support_read(test, swguard_probes_file_show);
	int i;

	for (i = 0; i < ARRAY_SIZE(wrong); i++)
		KUNIT_EXPECT_EQ_MSG(test, PTR_ERR(swguard_probe_attach(wrong[i])), -EINVAL,
				    "line %d", i);
	KUNIT_EXPECT_EQ(test, PTR_ERR(swguard_probe_attach("function:swguard_nonesuch")), -ENOENT);
	KUNIT_EXPECT_STREQ(test, support_read(test, swguard_probes_file_show), before);
}

/* The probes of the cases before this one went with their tests. */
static void none_outlasts_its_test(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, lists(test, CALLED));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(counts_by_level_and_verdict),
	KUNIT_CASE(a_created_probe_is_read_too),
	KUNIT_CASE(sees_one_allocation_and_none_of_its_own),
	KUNIT_CASE(sees_one_lock_and_none_of_its_own),
	KUNIT_CASE(one_line_can_be_attached_twice),
	KUNIT_CASE(only_its_module_removes_it),
	KUNIT_CASE(it_goes_even_while_its_trace_event_is_on),
	KUNIT_CASE(anything_but_one_probe_is_refused),
	KUNIT_CASE(none_outlasts_its_test),
	{}
};

struct kunit_suite swguard_attach_suite = { .name = "swguard_attach", .test_cases = cases };
