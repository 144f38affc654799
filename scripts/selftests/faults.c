// SPDX-License-Identifier: GPL-2.0
/* Fail each allocation of an operation in turn, until it needs no more than it was allowed. */

#include "fixtures.h"

#define CONSOLE_LEVEL	"/proc/sys/kernel/printk"

FIXTURE(failing) { int fd; };

FIXTURE_SETUP(failing)
{
	NEED(config_has("FAILSLAB"), "the kernel has no fault injection");
	must(write_file("/sys/kernel/debug/failslab/ignore-gfp-wait", "0"));
	must(write_file("/sys/kernel/debug/failslab/verbose", "0"));
	self->fd = must(open("/proc/thread-self/fail-nth", O_RDWR));
	must(write_file("/sys/kernel/rcu_expedited", "1"));	/* each round waits for several */
	probes_reset();
	/* kmemleak logs its own failed allocations under a lock that the console must not meet. */
	must(write_file(CONSOLE_LEVEL, "3"));
	log_clear();
}

FIXTURE_TEARDOWN(failing)
{
	must(write_file(CONSOLE_LEVEL, "5"));
	EXPECT_EQ(NULL, strstr(log_text(), "WARNING:"));
}

static void fail_nth(int fd, int n)
{
	const char *number = text("%d", n);

	must(pwrite(fd, number, strlen(number), 0));
}

/* Stops the injection, and returns whether it had struck. */
static bool struck(int fd)
{
	char left[16] = "";

	must(pread(fd, left, sizeof(left) - 1, 0));
	fail_nth(fd, 0);
	return !atoi(left);
}

static const char *hooks(void)
{
	char *all;

	must(asprintf(&all, "%s%s%s", read_file(PROBES) ?: "",
		      read_file("/sys/kernel/debug/kprobes/list"),
		      read_file(TRACING "/enabled_functions")));
	return all;
}

/* The kernel shrugs off some failures, and turns some into another errno. */
TEST_F(failing, probe_creation)
{
	int fd = must(open(PROBES, O_WRONLY));
	const char *before;

	must(probes("kept=syscall:umask\nreplaced=syscall:getsid"));
	for_each_source(source) {
		const char *lines =
			strdup(text("-replaced\nreplaced=syscall:umask\nnew=%s\n", source->target));
		int failures = 0, n = 0;
		bool failed, hurt;

		if (!source->target || source_unavailable(source))
			continue;
		do {
			before = hooks();
			fail_nth(self->fd, ++n);
			failed = write(fd, lines, strlen(lines)) < 0;
			hurt = struck(self->fd);
			failures += failed;
			if (failed) {
				ASSERT_TRUE(hurt);
				ASSERT_STREQ(before, hooks());
				ASSERT_EQ(-ENOENT, read_number(PMU "/events/new"));
			} else {
				ASSERT_EQ(0, probes("-new\n-replaced\nreplaced=syscall:getsid\n"));
			}
		} while (hurt);
		EXPECT_LE(6, failures);
	}
}

TEST_F(failing, event_creation)
{
	struct perf_event_attr attr;
	int failures = 0, n = 0, fd;
	bool hurt;

	must(probes("sc=syscall:getppid"));
	attr = sampling("sc", 2, SAMPLE_BASICS);
	do {
		fail_nth(self->fd, ++n);
		fd = event_open(attr, 0, -1);
		hurt = struck(self->fd);
		failures += fd < 0;
		if (fd < 0)
			ASSERT_EQ(-ENOMEM, fd);
		close(fd);
	} while (hurt);
	EXPECT_LE(2, failures);
	EXPECT_EQ(0, probes("-sc"));
}

TEST_F(failing, load)
{
	int failures = 0, n = 0, err;
	const char *before;
	bool hurt;

	modules_unload();
	must(load("swg_fault", ""));
	before = hooks();
	do {
		must(write_file("/sys/module/swg_fault/parameters/nth", "%d", ++n));
		err = load("swguard", "probes=syscall:umask,sysret:umask");
		hurt = struck(self->fd);
		failures += !!err;
		if (err) {
			ASSERT_TRUE(hurt);
		} else {
			EXPECT_TRUE(file_has(STATS, "\nsysret_umask "));
			must(unload("swguard"));
		}
		/* The first allocation of all. */
		if (n == 1)
			EXPECT_NE(NULL, strstr(log_text(), "no memory for the scratch buffers"));
		ASSERT_NE(0, access(PMU, F_OK));
		ASSERT_NE(0, access(PROBES, F_OK));
		ASSERT_STREQ(before, hooks());
	} while (hurt);
	must(unload("swg_fault"));
	EXPECT_LE(15, failures);
}

TEST_F(failing, leaves_no_leak)
{
	NEED(config_has("DEBUG_KMEMLEAK"), "the kernel has no kmemleak");
	modules_unload();
	EXPECT_TRUE(no_leaks());
}

SELFTEST_MAIN(modules_load)
