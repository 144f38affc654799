// SPDX-License-Identifier: GPL-2.0
/* The probes file and parameter, as a user meets them. */

#include "fixtures.h"

#define LONG_TEXT	(4200 << 10)
static char big[LONG_TEXT];

FIXTURE(file) { };
FIXTURE_TEARDOWN(file) { }
FIXTURE_SETUP(file)
{
	probes_reset();
	log_clear();
}

#define CLIENT_LINE		"# client was created by a module\n"
#define EXPECT_LISTED(lines)	EXPECT_STREQ(CLIENT_LINE lines, read_file(PROBES))

static int write_all(int fd, const char *content)
{
	return write(fd, content, strlen(content)) < 0 ? -errno : 0;
}

TEST_F(file, takes_untidy_lines_as_clean_ones)
{
	ASSERT_EQ(0, probes("\xef\xbb\xbf# saved\r\n\r\n  Opens = SysCall : openat # why\r\n%s",
			    "\tkprobe:vfs_read + 0"));
	EXPECT_LISTED("opens=syscall:openat\nkprobe_vfs_read_0=kprobe:vfs_read+0\n");
	EXPECT_EQ(0, probes("opens=syscall:sys_openat\nopens=syscall:%d\n", SYS_openat));
	EXPECT_EQ(0, probes("%s", read_file(PROBES)));
	EXPECT_EQ(0, probes("%s", ""));
	EXPECT_LISTED("opens=syscall:openat\nkprobe_vfs_read_0=kprobe:vfs_read+0\n");
	EXPECT_EQ(0, probes(" - OPENS"));
	EXPECT_LISTED("kprobe_vfs_read_0=kprobe:vfs_read+0\n");
	EXPECT_EQ(0, probes("-*"));
	EXPECT_LISTED("");
}

TEST_F(file, refuses_a_whole_write_with_one_line_of_cause)
{
	const char *no_argument = kernel_lacks("GET_EVENT_FILE") ?
				  "at b: no field or constant has this name" :
				  "at b: read has no such argument";
	const struct { const char *line, *cause; int err; } cases[] = {
		{ "x=kprobe:no_such_thing", "no such symbol", ENOENT },
		{ "x=kretprobe:no_such_thing", "no such symbol", ENOENT },
		{ "x=function:no_such_*", "no function", ENOENT },
		{ "x=syscall:no_such_thing", "no such system call", ENOENT },
		{ "x=kprobe:swguard_emit", "does not allow", EINVAL },
		{ "x=function:swguard_emit", "no function", ENOENT },
		{ "x=uprobe:main", "the kinds are", EINVAL },
		{ "period=syscall:read", "one of its terms", EINVAL },
		{ "added=syscall:write", "has this name", EEXIST },
		{ "added=sysret:umask", "has this name", EEXIST },
		{ "client=syscall:read", "has this name", EEXIST },
		{ "added=syscall:umask mask=$arg1", "has this name", EEXIST },
		{ "x=syscall:read a=$arg1 b=$arg7", "at b=$arg7: a syscall probe has", EINVAL },
		{ "x=syscall:read a=$arg1 if b > 1", no_argument, EINVAL },
		{ "x=kprobe:vfs_read+8 a=$arg1", "only at a function's entry", EINVAL },
		{ "x=kprobe:no_such_thing a=$arg1 if a > 1", "no such symbol", ENOENT },
		{ "p:x vfs_read a=$stack1x", "a word in the stack", EINVAL },
		{ "p:x vfs_read +0($stack)+10", "does no arithmetic", EINVAL },
		{ "-nobody", "no probe has", ENOENT },
		{ "-client", "only the module", EPERM },
	};
	long id;

	ASSERT_EQ(0, probes("kept=syscall:getsid"));
	id = read_number(PMU "/events/kept");
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		log_clear();
		EXPECT_EQ(-cases[i].err,
			  probes("-kept\nadded=syscall:umask\nkept=sysret:umask\n%s\n",
				 cases[i].line))
		TH_LOG("%s", cases[i].line);
		EXPECT_EQ(1, occurrences(log_text(), "swguard: ")) TH_LOG("%s", log_text());
		EXPECT_NE(NULL, strstr(log_text(), text("\"%s\": ", cases[i].line)));
		EXPECT_NE(NULL, strstr(log_text(), cases[i].cause));
		EXPECT_LISTED("kept=syscall:getsid\n");
		EXPECT_EQ(id, read_number(PMU "/events/kept"));
		EXPECT_EQ(-ENOENT, read_number(PMU "/events/added"));
	}
	EXPECT_EQ(source_unavailable(&sources[SWGUARD_KIND_TRACEPOINT]) ? -EOPNOTSUPP : -ENOENT,
		  probes("tracepoint:no_such_thing"));
}

TEST_F(file, has_no_hit_path_that_can_be_probed)
{
	static const char * const functions[] = {
		"swguard_emit_held",
		"swguard_get_recursion_context",
		"swguard_put_recursion_context",
		"swguard_scratch",
		"swguard_emit_refusal",
		"swguard_emit_guarded",
		"swguard_kprobe_hit",
		"swguard_syscall_hit",
		"swguard_call_table_hit",
		"swguard_record_build",
		"swguard_perf_event_write_page",
		"swguard_sample_take",
		"swguard_refusal_log_add",
		"swguard_hit_event_fire",
		"swguard_storm_admit",
		"swguard_storm_account",
		"swguard_nesting_in_sample",
		"swguard_emit_withhold",
		"swguard_probe_event_to_perf",
		"swguard_probe_list_hit",
		"swguard_kretprobe_enter",
		"swguard_return_site_call",
		"swguard_reentry_enter",
		"swguard_emit_scoped",
		"swguard_task_claim",
		"swguard_call_open_slowly",
		"swguard_storm_traps_loop",
		"swguard_fetch_whole",
		"swguard_tracepoint_hit_with_fields",
		"swguard_function_glob_hit",
		"swguard_perf_frame_role",
		"swguard_fetch_field",
		"swguard_entry_write_values",
	};
	const char *traceable;

	for (int i = 0; i < ARRAY_SIZE(functions); i++) {
		const char *function = functions[i];

		/* Under kCFI, another handler takes the place of this one. */
		if (has_kcfi() && !strcmp(function, "swguard_tracepoint_hit_with_fields"))
			function = "swguard_call_table_hit_each";
		EXPECT_EQ(-EINVAL, probes("kprobe:%s", function))
			TH_LOG("%s", function);
	}
	/* All but a function that nothing calls. */
	traceable = read_file(TRACING "/available_filter_functions");
	EXPECT_EQ(occurrences(traceable, "swguard_decoy_traced [swguard]"),
		  occurrences(traceable, "[swguard]"));
}

TEST_F(file, joins_a_line_that_writes_have_cut)
{
	int fd = must(open(PROBES, O_WRONLY));

	for (const char *c = "\xef\xbb\xbfone=syscall:umask\r\ntwo=syscall:get"; *c; c++)
		ASSERT_EQ(1, write(fd, c, 1));
	EXPECT_EQ(0, close(dup(fd)));
	EXPECT_LISTED("one=syscall:umask\n");
	EXPECT_EQ(0, write_all(fd, "sid"));
	EXPECT_EQ(0, close(fd));
	EXPECT_LISTED("one=syscall:umask\ntwo=syscall:getsid\n");

	fd = must(open(PROBES, O_WRONLY));
	EXPECT_EQ(0, write_all(fd, "syscall:nonesuch"));
	EXPECT_EQ(-1, close(fd));
	EXPECT_EQ(ENOENT, errno);

	fd = must(open(PROBES, O_WRONLY));
	EXPECT_EQ(0, write_all(fd, "three=syscall:read"));
	EXPECT_EQ(-EINVAL, write_all(fd, "v\nnonsense\nfour=syscall:write"));
	EXPECT_EQ(-1, write(fd, NULL + getpagesize(), 1));
	EXPECT_EQ(0, close(fd));
	EXPECT_LISTED("one=syscall:umask\ntwo=syscall:getsid\n");
}

TEST_F(file, removes_the_probes_whose_names_match_a_glob)
{
	ASSERT_EQ(0, probes("sched_a=syscall:umask\nsched_b=syscall:umask\nc1=syscall:umask\n"));
	EXPECT_EQ(0, probes("sched_new=syscall:umask\n - SCHED_*\nsched_a=sysret:umask\n"));
	EXPECT_LISTED("c1=syscall:umask\nsched_a=sysret:umask\n");
	EXPECT_EQ(-ENOENT, probes("-c?\n-nobody*\n"));
	EXPECT_EQ(-ENOENT, probes("-clien?"));
	EXPECT_EQ(0, probes("-[a-c]*"));
	EXPECT_LISTED("sched_a=sysret:umask\n");
	EXPECT_EQ(0, probes("-*\n-*\n"));
}

TEST_F(file, keeps_a_probe_that_an_event_uses)
{
	long old_id;
	int fd;

	ASSERT_EQ(0, probes("a=syscall:umask\nb=syscall:getsid"));
	old_id = read_number(PMU "/events/b");
	fd = event_on_self(counting("b", 0));
	EXPECT_EQ(-EBUSY, probes("-b"));
	EXPECT_EQ(-EBUSY, probes("-*\nc=syscall:umask\n"));
	EXPECT_LISTED("a=syscall:umask\nb=syscall:getsid\n");
	getsid(0);
	EXPECT_EQ(1, event_count(fd));
	close(fd);

	/* The name can be used again in the same write, and the id cannot. */
	ASSERT_EQ(0, probes("-b\nb=syscall:getppid\nc=syscall:read\n-c\n"));
	EXPECT_LISTED("a=syscall:umask\nb=syscall:getppid\n");
	EXPECT_LT(old_id, read_number(PMU "/events/b"));
	EXPECT_TRUE(file_has(PMU "/events/b", "probe="));
	EXPECT_EQ(0, stats("b").admitted);
}

TEST_F(file, has_limits)
{
	int len = 0;

	EXPECT_EQ(0, probes("%-4096s\r\n", "fits=syscall:umask"));
	EXPECT_EQ(-E2BIG, probes("%-4097s\n", "over=syscall:umask"));
	EXPECT_EQ(-E2BIG, probes("other=syscall:umask\n%5000s", "x"));
	EXPECT_EQ(-E2BIG, probes("over=kprobe:f%0256d", 0));
	EXPECT_EQ(0, probes("n%062d=syscall:umask\n-n%062d\n", 0, 0));
	EXPECT_EQ(-ENAMETOOLONG, probes("n%063d=syscall:umask", 0));
	EXPECT_EQ(-ENAMETOOLONG, probes("kprobe:f%060d", 0));

	memset(big, '\n', 4 << 20);
	EXPECT_EQ(0, probes("%s", big));
	EXPECT_EQ(-E2BIG, probes("%s\n", big));
	EXPECT_NE(NULL, strstr(log_text(), "4 MiB"));
	EXPECT_LISTED("fits=syscall:umask\n");

	/* With "fits" and the client's, these make 1024. */
	for (int i = 0; i < 1022; i++)
		len += sprintf(big + len, "p%d=syscall:umask\n", i);
	EXPECT_EQ(-ENOSPC, probes("%sover=syscall:umask\n", big));
	ASSERT_EQ(0, probes("%s", big));
	EXPECT_EQ(-ENOSPC, probes("over=syscall:umask"));
	umask(022);
	EXPECT_EQ(1, stats("p1021").admitted);
	EXPECT_EQ(1 + 1024 + 1, occurrences(read_file(STATS), "\n"));
	EXPECT_EQ(0, probes("-*\n%s", big));
}

TEST_F(file, refuses_a_gigabyte_without_reading_it)
{
	char *huge =
		mmap(NULL, 1 << 30, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int fd = must(open(PROBES, O_WRONLY));

	EXPECT_EQ(-1, write(fd, huge, 1 << 30));
	EXPECT_EQ(E2BIG, errno);
}

TEST_F(file, of_stats_has_aligned_columns)
{
	char *content, *header, *line;

	ASSERT_EQ(0, probes("a_rather_long_name_for_a_probe=syscall:*\nb=sysret:umask"));
	content = read_file(STATS);
	EXPECT_NE(NULL, strstr(content, "\n[direct] "));
	header = strsep(&content, "\n");
	while ((line = strsep(&content, "\n")) && *line)
		EXPECT_EQ(strlen(header), strlen(line));
	line = calloc(1, 128);
	for (char *word = strtok(header, " "); word; word = strtok(NULL, " "))
		strcat(strcat(line, word), " ");
	EXPECT_STREQ("probe task softirq hardirq nmi refused missed unsampled filtered ", line);
}

TEST(the_parameter_loads_whole_or_not_at_all)
{
	modules_unload();
	log_clear();
	EXPECT_EQ(-ENOENT, load("swguard", "probes=a=syscall:umask,b=kprobe:no_such_thing"));
	EXPECT_NE(NULL, strstr(log_text(), "\"b=kprobe:no_such_thing\": no such symbol"));
	EXPECT_EQ(-ENOSPC, load("swguard", strcat(strcpy(big, "probes="),
						  memset(calloc(1, 1100), ',', 1099))));
	EXPECT_NE(0, access(PMU, F_OK));
	EXPECT_NE(0, access(PROBES, F_OK));

	ASSERT_EQ(0, load("swguard", "probes=\"a=syscall:umask, KPROBE:vfs_read,\""));
	EXPECT_STREQ("a=syscall:umask\nkprobe_vfs_read=kprobe:vfs_read\n", read_file(PROBES));

	must(unload("swguard"));
	ASSERT_EQ(0, load("swguard",
			  "probes=\"a=syscall:umask c=$comm if c != 'x,#y',p:b vfs_read $arg3\""));
	EXPECT_STREQ("a=syscall:umask c=$comm if c != 'x,#y'\nb=kprobe:vfs_read arg1=$arg3\n",
		     read_file(PROBES));
	umask(022);
	EXPECT_EQ(1, stats("a").admitted);
}

TEST(the_kunit_suites_leave_a_users_probes_alone)
{
	const char *listing;
	int fd;

	NEED(!access("/modules/swguard_test.ko", F_OK), "the kernel has no KUnit");
	probes_reset();
	ASSERT_EQ(0, probes("a=syscall:getppid\nsyscall:umask\nkprobe:swg_a:swg_help\n"));
	listing = read_file(PROBES);
	fd = event_on_self(counting("a", 0));
	getppid();
	log_clear();
	ASSERT_EQ(0, load("swguard_test", "fuzz_inputs=1000"));
	ASSERT_EQ(0, unload("swguard_test"));
	EXPECT_LOGGED("a_listing_loads_again");
	EXPECT_EQ(NULL, strstr(log_text(), "not ok"));
	EXPECT_STREQ(listing, read_file(PROBES));
	getppid();
	EXPECT_EQ(2, event_count(fd));
	EXPECT_EQ(2, stats("a").admitted);
}

TEST(with_no_probe_nothing_is_hooked)
{
	const char *before;

	probes_reset();
	before = read_file(TRACING "/enabled_functions");
	sources_add();
	EXPECT_TRUE(file_has(TRACING "/enabled_functions", "swg_inner"));
	EXPECT_TRUE(file_has("/sys/kernel/debug/kprobes/list", "swg_target"));
	probes_reset();
	EXPECT_STREQ(before, read_file(TRACING "/enabled_functions"));
	EXPECT_FALSE(file_has("/sys/kernel/debug/kprobes/list", "swg_target"));
}

SELFTEST_MAIN(modules_load)
