// SPDX-License-Identifier: GPL-2.0
/* Who may open what, and attributes made of random bits. */

#include <linux/capability.h>
#include <sys/prctl.h>

#include "fixtures.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define NOBODY		65534

static void become_nobody_with(u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {
		{ .effective = capabilities, .permitted = capabilities },
		{ .effective = capabilities >> 32, .permitted = capabilities >> 32 },
	};

	must(prctl(PR_SET_KEEPCAPS, 1));
	must(setresgid(NOBODY, NOBODY, NOBODY));
	must(setresuid(NOBODY, NOBODY, NOBODY));
	must(syscall(SYS_capset, &header, data));
}

TEST(an_ordinary_user_opens_nothing_however_lax_perf_is)
{
	static const char * const files[] = {
		PROBES, ERROR_LOG, STATS, RECURSIONS, REENTRIES,
		"/sys/module/swguard/parameters/probes"
	};

	must(write_file(PARANOID, "-1"));
	must(chmod("/sys/kernel/debug", 0755));
	must(write_file("/proc/sys/kernel/dmesg_restrict", "0"));
	log_clear();
	become_nobody_with(0);
	for_each_source(source) {
		if (source_unavailable(source))
			continue;
		EXPECT_EQ(-EACCES, event_open(counting(source->name, 0), 0, -1));
		EXPECT_EQ(-EACCES, event_open(counting(source->name, REFUSED), -1, 0));
		EXPECT_EQ(-EACCES, event_open(sampling(source->name, 1, PERF_SAMPLE_RAW), 0, -1));
	}
	EXPECT_EQ(NULL, strstr(log_text(), "swguard: "));
	for (int i = 0; i < ARRAY_SIZE(files); i++) {
		EXPECT_EQ(-1, open(files[i], O_RDONLY));
		EXPECT_EQ(EACCES, errno);
		EXPECT_EQ(-1, open(files[i], O_WRONLY));
	}
}

TEST(an_ordinary_user_cannot_count_or_filter_a_probes_own_event)
{
	struct perf_event_attr attr;

	NEED_OWN_EVENTS();
	ASSERT_EQ(0, probes("own=syscall:umask a=$arg1"));
	attr = own_event("own", 0);
	must(write_file(PARANOID, "-1"));
	become_nobody_with(0);
	EXPECT_EQ(-EACCES, event_open(attr, 0, -1));
}

TEST(an_ordinary_user_cannot_open_swguard_hit)
{
	struct perf_event_attr attr = own_event("swguard", 0);

	attr.exclude_kernel = 1;
	must(write_file(PARANOID, "2"));
	EXPECT_LE(0, event_open(attr, 0, -1));
	become_nobody_with(0);
	EXPECT_EQ(-EACCES, event_open(attr, 0, -1));
}

static int keep_opening_next_ids(void *first_id)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT, .config = (long)first_id,
		.exclude_kernel = 1,
	};

	become_nobody_with(0);
	/* Some kernels give the event its old id again, and others the next one. */
	for (int i = 0; event_open(attr, 0, -1) < 0; i++)
		attr.config = (long)first_id + i % 2;
	return 1;
}

/* The kernel registers a module's events before it runs the module's init function. */
TEST(nor_while_swguard_loads)
{
	pid_t opener;

	must(write_file(PARANOID, "2"));
	modules_unload();
	must(load("swguard", ""));
	for (int i = 0; i < 3; i++) {
		long id = own_event("swguard", 0).config;

		must(unload("swguard"));
		opener = spawn(keep_opening_next_ids, (void *)id);
		must(load("swguard", ""));
		EXPECT_TRUE(kill_and_reap(opener));
	}
	sources_add();
}

/* The second of two hits in one system call would make perf warn. */
TEST(sigtrap_does_not_go_with_exclude_kernel)
{
	struct perf_event_attr attrs[] = {
		sampling("sc", 1, 0), own_event("swguard", PERF_SAMPLE_IP)
	};

	NEED(!kernel_lacks("PERF_PENDING_WORK"), "the kernel has no sigtrap");
	for (int i = 0; i < ARRAY_SIZE(attrs); i++) {
		attrs[i].sigtrap = 1;
		attrs[i].remove_on_exec = 1;
		attrs[i].disabled = 1;
		EXPECT_LE(0, event_open(attrs[i], 0, -1));
		attrs[i].exclude_kernel = 1;
		EXPECT_EQ(-EINVAL, event_open(attrs[i], 0, -1));
	}
}

static int open_with(void *capability)
{
	become_nobody_with(1ULL << (long)capability);
	return event_open(counting("sc", 0), 0, -1) < 0;
}

TEST(either_capability_is_enough)
{
	must(write_file(PARANOID, "2"));
	EXPECT_EQ(0, reap(spawn(open_with, (void *)CAP_PERFMON)));
	EXPECT_EQ(0, reap(spawn(open_with, (void *)CAP_SYS_ADMIN)));
}

static int call_thrice(void *unused)
{
	return hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 3);
}

TEST(a_child_inherits_without_any)
{
	struct perf_event_attr attr = counting("sc", 0);
	int fd;

	attr.inherit = 1;
	fd = event_on_self(attr);
	become_nobody_with(0);
	EXPECT_EQ(0, reap(spawn(call_thrice, NULL)));
	EXPECT_EQ(3, event_count(fd));
}

/* Sparse, or nearly every attribute would fail the first check. */
static u64 few_bits(int bits, int one_in)
{
	u64 value = 0;

	while (!(random() % one_in))
		value |= 1ULL << random() % bits;
	return value;
}

TEST(random_attributes_are_refused_or_work)
{
	static const int requests[] = { PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
					PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_REFRESH };
	struct perf_event_attr good[] = { counting("client", 0), counting("kp", 0),
					  counting("fn", 0) };
	int opened = 0, refused = 0;

	srandom(atoi(getenv("SEED") ?: "1"));
	signal(SIGTRAP, SIG_IGN);
	for (int i = 0; i < 3000; i++) {
		struct perf_event_attr attr = good[i % 3];
		void *map;
		int fd;

		attr.config ^= few_bits(64, 16);
		attr.config1 = random() % 64 >> random() % 3 ^ few_bits(64, 16);
		attr.config2 = few_bits(64, 32);
		attr.sample_period = few_bits(4, 2) | few_bits(64, 8);
		attr.sample_type = few_bits(25, 2) | few_bits(12, 2);
		attr.read_format = few_bits(5, 3);
		(&attr.read_format)[1] = few_bits(40, 2);	/* the flags */
		attr.wakeup_events = few_bits(32, 4);
		attr.branch_sample_type = few_bits(18, 2);
		attr.sample_regs_user = few_bits(12, 2);
		attr.sample_regs_intr = few_bits(12, 2);
		attr.sample_stack_user = few_bits(12, 2);

		fd = random() % 4 ? event_open(attr, 0, -1) : event_open(attr, -1, random() % 9);
		if (fd < 0) {
			refused++;
			continue;
		}
		opened++;
		EXPECT_EQ(0, attr.config1 >> 7 | attr.config >> 32 | attr.config2 |
				     attr.exclude_kernel);
		map = mmap(NULL, 3 * getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
		must(FIRE(.level = random() % NMI, .count = 2, .flags = FIRE_RECURSE, .size = 900));
		ioctl(fd, requests[random() % 4], random() % 3);
		ioctl(fd, PERF_EVENT_IOC_PERIOD, &(u64){ few_bits(64, 2) });
		hit(CLIENT, random() % NR_LEVELS, 2);
		if (map != MAP_FAILED)
			munmap(map, 3 * getpagesize());
		close(fd);
	}
	EXPECT_LT(300, opened);
	EXPECT_LT(300, refused);
	EXPECT_EQ(0, totals().faults);
	EXPECT_EQ(0, probes("-*"));
}

SELFTEST_MAIN(sources_add)
