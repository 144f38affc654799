// SPDX-License-Identifier: GPL-2.0
/* cgroup events, on both versions of the hierarchy. */

#include <pthread.h>
#include <sys/resource.h>

#include "fixtures.h"

#define DEPTH	12

FIXTURE(cgroup) { };
FIXTURE_VARIANT(cgroup) { int version; };
FIXTURE_VARIANT_ADD(cgroup, v2) { 2 };
FIXTURE_VARIANT_ADD(cgroup, v1) { 1 };

FIXTURE_SETUP(cgroup)
{
	must(pin(0));
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 8192, 8192 }));
}

FIXTURE_TEARDOWN(cgroup) { }

struct reading {
	u64 count, enabled, running;
};

static int watch(struct perf_event_attr attr, int cgroup)
{
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return must(event_open_with(attr, cgroup, 0, -1, PERF_FLAG_PID_CGROUP));
}

static struct reading reading(int fd)
{
	struct reading result;

	must(read(fd, &result, sizeof(result)));
	return result;
}

static void hit_everything(int count)
{
	for (int level = 0; level < NR_LEVELS; level++)
		hit(CLIENT, level, count);
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, count);
}

TEST_F(cgroup, deep_work_counts_in_every_ancestor_and_no_sibling)
{
	int line[DEPTH][NR_SOURCES], aside[DEPTH][NR_SOURCES],
		levels = hit(CLIENT, NMI, 1) ? NMI : NR_LEVELS;
	char path[128] = ".", middle[128];
	u64 start, elapsed;
	struct ring ring;

	cgroup_mount(variant->version);
	start = now_ns();
	for (int depth = 0; depth < DEPTH; depth++) {
		int sibling = must(cgroup_open(text("%s/aside", path)));
		int own = must(cgroup_open(strcat(path, "/down")));

		if (depth == DEPTH / 2)
			strcpy(middle, path);
		if (!depth)
			ring = ring_map(watch(sampling("client", 5, 0), own), 0, 1);
		for_each_source(source) {
			if (source_unavailable(source))
				continue;
			line[depth][source->kind] = watch(counting(source->name, 0), own);
			aside[depth][source->kind] = watch(counting(source->name, 0), sibling);
		}
	}
	must(cgroup_enter(path));
	hit_everything(10);
	must(cgroup_enter(middle));
	hit_everything(5);
	must(cgroup_enter("."));
	hit_everything(1);
	elapsed = now_ns() - start;

	for_each_source(source) {
		for (int depth = 0; depth < DEPTH && !source_unavailable(source); depth++) {
			struct reading in = reading(line[depth][source->kind]);

			EXPECT_EQ((depth <= DEPTH / 2 ? 15 : 10) *
					  (source->levels < levels ? source->levels : levels),
				  in.count);
			EXPECT_LT(0, in.running);
			EXPECT_EQ(in.enabled, in.running);
			EXPECT_GT(elapsed, in.enabled);
			EXPECT_EQ(0, reading(aside[depth][source->kind]).count);
		}
	}
	EXPECT_EQ(3 * levels, ring_drain(&ring));
}

static void *close_row(void *fds)
{
	for (int j = 0; j < 32; j++)
		close(((int *)fds)[j]);
	return NULL;
}

TEST_F(cgroup, a_hundred_with_32_events_each)
{
	struct perf_event_attr attrs[] = { counting("client", 0), counting("sc", 0) };
	static int fds[100][32];
	pthread_t closers[100];

	cgroup_mount(variant->version);
	for (int i = 0; i < 100; i++) {
		int dir = must(cgroup_open(text("many%d", i)));

		for (int j = 0; j < 32; j++)
			fds[i][j] = watch(attrs[j % 2], dir);
	}
	for (int i = 0; i < 100; i++) {
		must(cgroup_enter(text("many%d", i)));
		hit(CLIENT, TASK, i + 1);
		hit(&sources[SWGUARD_KIND_SYSCALL], TASK, i + 2);
	}
	must(cgroup_enter("."));
	for (int i = 0; i < 100; i++) {
		for (int j = 0; j < 32; j++) {
			struct reading in = reading(fds[i][j]);

			EXPECT_EQ(i + 1 + j % 2, in.count);
			EXPECT_EQ(in.enabled, in.running);
		}
	}

	/* Side by side, because on PREEMPT_RT each close waits for a grace period. */
	for (int i = 0; i < 100; i++)
		ASSERT_EQ(0, pthread_create(&closers[i], NULL, close_row, fds[i]));
	for (int i = 0; i < 100; i++)
		pthread_join(closers[i], NULL);
}

SELFTEST_MAIN(sources_add)
