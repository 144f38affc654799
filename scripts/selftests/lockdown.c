// SPDX-License-Identifier: GPL-2.0
/* Kernel lockdown. It cannot be lifted, so this is the last thing that a guest runs. */

#include "fixtures.h"

#define LOCKDOWN	"/sys/kernel/security/lockdown"

#define NEED_LOCKDOWN()								\
	NEED(!access(LOCKDOWN, W_OK) && !kernel_lacks("LOCKDOWN_REASONS"),	\
	     "the kernel has no lockdown that can be switched on")

static int probes_fd;

TEST(integrity_leaves_counting_and_reading)
{
	bool readable;
	int fd;

	NEED_LOCKDOWN();
	must(write_file(LOCKDOWN, "integrity"));
	EXPECT_EQ(-EPERM, probes("syscall:umask"));
	/* Some kernels then open only world-readable files. This one of theirs has our mode. */
	readable = read_file("/sys/kernel/debug/kprobes/list");
	EXPECT_EQ(readable, !!read_file(RECURSIONS));
	EXPECT_EQ(readable, !!read_file(STATS));
	fd = event_on_self(sampling("sc", 1, PERF_SAMPLE_RAW));
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 2);
	EXPECT_EQ(2, event_count(fd));
	if (readable)
		EXPECT_EQ(2, stats("sc").admitted);
}

TEST(confidentiality_closes_what_it_closes_for_kprobes_tracefs_and_perf)
{
	static const char * const fetch = "late=syscall:umask a=+0($arg1)\n";
	struct perf_event_attr own = { }, any = own_event("swguard", 0);

	NEED_LOCKDOWN();
	/* Under integrity, kprobe events may still fetch, and so may we. */
	EXPECT_LT(0, dprintf(probes_fd, "own=syscall:umask a=+0($arg1)\n"));
	if (has_own_events())
		own = own_event("own", 0);
	must(write_file(LOCKDOWN, "confidentiality"));
	EXPECT_EQ(-1, write(probes_fd, fetch, strlen(fetch)));
	EXPECT_EQ(EPERM, errno);
	if (has_own_events())
		EXPECT_EQ(-EPERM, event_open(own, 0, -1));
	EXPECT_EQ(-EPERM, event_open(any, 0, -1));
	EXPECT_EQ(NULL, read_file(STATS));
	EXPECT_EQ(NULL, read_file(RECURSIONS));
	EXPECT_EQ(NULL, read_file(REENTRIES));
	EXPECT_EQ(-1, dprintf(probes_fd, "late=reentry:swg_target\n"));
	for_each_source(source) {
		const char *line = text("late=%s\n", source->target);

		if (!source->target || source_unavailable(source))
			continue;
		EXPECT_EQ(-EPERM, event_open(counting(source->name, 0), 0, -1));
		EXPECT_EQ(-1, write(probes_fd, line, strlen(line)));
		EXPECT_EQ(EPERM, errno);
	}
	EXPECT_EQ(-EPERM, event_open(sampling("client", 1, PERF_SAMPLE_RAW), 0, -1));
	EXPECT_LE(0, event_open(counting("client", 0), 0, -1));
}

int main(int argc, char **argv)
{
	probes_reset();
	sources_add();
	probes_fd = must(open(PROBES, O_WRONLY));
	return test_harness_run(argc, argv);
}
