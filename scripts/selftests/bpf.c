// SPDX-License-Identifier: GPL-2.0
/* BPF programs that read swguard events, and that run on their samples. */

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sched.h>

#include "fixtures.h"

FIXTURE_EACH()

/* Loads that one program. Returns NULL if the kernel will not have it. */
static struct bpf_program *load_program(struct bpf_object **object, const char *name)
{
	struct bpf_program *program;

	*object = bpf_object__open("/tests/bpf.bpf.o");
	must(*object ? 0 : -1);
	bpf_object__for_each_program(program, *object)
		bpf_program__set_autoload(program, !strcmp(bpf_program__name(program), name));
	return bpf_object__load(*object) ? NULL : bpf_object__find_program_by_name(*object, name);
}

static u64 sum_for(struct bpf_object *object, u64 key)
{
	u64 sum = 0;

	bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "sums"), &key, &sum);
	return sum;
}

struct job {
	const struct source *source;
	int number;
};

static int work_in_cgroup(void *data)
{
	struct job *job = data;

	must(cgroup_enter(text("bpf%d", job->number)));
	for (int round = 0; round < 10; round++) {
		pin(round % nr_cpus());
		must(hit(job->source, round % job->source->levels, 3 + job->number));
		usleep(1);
	}
	return 0;
}

TEST_F(each, adds_up_by_cgroup_on_sched_switch)
{
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "on_switch");
	int direct[3][64], cpus = nr_cpus();
	struct job jobs[3];
	struct stat dirs[3];
	pid_t workers[3];

	if (!program) {
		TH_LOG("this kernel refuses bpf_perf_event_read_value(): using the older helper");
		program = load_program(&object, "on_switch_old");
	}
	ASSERT_NE(NULL, program);
	for (int cpu = 0; cpu < cpus; cpu++) {
		int fd = must(event_open(counting(PROBE, 0), -1, cpu));

		must(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "events"), &cpu,
					 &fd, 0));
	}
	ASSERT_NE(NULL, bpf_program__attach(program));
	for (int i = 0; i < 3; i++) {
		int dir = must(cgroup_open(text("bpf%d", i)));

		must(fstat(dir, &dirs[i]));
		for (int cpu = 0; cpu < cpus; cpu++)
			direct[i][cpu] = must(event_open_with(counting(PROBE, 0), dir, cpu, -1,
							      PERF_FLAG_PID_CGROUP));
		jobs[i] = (struct job){ SOURCE, i };
	}
	for (int i = 0; i < 3; i++)
		workers[i] = spawn(work_in_cgroup, &jobs[i]);
	for (int i = 0; i < 3; i++)
		ASSERT_EQ(0, reap(workers[i]));
	/* A worker's last switch can come after it has been reaped. Be the next to run everywhere.
	 */
	for (int cpu = 0; cpu < cpus; cpu++)
		must(pin(cpu));

	for (int i = 0; i < 3; i++) {
		u64 counted = 0;

		for (int cpu = 0; cpu < cpus; cpu++)
			counted += event_count(direct[i][cpu]);
		EXPECT_EQ(10 * (3 + i), counted);
		EXPECT_EQ(counted, sum_for(object, dirs[i].st_ino));
	}
}

TEST_F(each, runs_a_program_once_a_sample)
{
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "on_sample");

	ASSERT_NE(NULL, program);
	for (int period = 4; period <= 5; period++) {
		struct ring ring =
			ring_on_self(sampling(PROBE, period, period == 5 ? SAMPLE_BASICS : 0), 8);

		must(ioctl(ring.fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program)));
		for_each_level(level)
			HIT(level, 10 * period);
		EXPECT_EQ(10 * SOURCE->levels, sum_for(object, period));
		EXPECT_EQ(10 * SOURCE->levels, ring_drain(&ring));
		EXPECT_EQ(10 * SOURCE->levels * period, event_count(ring.fd));
		ring_close(&ring);
	}
}

/* The kernel runs no program while this CPU is inside a map operation, and tells nobody. */
TEST(a_sample_that_bpf_cannot_take_counts_as_unsampled)
{
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "on_sample");
	int map = bpf_object__find_map_fd_by_name(object, "sums");
	struct ring ring;

	ASSERT_NE(NULL, program);
	ASSERT_EQ(0, probes("update=function:htab_map_update_elem"));
	ring = ring_on_self(sampling("update", 1, 0), 1);
	must(ioctl(ring.fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program)));
	for (u64 key = 100; key < 110; key++)
		must(bpf_map_update_elem(map, &key, &key, 0));
	EXPECT_EQ(10, event_count(ring.fd));
	EXPECT_EQ(0, sum_for(object, 1) + ring_drain(&ring));
	EXPECT_EQ(10, stats("update").unsampled);
	ring_close(&ring);
	EXPECT_EQ(0, probes("-update"));
}

TEST(so_does_an_entry_of_a_trace_event_that_has_a_program)
{
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "on_fields");
	int map = bpf_object__find_map_fd_by_name(object, "sums");
	struct bpf_link *link;

	NEED_OWN_EVENTS();
	ASSERT_NE(NULL, program);
	ASSERT_EQ(0, probes("own=function:htab_map_update_elem a=$pid:u32 b=$arg4:u32"));
	link = bpf_program__attach(program);
	ASSERT_NE(NULL, link);
	for (u64 key = 100; key < 110; key++)
		must(bpf_map_update_elem(map, &key, &key, 0));
	EXPECT_EQ(10, stats("own").unsampled);
	bpf_link__destroy(link);
	EXPECT_EQ(0, probes("-own"));
}

/* BPF's record and a sample of ours would share perf's buffer for call chains. */
TEST(a_sample_inside_bpfs_output_leaves_that_whole)
{
	const u64 type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW;
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT, .sample_period = 1, .sample_type = type,
	};
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "output");
	struct ring theirs, ours[2];
	int cpu = 0;

	ASSERT_NE(NULL, program);
	must(pin(cpu));
	theirs = ring_map(must(event_open(attr, -1, cpu)), type, 16);
	must(bpf_map_update_elem(bpf_object__find_map_fd_by_name(object, "events"), &cpu,
				 &theirs.fd, 0));
	ASSERT_NE(NULL, bpf_program__attach(program));
	ASSERT_EQ(0, probes("inside=function:perf_output_sample"));
	ours[0] = ring_on_self(sampling("inside", 1, type), 16);
	ours[1] = ring_on_self(own_event("swguard", type), 16);
	for (int i = 0; i < 10; i++)
		syscall(12345);	/* the program's UNUSED_CALL */
	for (int i = 0; i < 2; i++) {
		ring_drain(&ours[i]);
		EXPECT_EQ(0, ours[i].torn);
		ring_close(&ours[i]);
	}
	EXPECT_EQ(10, ring_drain(&theirs));
	EXPECT_EQ(0, theirs.torn);
	EXPECT_EQ(2 * 10, stats("inside").unsampled);
	EXPECT_EQ(0, probes("-inside"));
}

/* The probe lies on the way of a wakeup, so it feeds itself if, and only if, its program wakes. */
TEST(only_a_program_that_feeds_itself_loses_samples)
{
	static const char * const programs[] = { "on_sample", "wake_a_reader" };

	must(pin(0));
	for (int wakes = 0; wakes < 2; wakes++) {
		struct bpf_object *object;
		struct bpf_program *program = load_program(&object, programs[wakes]);
		int fd;

		ASSERT_NE(NULL, program);
		ASSERT_EQ(0, probes("feeds=kretprobe:%s", irq_work_runner()));
		fd = must(event_open(sampling("feeds", 1, 0), -1, 0));
		must(ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf_program__fd(program)));
		for (int i = 0; i < 500; i++) {
			must(hit(CLIENT, HARDIRQ, 1));
			sched_yield();
		}
		EXPECT_LE(500, event_count(fd));
		close(fd);
		EXPECT_EQ(wakes, stats("feeds").unsampled > 0);
		ASSERT_EQ(0, probes("-feeds"));
	}
}

TEST(a_tracepoint_program_reads_a_probes_fields)
{
	struct bpf_object *object;
	struct bpf_program *program = load_program(&object, "on_fields");
	struct bpf_link *link;

	NEED_OWN_EVENTS();
	ASSERT_NE(NULL, program);
	ASSERT_EQ(0, probes("own=syscall:getppid a=$arg2:u32 b=$arg3:u32 if b < 100"));
	link = bpf_program__attach(program);
	ASSERT_NE(NULL, link);
	for (long b = 98; b < 102; b++)
		syscall(SYS_getppid, 0L, 7L, b);
	EXPECT_EQ(98 + 99, sum_for(object, 7));
	EXPECT_EQ(-EBUSY, probes("-own"));
	bpf_link__destroy(link);
}

static void prepare(void)
{
	libbpf_set_print(NULL);
	sources_add();
	cgroup_mount(2);
}

SELFTEST_MAIN(prepare)
