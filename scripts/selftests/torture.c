// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, and then the books must balance. From the environment:
 * TORTURE_SECONDS, and at least TORTURE_HITS and TORTURE_CYCLES; SEED; and
 * TORTURE_PARALLEL, where CPUs truly run at once and so no code may be patched.
 */

#include "fixtures.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	(7 * 24 * 3600)

static struct {
	bool stop;
	u64 calls, torn, samples;
} *shared;

static bool parallel, cgroups_on_cpu0;

static long setting(const char *name, long otherwise)
{
	return getenv(name) ? atol(getenv(name)) : otherwise;
}

static bool running(void)
{
	return !__atomic_load_n(&shared->stop, __ATOMIC_RELAXED);
}

static const struct source *any_source(void)
{
	const struct source *source = &sources[random() % NR_SOURCES];

	return source_unavailable(source) ? CLIENT : source;
}

static void traffic(void)
{
	static const int flags[] = {
		0, 0, 0, 0, 0, FIRE_RECURSE, FIRE_NEST, FIRE_NEST | FIRE_RECURSE
	};
	int calls = random() % 200;

	pin_amid_hotplug(random() % nr_cpus());
	FIRE(.level = random() % NR_LEVELS, .count = random() % 400, .flags = flags[random() % 8],
	     .size = random() % 16 ? random() % 24 : random() % 1100, .offset = random() % 8);
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, calls);
	__atomic_add_fetch(&shared->calls, calls, __ATOMIC_RELAXED);
}

static void churn_probes(void)
{
	static const char * const targets[] = {
		"syscall:getppid", "sysret:getppid", "syscall:*", "tracepoint:swg_tick",
		"syscall:* c=$comm s=+0($arg2):string", "tracepoint:swg_tick n=$arg2 if n & 1",
		"kretprobe:vfs_read ns=$duration s=+0($arg2):ustring if ns > 10000 && s ~ '*a*'",
		"function:vfs_* p=+0(+8($arg1)):symbol",
		"tracepoint:sched_switch", "tracepoint:kmalloc", "kprobe:swg_target",
		"kprobe:vfs_read", "kretprobe:vfs_write", "function:vfs_*", "kprobe:no_such_thing",
		"reentry:swg_target:swg_* $depth", "reentry:vfs_read",
		"tracepoint:kmalloc within vfs_read", "function:swg_inner within swg_fire_here",
		"sysret:* $duration", "kretprobe:vfs_[rw]* $retval",
	};
	/* The first few only join a list that is hooked already. */
	const char *target = targets[random() % (parallel ? 6 : ARRAY_SIZE(targets))];

	if (random() % 2)
		probes("churn%ld=%s\n", random() % 6, target);
	else
		probes("-churn%ld\n", random() % 6);
	usleep(20000);
}

/* Each source has a twin with fields. The second argument of a hit counts up from 0. */
#define TWIN_FIELDS	"n=$arg2:u32 c=$comm bad=+0($arg2) if n < 5 || c ~ 'tort*' && n & 1 && (n != 7 || bad == 0)"

static bool has_twin(const struct source *source)
{
	return source->target && !source_unavailable(source) && !faults_count_as_misses(source);
}

static const char *twin_of(const struct source *source)
{
	return text("%s_twin", source->name);
}

/* Use the trace event of a twin, or of a probe that may go at any moment. */
static void churn_trace_events(void)
{
	const char *name = strdup(random() % 2 ? twin_of(any_source()) :
						 text("churn%ld", random() % 6));
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT, .sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW, .config = read_number(event_file(name, "id")),
	};
	int fd = event_open(attr, -1, random() % nr_cpus());
	struct ring ring = fd < 0 ? (struct ring){ } : ring_map(fd, PERF_SAMPLE_RAW, 8);
	char *lines;

	write_file(event_file(name, "enable"), "1");
	usleep(random() % 300000);
	write_file(event_file(name, "enable"), "0");
	lines = trace_take();
	/* A twin's field "bad" always faults. */
	if (strstr(lines, "bad=0x") || strstr(lines, "\nn=7 c="))
		__atomic_add_fetch(&shared->torn, 1, __ATOMIC_RELAXED);
	if (fd >= 0)
		ring_close(&ring);
	free(lines);
	free((char *)name);
}

static void rearm(int signal, siginfo_t *info, void *context)
{
	ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1 + random() % 3);
}

/* Runs until it is killed. */
static int own_events(void *unused)
{
	struct perf_event_attr attr =
		sampling(any_source()->name, 1 + random() % 20, SAMPLE_BASICS);
	long churned = read_number(text(PMU "/events/churn%ld", random() % 6));
	int cpu = random() % nr_cpus(), dir = cgroup_open("torture"), fd;
	struct sample sample;
	struct ring ring;

	if (churned > 0 && !(random() % 4))
		attr.config = churned;
	attr.config1 = (random() % 2 ? random() % 16 : 0) | (random() % 4 ? 0 : LIVE);
	attr.freq = !(random() % 8);
	fd = random() % 4 ? event_open(attr, -1, cpu) :
			    event_open_with(attr, dir, cgroups_on_cpu0 ? 0 : cpu, -1,
					    PERF_FLAG_PID_CGROUP);
	if (fd < 0)	/* the CPU, the probe or the cgroup has gone */
		return 0;
	ring = ring_map(fd, SAMPLE_BASICS, 8);
	if (!(random() % 3)) {
		event_signal(fd, rearm);
		ioctl(fd, PERF_EVENT_IOC_REFRESH, 1);
	}
	for (;;) {
		while (ring_next(&ring, &sample)) {
			__atomic_add_fetch(&shared->samples, 1, __ATOMIC_RELAXED);
			if (sample.record.probe != attr.config ||
			    (sample.record.kind == SWGUARD_KIND_CREATED &&
			     !data_is_whole(&sample.record)))
				__atomic_add_fetch(&shared->torn, 1, __ATOMIC_RELAXED);
		}
		ioctl(fd, random() % 4 ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		event_count(fd);
		usleep(20000);
	}
}

static void churn_events(void)
{
	pid_t owner;

	srandom(random());
	owner = spawn(own_events, NULL);
	usleep(random() % 2000000);
	must(kill_and_reap(owner) ? 0 : -ECHILD);
}

static void churn_cgroups(void)
{
	close(cgroup_open("torture"));
	cgroup_enter("torture");
	traffic();
	cgroup_enter(".");
	rmdir(CGROUP "/torture");
}

static void churn_cpus(void)
{
	int cpu = 1 + random() % (nr_cpus() - 1);

	must(set_online(cpu, false));
	usleep(random() % 500000);
	must(set_online(cpu, true));
	sleep(2);
}

static void read_files(void)
{
	free(read_file(PROBES));
	free(read_file(STATS));
	free(read_file(RECURSIONS));
	free(read_file(REENTRIES));
	usleep(50000);
}

static void (*const jobs[])(void) = {
	traffic, traffic, traffic, churn_probes, churn_events, churn_events, churn_cgroups,
	churn_trace_events, read_files, churn_cpus
};

#define NR_JOBS	((int)ARRAY_SIZE(jobs))

static int work(void *number)
{
	struct perf_event_attr attr = counting("client", 0);

	srandom(setting("SEED", 1) * NR_JOBS + (long)number);
	/* So that each fork inherits an event. */
	attr.inherit = 1;
	event_on_self(attr);
	while (running())
		jobs[(long)number]();
	return 0;
}

/* Opening the first event of some sorts patches the kernel. Keep one of each open. */
static void settle_static_keys(void)
{
	int dir = must(cgroup_open("anchor"));

	event_on_self(counting("client", 0));
	must(event_open_with(counting("client", 0), dir, 0, -1, PERF_FLAG_PID_CGROUP));
	if (!parallel)
		return;
	/* The first "syscall:*" hooks sys_enter, and the last unhooks it. */
	must(probes("anchor=syscall:*"));
	/* To learn tasks' names, ftrace hooks the scheduler whenever a trace event is enabled. */
	must(write_file(TRACING "/options/record-cmd", "0"));
}

/* x86 ends each step of a patch by having every CPU call do_sync_core(). */
static bool watch_patches(void)
{
#ifdef __x86_64__
	if (parallel && nr_cpus() > 1) {
		must(probes("patches=kprobe:do_sync_core"));
		return true;
	}
#endif
	return false;
}

TEST(the_books_balance)
{
	u64 end = now_ns() + setting("TORTURE_SECONDS", 10) * 1000000000, fired, hits = 0;
	int nr_jobs = NR_JOBS - (parallel || nr_cpus() < 2);
	pid_t workers[NR_JOBS];
	struct stats scoped;
	u64 patches = 0;
	bool watched;

	modules_unload();
	sources_add();
	for_each_source(source)
		if (has_twin(source))
			must(probes("%s=%s " TWIN_FIELDS, twin_of(source), source->target));
	must(probes("scoped=function:swg_inner within swg_target\nagain=reentry:swg_target\n"));
	cgroup_mount(2);
	settle_static_keys();
	watched = watch_patches();
	if (watched)
		patches = stats("patches").admitted;
	for (long i = 0; i < nr_jobs; i++)
		workers[i] = spawn(work, (void *)i);
	while (now_ns() < end || hits < setting("TORTURE_HITS", 1) || !shared->samples) {
		sleep(1);
		hits = 5 * fired_total() + 2 * shared->calls;
	}
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < nr_jobs; i++)
		EXPECT_EQ(0, reap(workers[i]));
	if (watched)
		EXPECT_EQ(patches, stats("patches").admitted) TH_LOG("code was patched under load");

	fired = fired_total();
	hits = 0;
	for_each_source(source) {
		struct stats row = source_unavailable(source) ? (struct stats){} :
								stats(source->name);
		u64 expected = source->levels > 1 ? fired : shared->calls;
		u64 accounted = row.admitted + row.refused + row.missed;

		TH_LOG("%-6s fired %llu = admitted %llu + refused %llu + missed %llu", source->name,
		       expected, row.admitted, row.refused, row.missed);
		hits += accounted;
		if (!source_unavailable(source))
			EXPECT_EQ(expected, accounted);
		if (!has_twin(source))
			continue;
		row = stats(twin_of(source));
		EXPECT_EQ(expected, row.admitted + row.refused + row.missed + row.filtered)
			TH_LOG("%s", twin_of(source));
		EXPECT_TRUE(row.admitted && row.missed && row.filtered);
	}
	/* Each call of swg_inner() is within one of swg_target(). */
	scoped = stats("scoped");
	EXPECT_EQ(fired, scoped.admitted + scoped.refused + scoped.filtered);
	EXPECT_GE(scoped.missed, scoped.filtered);
	EXPECT_LT(0, stats("again").admitted);
	TH_LOG("%llu hits, %llu samples read", hits, shared->samples);
	EXPECT_LT(0, stats("client").refused);
	EXPECT_EQ(0, shared->torn + totals().faults);
	EXPECT_EQ(0, probes("-*"));
	EXPECT_EQ(refused_total(), recursions_total(""));
}

static int fire_until_stopped(void *unused)
{
	while (running()) {
		FIRE(.level = random() % NR_LEVELS, .count = 16);
		getppid();
		usleep(5000);
	}
	return 0;
}

TEST(loads_and_unloads_under_fire)
{
	long cycles = setting("TORTURE_CYCLES", 3);
	pid_t gunner;

	NEED(!parallel, "loading patches code, which QEMU cannot bear with parallel CPUs");
	modules_load();
	shared->stop = false;
	gunner = spawn(fire_until_stopped, NULL);
	for (long i = 0; i < cycles; i++) {
		struct ring ring;

		ASSERT_EQ(0, unload("swg_client"));
		ASSERT_EQ(0, unload("swguard"));
		sources_add();
		ring = ring_on_self(sampling(any_source()->name, 1, SAMPLE_BASICS), 1);
		must(FIRE(.count = 2, .flags = FIRE_RECURSE));
		getppid();
		EXPECT_LT(0, ring_drain(&ring));
		ring_close(&ring);
	}
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	EXPECT_EQ(0, reap(gunner));
	TH_LOG("%ld cycles", cycles);
}

TEST(nothing_has_leaked)
{
	NEED(config_has("DEBUG_KMEMLEAK"), "the kernel has no kmemleak");
	modules_unload();
	EXPECT_TRUE(no_leaks());
}

static void prepare(void)
{
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	parallel = setting("TORTURE_PARALLEL", 0);
	/*
	 * 5.10's perf can keep a stale cgroup for a CPU that went down with cgroup events. No
	 * symbol marks that fault, so spare every kernel that has a perf context for each PMU.
	 */
	cgroups_on_cpu0 = symbol_find("cgrp_cpuctx_list");
}

SELFTEST_MAIN(prepare)
