// SPDX-License-Identifier: GPL-2.0
/* Probes in the places that a probe's own handler needs. */

#include <glob.h>

#include "fixtures.h"

#define MAX_PROBES	1000

static char names[MAX_PROBES][16];
static int nr_names;

FIXTURE(hostile) { };

FIXTURE_SETUP(hostile)
{
	probes_reset();
	must(pin(0));
}

FIXTURE_TEARDOWN(hostile) { }

static bool is_blacklisted(u64 address)
{
	char *list = read_file("/sys/kernel/debug/kprobes/blacklist"), *line;
	u64 start, end;

	while ((line = strsep(&list, "\n")))
		if (sscanf(line, "%llx-%llx", &start, &end) == 2 &&
		    address >= start && address < end)
			return true;
	return false;
}

/* Whether a refusal has a reason that can be seen from outside swguard. */
static bool may_be_refused(const char *kind, const char *name)
{
	static const char * const documented[] = {
		"__asan_", "__kasan_check_", "__SCT__", "__x86_", "rcu_is_watching",
		"rcu_read_lock_", "lock_is_held", "memset",
	};
	u64 address = symbol_find(name);

	if (!strcmp(kind, "function"))
		return !file_has(TRACING "/available_filter_functions", text("\n%s\n", name));
	for (int i = 0; i < ARRAY_SIZE(documented); i++)
		if (!strncmp(name, documented[i], strlen(documented[i])))
			return true;
	if (config_has("ARM64") && (strstr(name, "memset") || strstr(name, "preempt_schedule_")))
		return true;
	return address < symbol_address("_stext") || address >= symbol_address("_etext") ||
	       is_blacklisted(address);
}

/* Returns false if the probe is refused for no good reason. */
static bool try_probe(const char *kind, const char *target)
{
	sprintf(names[nr_names], "p%d", nr_names);
	if (probes("%s=%s:%s\n", names[nr_names], kind, target))
		return may_be_refused(kind, target);
	nr_names++;
	return true;
}

static int child_work(void *unused)
{
	free(read_file("/proc/self/status"));
	return usleep(1000);
}

static void workload(void)
{
	must(-abs(reap(spawn(child_work, NULL))));
	for (int level = 0; level < NR_LEVELS; level++) {
		int err = FIRE(.level = level, .count = 3, .flags = FIRE_RECURSE | FIRE_NEST,
			       .size = 64);

		must(level == NMI && err == -EOPNOTSUPP ? 0 : err);
	}
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 10);
}

static u64 unsampled_total(void)
{
	char *content = read_file(STATS), *line;
	struct stats row;
	u64 total = 0;

	while ((line = strsep(&content, "\n")))
		if (stats_parse(line, &row))
			total += row.unsampled;
	return total;
}

struct books {
	u64 hits, due, samples;
};

/* Sample every probe in names over the workload. All the events start and stop as one group. */
static struct books sample_all(u64 period)
{
	u64 type = SAMPLE_BASICS | PERF_SAMPLE_CALLCHAIN, unsampled = unsampled_total();
	struct books books = { };
	int fds[MAX_PROBES];
	struct ring ring;

	for (int i = 0; i < nr_names; i++) {
		struct perf_event_attr attr = sampling(names[i], period, type);

		attr.disabled = !i;
		attr.sample_max_stack = 8;
		fds[i] = must(event_open_with(attr, 0, -1, i ? fds[0] : -1, 0));
		if (i)
			must(ioctl(fds[i], PERF_EVENT_IOC_SET_OUTPUT, fds[0]));
		else
			ring = ring_map(fds[0], type, 8192);
	}
	must(ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0));
	workload();
	must(ioctl(fds[0], PERF_EVENT_IOC_DISABLE, 0));

	for (int i = nr_names - 1; i >= 0; i--) {
		books.hits += event_count(fds[i]);
		books.due += event_count(fds[i]) / period;
		if (i)
			close(fds[i]);
	}
	books.samples = ring_drain(&ring) + ring.lost + unsampled_total() - unsampled;
	ring_close(&ring);
	return books;
}

#define EXPECT_BALANCED(period)				\
do {							\
	struct books books = sample_all(period);	\
							\
	EXPECT_LT(0, books.due);			\
	EXPECT_EQ(books.due, books.samples);		\
	EXPECT_EQ(0, totals().faults);			\
} while (0)

/* Refusals go on for as long as the probes are there, so look on both sides. */
#define EXPECT_RECURSIONS_ADD_UP()			\
do {							\
	u64 earlier = refused_total();			\
	u64 listed = recursions_total("");		\
							\
	EXPECT_LE(earlier, listed);			\
	EXPECT_LE(listed, refused_total());		\
} while (0)

TEST_F(hostile, every_tracepoint_at_once)
{
	char *lines = calloc(MAX_PROBES, 128), *end = lines;
	glob_t events;

	NEED_TRACEPOINTS();
	ASSERT_EQ(0, glob(TRACING "/events/*/*/enable", 0, NULL, &events));
	for (int i = 0; i < events.gl_pathc && nr_names < MAX_PROBES; i++) {
		char *system = events.gl_pathv[i] + strlen(TRACING "/events/"),
		     *name = strchr(system, '/');

		*name++ = '\0';
		*strchr(name, '/') = '\0';
		/* The per-call events are not tracepoints of their own. */
		if (!strcmp(system, "syscalls"))
			continue;
		if (!tracepoint_is_in_reach(name))
			continue;
		sprintf(names[nr_names], "p%d", nr_names);
		end += sprintf(end, "%s=tracepoint:%s:%s\n", names[nr_names++], system, name);
	}
	ASSERT_LT(100, nr_names);
	ASSERT_EQ(0, probes("%s", lines));
	workload();
	EXPECT_RECURSIONS_ADD_UP();
	EXPECT_BALANCED(50);
	EXPECT_RECURSIONS_ADD_UP();
}

/* Each symbol that the module's hit path refers to, and does not define. */
static void probe_callees(struct __test_metadata *_metadata, const char *kind)
{
	char *callees = read_file("/tests/callees"), *name;

	ASSERT_NE(NULL, strstr(callees, "perf_tp_event\n"));
	while ((name = strsep(&callees, "\n")) && callees) {
		EXPECT_TRUE(!*name || try_probe(kind, name))
			TH_LOG("%s was refused", name);
	}
}

static void probe_locks_and_scheduler(struct __test_metadata *_metadata, const char *kind)
{
	static const char * const functions[] = {
		"_raw_spin_lock", "_raw_spin_lock_irqsave", "schedule", "try_to_wake_up",
		"perf_output_begin_forward", "perf_prepare_sample", "perf_output_sample",
		"perf_callchain", "perf_event_wakeup", "irq_work_queue", "irq_work_single",
	};

	for (int i = 0; i < ARRAY_SIZE(functions); i++) {
		EXPECT_TRUE(try_probe(kind, functions[i]))
			TH_LOG("%s was refused", functions[i]);
	}
}

FIXTURE(with) { };
FIXTURE_VARIANT(with) { const char *kind; };
FIXTURE_VARIANT_ADD(with, kprobes) { "kprobe" };
FIXTURE_VARIANT_ADD(with, kretprobes) { "kretprobe" };
FIXTURE_VARIANT_ADD(with, functions) { "function" };

FIXTURE_SETUP(with)
{
	probes_reset();
	must(pin(0));
}

FIXTURE_TEARDOWN(with) { }

TEST_F(with, on_locks_the_scheduler_and_sampling_itself)
{
	probe_locks_and_scheduler(_metadata, variant->kind);
	ASSERT_LE(5, nr_names);
	strcpy(names[nr_names++], "client");
	EXPECT_BALANCED(1);
	EXPECT_RECURSIONS_ADD_UP();
}

TEST_F(with, on_all_that_the_hit_path_calls)
{
	struct ring live, refusals;

	probe_callees(_metadata, variant->kind);
	ASSERT_LE(3, nr_names);
	live = ring_on_self(counting("client", LIVE), 0);
	refusals = ring_on_self(counting(names[0], LIVE | REFUSED), 0);
	strcpy(names[nr_names++], "client");
	EXPECT_BALANCED(3);
	EXPECT_EQ(event_count(live.fd), live.page->offset);
	EXPECT_LE(refusals.page->offset, event_count(refusals.fd));
	EXPECT_RECURSIONS_ADD_UP();
}

static int busy(void *cpu)
{
	must(pin((long)cpu % nr_cpus()));
	workload();
	return 0;
}

TEST_F(hostile, every_function_under_load)
{
	pid_t others[2];

	try_probe("function", "*");
	ASSERT_EQ(1, nr_names);
	for (long i = 0; i < 2; i++)
		others[i] = spawn(busy, (void *)i);
	EXPECT_BALANCED(97);
	for (int i = 0; i < 2; i++)
		EXPECT_EQ(0, reap(others[i]));
	EXPECT_LT(0, stats("p0").refused);
	EXPECT_LT(0, stats("p0").level[HARDIRQ]);
	EXPECT_RECURSIONS_ADD_UP();
}

SELFTEST_MAIN(modules_load)
