// SPDX-License-Identifier: GPL-2.0
/* Fail each allocation of an operation in turn, until it needs no more than it was allowed. */

#include <limits.h>

#include "fixtures.h"
#include "things.h"

#define CONSOLE_LEVEL	"/proc/sys/kernel/printk"
#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define PANIC_ON_WARN	"/proc/sys/kernel/panic_on_warn"

FIXTURE(failing) { int fd; };

FIXTURE_SETUP(failing)
{
	NEED(config_has("FAILSLAB"), "the kernel has no fault injection");
	must(write_file(FAILSLAB "ignore-gfp-wait", "0"));
	must(write_file(FAILSLAB "verbose", "0"));
	self->fd = must(open("/proc/thread-self/fail-nth", O_RDWR));
	probes_reset();
	/*
	 * kmemleak warns of its own failed allocations under a lock that the console must not meet.
	 * So the console gets only errors, which a sanitizer's reports are.
	 */
	must(write_file(CONSOLE_LEVEL, "4"));
	must(write_file(PANIC_ON_WARN, "0"));
	log_clear();
}

FIXTURE_TEARDOWN(failing)
{
	static const char * const titles[] = { "BUG:", "UBSAN:", "KASAN:" };
	const char *log;

	/* Left loaded by a case that has failed, it would fail the loads of later ones. */
	unload("swg_fault");
	must(write_file(CONSOLE_LEVEL, "5"));
	must(write_file(PANIC_ON_WARN, "1"));
	log = log_text();
	/* Some kernels warn in their own error paths: those of kprobes, and of a PMU's device. */
	EXPECT_EQ(occurrences(log, "Failed to arm kprobe-ftrace") +
		  occurrences(log, "does not have a release() function"),
		  occurrences(log, "WARNING:"))
		TH_LOG("%.2000s", strstr(log, "WARNING:"));
	for (int i = 0; i < ARRAY_SIZE(titles); i++) {
		EXPECT_EQ(NULL, strstr(log, titles[i]))
			TH_LOG("%.2000s", strstr(log, titles[i]));
	}
}

static void fail_nth(int fd, int n)
{
	const char *number = text("%d", n);

	must(pwrite(fd, number, strlen(number), 0));
}

/* Stops the injection, and returns how many allocations it still had to wait for. */
static int stop_failing(int fd)
{
	char left[16] = "";

	must(pread(fd, left, sizeof(left) - 1, 0));
	fail_nth(fd, 0);
	return atoi(left);
}

static bool struck(int fd)
{
	return !stop_failing(fd);
}

static const char *hooks(void)
{
	char *all;

	must(asprintf(&all, "%s%s%s", read_file(PROBES) ?: "",
		      read_file("/sys/kernel/debug/kprobes/list"),
		      read_file(TRACING "/enabled_functions")));
	return all;
}

static int nr_hooks(void)
{
	return occurrences(hooks(), "\n");
}

static u64 hits_of_new(const struct source *source)
{
	int fd = event_on_self(counting("new", 0));
	u64 count;

	must(hit(source, TASK, 1));
	count = event_count(fd);
	close(fd);
	return count;
}

/*
 * The kernel shrugs off some failures, and turns some into another errno. A write
 * that fails must change nothing, and one that succeeds must give the right probe.
 */
static void add_with_each_failure(struct __test_metadata *_metadata, int nth,
				  const struct source *source, const char *target, int hits)
{
	/* Replacing a syscall: probe changes ftrace's filter, which is too slow for every kind. */
	const char *kind = source->kind == SWGUARD_KIND_SYSCALL ? "syscall" : "sysret";
	const char *undo = strdup(text("-new\n-replaced\nreplaced=%s:getsid\n", kind));
	const char *lines = strdup(text("-replaced\nreplaced=%s:umask\nnew=%s\n", kind, target));
	int fd = must(open(PROBES, O_WRONLY)), failures = 0, n = 0, right;
	const char *before;
	bool failed, hurt;

	ASSERT_EQ(0, probes("%s", lines));
	right = nr_hooks();
	ASSERT_EQ(0, probes("%s", undo));
	do {
		before = hooks();
		fail_nth(nth, ++n);
		failed = write(fd, lines, strlen(lines)) < 0;
		hurt = struck(nth);
		failures += failed;
		if (failed) {
			ASSERT_TRUE(hurt);
			ASSERT_STREQ(before, hooks());
			ASSERT_EQ(-ENOENT, read_number(PMU "/events/new"));
		} else {
			ASSERT_EQ(right, nr_hooks()) TH_LOG("%s, allocation %d", target, n);
			ASSERT_EQ(hits, hits_of_new(source)) TH_LOG("%s, allocation %d", target, n);
			ASSERT_EQ(0, probes("%s", undo));
		}
	} while (hurt);
	EXPECT_LE(6, failures);
	close(fd);
}

TEST_F(failing, probe_creation)
{
	/* The kretprobe keeps its pools, which have a case of their own. */
	must(probes("kept=syscall:umask\nreplaced=sysret:getsid\npools=kretprobe:swg_sleeper"));
	for_each_source(source)
		if (source->target && !source_unavailable(source))
			add_with_each_failure(_metadata, self->fd, source, source->target, 1);
}

/* The pools and the refill threads stay, and so does what the kernel takes for a first kprobe. */
TEST_F(failing, following_open_calls)
{
	must(probes("replaced=sysret:getsid"));
	add_with_each_failure(_metadata, self->fd, &sources[SWGUARD_KIND_SYSRET],
			      "sysret:getppid if $duration != 1", 1);
	must(probes("pools=reentry:swg_sleeper within swg_sleeper"));
	add_with_each_failure(_metadata, self->fd, CLIENT, "reentry:swg_target:swg_inne?", 0);
	add_with_each_failure(_metadata, self->fd, CLIENT, "sysret:umask within swg_target", 0);
}

/* Older kernels allocate each instance of a pool, so the steps grow. */
TEST_F(failing, pool_creation)
{
	static const char * const line = "new=kretprobe:swg_target c=$comm if c != ''\n";
	int fd = must(open(PROBES, O_WRONLY)), failures = 0, n = 0;
	const char *before;
	bool failed, hurt;

	must(probes("kept=kprobe:swg_target"));
	before = hooks();
	do {
		n += 1 + n / 64 * (n / 4);
		fail_nth(self->fd, n);
		failed = write(fd, line, strlen(line)) < 0;
		hurt = struck(self->fd);
		failures += failed;
		ASSERT_TRUE(hurt || !failed);
		if (!failed) {
			ASSERT_EQ(1, hits_of_new(CLIENT)) TH_LOG("allocation %d", n);
			ASSERT_EQ(0, probes("-new"));
		}
		ASSERT_STREQ(before, hooks());
	} while (hurt);
	EXPECT_LE(12, failures);
}

static int replace_p(void *unused)
{
	return probes("-p\np=sysret:umask new=$arg1\n");
}

/* Leave "p" counting, with no event: its writer has no memory once the old event has gone. */
static void replace_and_be_killed(void)
{
	pid_t writer;

	must(probes("p=sysret:umask old=$arg1"));
	must(write_file(FAILSLAB "task-filter", "1"));
	must(write_file(FAILSLAB "times", "-1"));
	must(write_file(FAILSLAB "probability", "100"));
	must(load("swg_fault", "starve=1"));
	writer = spawn(replace_p, NULL);
	while (own_event_exists("p"))
		usleep(10000);
	must(kill_and_reap(writer) ? 0 : -ECHILD);
	must(write_file(FAILSLAB "probability", "0"));
	must(write_file(FAILSLAB "task-filter", "0"));
}

TEST_F(failing, an_event_comes_even_if_its_writer_is_killed)
{
	NEED_OWN_EVENTS();
	replace_and_be_killed();
	EXPECT_LOGGED("probe p counts, and gets its trace event later");
	for (int i = 0; i < 600 && !own_event_exists("p"); i++)
		usleep(100000);
	EXPECT_TRUE(file_has(event_file("p", "format"), " new;"));
}

TEST_F(failing, unloading_while_a_probe_lacks_its_event)
{
	const char *before;

	NEED_OWN_EVENTS();
	modules_unload();
	before = hooks();
	must(load("swguard", ""));
	replace_and_be_killed();
	EXPECT_EQ(0, unload("swguard"));
	must(unload("swg_fault"));
	umask(022);
	EXPECT_STREQ(before, hooks());
}

/* The kernel reports no failure in making an event's directory or fields, so we have to notice. */
TEST_F(failing, trace_event_creation)
{
	static const char * const lines =
		"-replaced\nreplaced=sysret:umask b=$arg1\nnew=sysret:umask a=$arg1 c=$comm\n";
	int fd = must(open(PROBES, O_WRONLY)), failures = 0, formats_lost = 0, n = 0;
	bool failed, hurt;

	NEED_OWN_EVENTS();
	do {
		must(probes("-*\nreplaced=sysret:umask old=$arg1\n"));
		fail_nth(self->fd, ++n);
		failed = write(fd, lines, strlen(lines)) < 0;
		hurt = struck(self->fd);
		failures += failed;
		ASSERT_TRUE(hurt || !failed);
		ASSERT_EQ(!failed, file_has(PROBES, "new="));
		/* Before eventfs, the kernel only logs that it could not make an event's file. */
		if (occurrences(log_text(), "not create tracefs 'format'") > formats_lost) {
			formats_lost++;
			ASSERT_EQ(0, access(event_file("new", "enable"), F_OK));
			ASSERT_EQ(0, access(event_file("replaced", "enable"), F_OK));
			continue;
		}
		ASSERT_EQ(!failed, file_has(event_file("new", "format"), " addr;"))
			TH_LOG("allocation %d", n);
		ASSERT_TRUE(file_has(event_file("replaced", "format"), failed ? " old;" : " b;"))
			TH_LOG("allocation %d", n);
	} while (hurt);
	/* No attempt has left an event behind. */
	EXPECT_EQ(3, occurrences(read_file(TRACING "/available_events"), "swguard:"));
	EXPECT_LE(12, failures);
}

/* Both globs match swg_target() and swg_inner(), and the second of those may be what fails. */
TEST_F(failing, glob_matching)
{
	must(probes("replaced=sysret:getsid"));
	add_with_each_failure(_metadata, self->fd, CLIENT, "function:swg_[ti][an][rn][ge]*", 2);
	add_with_each_failure(_metadata, self->fd, CLIENT,
			      "function:swg_target:swg_[ti][an][rn][ge]*", 2);
}

/* Half an index would hide the copies of a name that come later in the kernel. */
TEST_F(failing, indexing_the_kernels_symbols)
{
	static const char * const line = "p=function:vfs_read\n";
	int failures = 0;

	/* A write makes a few allocations of its own, and then some for each page of the index. */
	for (int n = 20; n < 24; n++) {
		int fd;

		modules_unload();
		modules_load();
		fd = must(open(PROBES, O_WRONLY));
		fail_nth(self->fd, n);
		failures += write(fd, line, strlen(line)) < 0 && errno == ENOMEM;
		ASSERT_TRUE(struck(self->fd));
		close(fd);
		EXPECT_EQ(0, probes("%sq=function:do_exit\nr=function:schedule\n", line));
	}
	/* The others were kmemleak's, which does without. */
	EXPECT_LE(1, failures);
}

/* BTF that could not be read is an error of its own. It must not pass for "no type". */
TEST_F(failing, reading_btf)
{
	static const char * const line =
		"new=tracepoint:swg_many if $arg2 < 0 && things->colour == SWG_BLUE\n";
	int fd, failures = 0, n = 0, total, err;
	bool hurt;

	NEED(config_has("DEBUG_INFO_BTF_MODULES"), "the kernel has no BTF for modules");
	things_load();
	fd = must(open(PROBES, O_WRONLY));
	fail_nth(self->fd, INT_MAX);
	must(write(fd, line, strlen(line)));
	total = INT_MAX - stop_failing(self->fd);
	must(probes("-new"));
	do {
		/* All in the middle are alike: sysfs makes some for each page of vmlinux's BTF. */
		n += n > 64 && n < total - 128 ? 31 : 1;
		fail_nth(self->fd, n);
		err = write(fd, line, strlen(line)) < 0 ? errno : 0;
		hurt = struck(self->fd);
		failures += !!err;
		if (err) {
			ASSERT_TRUE(hurt);
			ASSERT_EQ(ENOMEM, err) TH_LOG("%s", read_file(ERROR_LOG));
			continue;
		}
		must(CALL_WITH(.tiny = -1, .colour = SWG_BLUE));
		ASSERT_EQ(1, stats("new").admitted) TH_LOG("allocation %d", n);
		ASSERT_EQ(0, probes("-new"));
	} while (hurt);
	EXPECT_LE(12, failures);
	close(fd);
	must(unload("swg_named"));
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

/* Destroying a typed probe cannot fail, so the event goes later if it cannot go at once. */
TEST_F(failing, typed_probe_removal)
{
	int n = 0, late = 0;
	bool hurt;

	NEED_OWN_EVENTS();
	do {
		must(load("swg_adopter", "nr_fields=1"));
		fail_nth(self->fd, ++n);
		ASSERT_EQ(0, unload("swg_adopter"));
		hurt = struck(self->fd);
		ASSERT_FALSE(file_has(STATS, "typed"));
		late += own_event_exists("typed");
		ASSERT_TRUE(own_event_goes("typed"));
	} while (hurt && !late);
	EXPECT_EQ(1, late);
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
			umask(022);
			EXPECT_EQ(1, stats("syscall_umask").admitted);
			EXPECT_EQ(1, stats("sysret_umask").admitted);
			must(unload("swguard"));
		}
		/* The first allocation of all. */
		if (n == 1)
			EXPECT_NE(NULL, strstr(log_text(), "no memory for the scratch buffers"));
		ASSERT_NE(0, access(PMU, F_OK));
		ASSERT_NE(0, access(PROBES, F_OK));
		ASSERT_STREQ(before, hooks());
	} while (hurt);
	EXPECT_LE(15, failures);
}

TEST_F(failing, leaves_no_leak)
{
	NEED(config_has("DEBUG_KMEMLEAK"), "the kernel has no kmemleak");
	modules_unload();
	EXPECT_TRUE(no_leaks());
}

SELFTEST_MAIN(modules_load)
