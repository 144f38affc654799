// SPDX-License-Identifier: GPL-2.0
/* CPUs that are absent, offline, or come and go. */

#include <dirent.h>

#include "fixtures.h"

#define NEED_HOTPLUG()	NEED(nr_cpus() >= 3 && config_has("HOTPLUG_CPU"), "needs CPU hotplug")

static int nr_descriptors(void)
{
	DIR *dir = opendir("/proc/self/fd");
	int n = 0;

	while (readdir(dir))
		n++;
	closedir(dir);
	return n;
}

static void hit_all(int cpu, int count)
{
	must(pin(cpu));
	for (int level = 0; level < NR_LEVELS; level++)
		must(hit(CLIENT, level, count));
	must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, count));
	must(pin(0));
}

/* Hotplug is slow, so each test watches every kind at once. */
TEST(totals_survive_a_cpu_going_offline)
{
	int counters[NR_SOURCES][3], descriptors;
	struct ring rings[NR_SOURCES][3];
	struct stats before[NR_SOURCES];

	NEED_HOTPLUG();
	NEED(!hit(CLIENT, NMI, 1), "this machine has no NMI to ask for");
	for_each_source(source) {
		if (source_unavailable(source))
			continue;
		before[source->kind] = stats(source->name);
		for (int cpu = 0; cpu < 3; cpu++) {
			int fd = must(event_open(sampling(source->name, 5, 0), -1, cpu));

			rings[source->kind][cpu] = ring_map(fd, 0, 1);
			counters[source->kind][cpu] =
				must(event_open(counting(source->name, 0), -1, cpu));
		}
	}
	for (int cpu = 0; cpu < 3; cpu++)
		hit_all(cpu, 10);
	ASSERT_EQ(0, set_online(1, false));
	hit_all(2, 10);

	descriptors = nr_descriptors();
	EXPECT_EQ(-ENODEV, event_open(counting("client", 0), -1, 1));
	if (file_has("/sys/devices/system/cpu/possible", "0-7"))
		EXPECT_EQ(-ENODEV, event_open(counting("client", 0), -1, 6));
	EXPECT_EQ(descriptors, nr_descriptors());

	for_each_source(source) {
		if (source_unavailable(source))
			continue;
		EXPECT_EQ(40 * source->levels,
			  stats_since(source->name, before[source->kind]).admitted);
		for (int cpu = 0; cpu < 3; cpu++) {
			u64 hits = (cpu == 2 ? 20 : 10) * source->levels;

			EXPECT_EQ(hits, event_count(counters[source->kind][cpu]));
			EXPECT_EQ(hits / 5, ring_drain(&rings[source->kind][cpu]));
			close(counters[source->kind][cpu]);
			ring_close(&rings[source->kind][cpu]);
		}
	}
	ASSERT_EQ(0, set_online(1, true));
	/* A refused open that kept its hold on a probe would make this EBUSY. */
	EXPECT_EQ(0, probes("-*"));
}

TEST(a_cpu_that_comes_after_the_load_is_counted)
{
	int on_task[NR_SOURCES], on_cpu[NR_SOURCES];

	NEED_HOTPLUG();
	NEED(!hit(CLIENT, NMI, 1), "this machine has no NMI to ask for");
	modules_unload();
	ASSERT_EQ(0, set_online(2, false));
	sources_add();
	for_each_source(source)
		if (!source_unavailable(source))
			on_task[source->kind] = event_on_self(counting(source->name, 0));
	ASSERT_EQ(0, set_online(2, true));
	for_each_source(source)
		if (!source_unavailable(source))
			on_cpu[source->kind] = must(event_open(counting(source->name, 0), -1, 2));
	hit_all(2, 10);
	for_each_source(source) {
		if (source_unavailable(source))
			continue;
		EXPECT_EQ(10 * source->levels, stats(source->name).admitted);
		EXPECT_EQ(10 * source->levels, event_count(on_task[source->kind]));
		EXPECT_EQ(10 * source->levels, event_count(on_cpu[source->kind]));
	}
}

static int flap(void *unused)
{
	for (int i = 0; i < 6; i++)
		must(set_online(1 + i / 2 % 2, i % 2));
	return 0;
}

TEST(a_task_is_followed_while_cpus_come_and_go)
{
	struct ring ring;
	u64 hits = 0, samples = 0;
	pid_t flapper;
	int counter;

	NEED_HOTPLUG();
	ring = ring_on_self(sampling("client", 7, 0), 8);
	counter = event_on_self(counting("client", 0));
	flapper = spawn(flap, NULL);
	for (int turn = 0; !has_ended(flapper); turn++) {
		pin_amid_hotplug(turn % 3);
		must(hit(CLIENT, turn % NMI, 10));
		hits += 10;
		samples += ring_drain(&ring);
	}
	EXPECT_LT(0, hits);
	EXPECT_EQ(hits, event_count(counter));
	EXPECT_EQ(hits, event_count(ring.fd));
	EXPECT_EQ(hits / 7, samples);
}

SELFTEST_MAIN(sources_add)
