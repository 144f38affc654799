// SPDX-License-Identifier: GPL-2.0
/* Outputs that lead to more outputs come to an end, and all others are kept. */

#include <sched.h>

#include "fixtures.h"

FIXTURE(output) { };
FIXTURE_VARIANT(output) { bool trace_event; };
FIXTURE_VARIANT_ADD(output, sample) { false };
FIXTURE_VARIANT_ADD(output, trace_event) { true };
FIXTURE_TEARDOWN(output) { }

FIXTURE_SETUP(output)
{
	probes_reset();
	must(pin(0));
}

/* Disabled, because perf drops a sample that comes before the buffer. */
static struct perf_event_attr every_hit(bool trace_event, const char *probe, int wakeup_events)
{
	struct perf_event_attr attr = trace_event ? kernel_tracepoint("swguard/swguard_hit") :
						    counting(probe, 0);

	attr.sample_period = 1;
	attr.wakeup_events = wakeup_events;
	attr.disabled = 1;
	return attr;
}

/*
 * On this task or, with a pid of -1, on CPU 0. Some kernels leave room for a trace event's raw data
 * in a sample that has not asked for it, so @pages has to allow for that.
 */
static struct ring start(struct perf_event_attr attr, pid_t pid, int pages)
{
	struct ring ring = ring_map(must(event_open(attr, pid, pid ? 0 : -1)), 0, pages);

	must(ioctl(ring.fd, PERF_EVENT_IOC_ENABLE, 0));
	return ring;
}

static u64 stop(struct ring *ring)
{
	must(ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0));
	return ring_drain(ring);
}

/*
 * Where a kretprobe cannot be hit at NMI level, x86 misses every call of an irq_work's runner until
 * the breakpoint has become a jump.
 */
static void await_kretprobe(const char *probe)
{
	while (kernel_lacks("KRETPROBE_IN_NMI") && !stats(probe).admitted) {
		usleep(10000);
		must(hit(CLIENT, HARDIRQ, 1));
	}
}

static int nothing(void *unused)
{
	return 0;
}

/* A buffer that is mapped read-only is overwritten, so it never fills and ends the wakeups. */
static u64 hits_under(struct perf_event_attr attr, pid_t pid)
{
	int fd = must(event_open(attr, pid, pid ? 0 : -1));
	void *map = mmap(NULL, 3 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	u64 hits;

	must(map == MAP_FAILED ? -1 : ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < 3; i++) {
		must(hit(CLIENT, HARDIRQ, 1));
		must(-abs(reap(spawn(nothing, NULL))));	/* switches tasks on any machine */
	}
	must(ioctl(fd, PERF_EVENT_IOC_DISABLE, 0));
	hits = event_count(fd);
	munmap(map, 3 * getpagesize());
	close(fd);
	return hits;
}

/* The test is that it returns. Each target lies on the way of a wakeup, from first to last. */
TEST_F(output, that_feeds_itself_ends)
{
	const char *runner = irq_work_runner();
	const char *targets[7] = {
		strdup(text("kprobe:%s", runner)), "function:__wake_up",
		strdup(text("kretprobe:%s", runner)), "kretprobe:irq_work_run",
		"function:irq_exit*", "function:*finish_task_switch*", "function:*",
	};

	for (int i = 0; i < ARRAY_SIZE(targets); i++) {
		u64 hits = 0;

		ASSERT_EQ(0, probes("-*\nfeeds=%s\nseed=kprobe:swg_target\n", targets[i]));
		TH_LOG("%s", targets[i]);
		/* Keep the first a breakpoint, whose handler x86 runs at NMI level. */
		optimise_kprobes(i > 0);
		if (strstr(targets[i], "kretprobe:"))
			await_kretprobe("feeds");
		for (pid_t pid = 0; pid >= -1; pid--) {
			struct ring seed = start(every_hit(false, "seed", 1), 0, 1);

			hits += hits_under(every_hit(variant->trace_event, "feeds", 1), pid);
			EXPECT_EQ(3, stop(&seed));
			ring_close(&seed);
		}
		EXPECT_LT(0, hits);
	}
}

TEST_F(output, that_feeds_itself_is_accounted_for_and_costs_other_probes_nothing)
{
	struct stats before = stats("client");
	struct ring feeds, honest;
	u64 kept, hits;

	ASSERT_EQ(0, probes("feeds=kretprobe:%s", irq_work_runner()));
	await_kretprobe("feeds");
	honest = start(every_hit(false, "client", 1), 0, 16);
	feeds = start(every_hit(variant->trace_event, "feeds", 1), -1, 1024);
	for (int i = 0; i < 200; i++)
		must(hit(CLIENT, i % NMI, 5));
	kept = stop(&feeds);
	hits = event_count(feeds.fd);
	EXPECT_EQ(1000, stop(&honest));
	EXPECT_EQ(0, stats_since("client", before).unsampled);
	EXPECT_LT(0, stats("feeds").unsampled);
	EXPECT_LE(64, kept);
	/* A trace event that is withheld never reaches perf's count. */
	EXPECT_EQ(hits, kept + (variant->trace_event ? 0 : stats("feeds").unsampled));
}

/* The probe is where a loop would go, but with no reader to wake, there is none. */
TEST_F(output, on_the_way_of_a_wakeup_that_never_comes_is_kept)
{
	struct ring ring, waker;

	ASSERT_EQ(0, probes("quiet=kretprobe:%s", irq_work_runner()));
	await_kretprobe("quiet");
	ring = start(every_hit(variant->trace_event, "quiet", 0), -1, 1024);
	waker = start(every_hit(false, "client", 1), 0, 16);
	for (int i = 0; i < 500; i++)
		must(hit(CLIENT, HARDIRQ, 1));
	EXPECT_EQ(500, stop(&waker));
	EXPECT_LE(500, stop(&ring));
	EXPECT_EQ(0, stats("quiet").unsampled);
}

static void become_real_time(void)
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 50 }));
}

#define VOLLEYS	5000

static int return_volleys(void *pipes)
{
	char ball;

	for (int i = 0; i < VOLLEYS; i++) {
		must(read(((int *)pipes)[0], &ball, 1));
		must(write(((int *)pipes)[3], &ball, 1));
	}
	return 0;
}

TEST_F(output, of_real_time_tasks_that_starve_all_else_is_kept)
{
	int pipes[4], switches;
	char ball = 0;

	NEED_TRACEPOINTS();
	ASSERT_EQ(0, probes("switches=tracepoint:sched_switch"));
	must(pipe(pipes));
	must(pipe(pipes + 2));
	become_real_time();
	for (int wakeup_events = 0; wakeup_events < 2; wakeup_events++) {
		struct ring ring = start(every_hit(variant->trace_event, "switches", wakeup_events),
					 -1, 256);
		pid_t partner = spawn(return_volleys, pipes);

		switches = must(event_open(kernel_tracepoint("sched/sched_switch"), -1, 0));
		for (int i = 0; i < VOLLEYS; i++) {
			must(write(pipes[1], &ball, 1));
			must(read(pipes[2], &ball, 1));
		}
		EXPECT_EQ(0, reap(partner));
		must(ioctl(switches, PERF_EVENT_IOC_DISABLE, 0));
		EXPECT_LE(2 * VOLLEYS, event_count(switches));
		EXPECT_LE(event_count(switches), stop(&ring));
		EXPECT_EQ(0, stats("switches").unsampled);
		close(switches);
		ring_close(&ring);
	}
}

TEST_F(output, of_honest_interrupts_under_a_real_time_task_is_kept)
{
	struct ring ring = start(every_hit(variant->trace_event, "client", 1), -1, 1024);
	u64 fired = fired_total(), unsampled = stats("client").unsampled, kept;

	become_real_time();
	for (int i = 0; i < 1500; i++)
		must(hit(CLIENT, HARDIRQ, 1));
	must(FIRE(.count = 10000, .flags = FIRE_IRQS_OFF));
	noise_start();
	while (fired_total() < fired + 12500)
		;
	noise_stop();
	kept = stop(&ring);
	EXPECT_EQ(fired_total() - fired, kept);
	EXPECT_EQ(unsampled, stats("client").unsampled);
}

static int traps;

static void on_trap(int signal)
{
	traps++;
}

static struct perf_event_attr trapping(bool trace_event, const char *probe)
{
	struct perf_event_attr attr = every_hit(trace_event, probe, 0);

	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	return attr;
}

#define NEED_SIGTRAP() \
	NEED(symbol_find("perf_pending_task"), "this kernel's perf sends no SIGTRAP by task work")

/* Each target is in the loop that runs the task work that a sample's SIGTRAP is sent from. */
TEST_F(output, that_feeds_itself_by_sigtrap_ends)
{
	static const char * const targets[] = {
		"kretprobe:perf_pending_task", "function:__cond_resched",
	};

	NEED_SIGTRAP();
	for (int i = 0; i < 2 * ARRAY_SIZE(targets); i++) {
		struct ring seed, ring;
		u64 kept;

		/* A kernel with full preemption has no such function. */
		if (i >= 2 && !symbol_find("__cond_resched"))
			break;
		ASSERT_EQ(0, probes("-*\nfeeds=%s\nseed=syscall:getppid\n", targets[i / 2]));
		signal(SIGTRAP, i % 2 ? SIG_IGN : on_trap);
		seed = start(trapping(false, "seed"), 0, 1);
		ring = start(trapping(variant->trace_event, "feeds"), 0, 64);
		traps = 0;
		for (int n = 0; n < 10; n++) {
			getppid();
			free(read_file("/proc/self/maps"));
		}
		kept = stop(&ring);
		EXPECT_EQ(event_count(ring.fd), kept);
		EXPECT_EQ(10, stop(&seed));
		EXPECT_LE(i % 2 ? 0 : 10, traps);
		EXPECT_EQ(0, stats("feeds").unsampled);
		ring_close(&ring);
		ring_close(&seed);
	}
}

static const char *sigtrap_sender(void)
{
	return kernel_lacks("PERF_PENDING_SIGTRAP") ? "perf_pending_task" : "perf_pending_irq";
}

/* With O_ASYNC, only perf itself can make the output, and so the loop costs some. */
TEST_F(output, that_feeds_itself_by_sigtrap_ends_for_any_event)
{
	struct ring seed, ring;

	NEED_SIGTRAP();
	ASSERT_EQ(0, probes("feeds=kretprobe:%s\nseed=syscall:getppid\n", sigtrap_sender()));
	signal(SIGTRAP, SIG_IGN);
	seed = start(trapping(false, "seed"), 0, 1);
	ring = start(trapping(variant->trace_event, "feeds"), 0, 64);
	must(fcntl(ring.fd, F_SETFL, O_ASYNC));
	must(fcntl(seed.fd, F_SETFL, O_ASYNC));
	getppid();
	EXPECT_LT(0, stop(&ring));
	EXPECT_EQ(1, stop(&seed));
	EXPECT_LT(0, stats("feeds").unsampled);
}

/* No trap is queued for these hits, so the filter and the entry's header are our work. */
TEST(a_trace_event_whose_sigtrap_is_ignored_keeps_its_filter)
{
	struct perf_event_attr attr;
	struct sample sample;
	struct ring ring;
	struct {
		uint16_t type, flags;
		int pid;
	} entry;

	NEED_SIGTRAP();
	NEED_OWN_EVENTS();
	ASSERT_EQ(0, probes("-*\np=syscall:umask mask=$arg1:u32\n"));
	signal(SIGTRAP, SIG_IGN);
	attr = own_event("p", PERF_SAMPLE_RAW);
	attr.sigtrap = 1;
	attr.remove_on_exec = 1;
	ring = ring_on_self(attr, 1);
	must(ioctl(ring.fd, PERF_EVENT_IOC_SET_FILTER, "mask == 2"));
	for (int mask = 0; mask < 4; mask++)
		umask(mask);
	EXPECT_EQ(1, event_count(ring.fd));
	ASSERT_TRUE(ring_next(&ring, &sample));
	memcpy(&entry, &sample.record, sizeof(entry));
	EXPECT_EQ(attr.config, entry.type);
	EXPECT_EQ(getpid(), entry.pid);
	EXPECT_FALSE(ring_next(&ring, &sample));
}

TEST_F(output, of_honest_hits_gets_every_sigtrap)
{
	struct ring ring;

	NEED_SIGTRAP();
	ASSERT_EQ(0, probes("calls=syscall:getppid"));
	signal(SIGTRAP, on_trap);
	ring = start(trapping(variant->trace_event, "calls"), 0, 64);
	must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 500));
	EXPECT_EQ(500, stop(&ring));
	EXPECT_EQ(500, traps);
}

/* The task does not reach user space between these hits, and yet they are no loop. */
TEST_F(output, of_honest_hits_in_one_call_is_kept_while_sigtrap_is_pending)
{
	u64 unsampled = stats("client").unsampled;
	struct ring ring;

	NEED_SIGTRAP();
	signal(SIGTRAP, on_trap);
	ring = start(trapping(variant->trace_event, "client"), 0, 64);
	must(fcntl(ring.fd, F_SETFL, O_ASYNC));
	must(hit(CLIENT, TASK, 500));
	EXPECT_EQ(500, stop(&ring));
	EXPECT_EQ(unsampled, stats("client").unsampled);
}

SELFTEST_MAIN(modules_load)
