// SPDX-License-Identifier: GPL-2.0
/* Arguments and members by name, with their declared types. */

#include <fnmatch.h>
#include <sched.h>
#include <time.h>

#include "fixtures.h"
#include "things.h"

#define EXPECT_REFUSED(line, words)				\
do {								\
	log_clear();						\
	EXPECT_EQ(-EINVAL, probes("%s", line));			\
	EXPECT_LOGGED(words);					\
} while (0)

/* Trace one call of each function, with no things but @initializers. */
#define EXPECT_SHOWN(target, fields, pattern, initializers...)			\
do {										\
	const char *__line;							\
										\
	TRACE(target, fields);							\
	must(CALL_WITH(initializers));						\
	__line = traced();							\
	EXPECT_EQ(0, fnmatch(pattern, __line, 0)) TH_LOG("%s: %s", target, __line);	\
} while (0)

FIXTURE(typed) { };
FIXTURE_TEARDOWN(typed) { }
FIXTURE_VARIANT(typed) { const char *target; };
FIXTURE_VARIANT_ADD(typed, kprobe) { "kprobe:swg_with_things" };
FIXTURE_VARIANT_ADD(typed, kretprobe) { "kretprobe:swg_with_things" };
FIXTURE_VARIANT_ADD(typed, function) { "function:swg_with_things" };
FIXTURE_VARIANT_ADD(typed, tracepoint) { "tracepoint:swg_many" };

FIXTURE_SETUP(typed)
{
	NEED_NAMES();
	if (!strncmp(variant->target, "tracepoint", strlen("tracepoint")))
		NEED_TRACEPOINTS();
}

TEST_F(typed, arguments_have_their_declared_types_by_name_and_by_number)
{
	EXPECT_SHOWN(variant->target,
		     "tiny port word uword wide $arg2 $arg4 a=word:s64 b=uword:s64 c=tiny:u32 d=word:u8 e=word:x64",
		     "tiny=-1 port=65535 word=-2 uword=4294967293 wide=-4 arg2=-1 arg4=-2 a=-2 b=4294967293 c=4294967295 d=254 e=0xfffffffffffffffe",
		     .tiny = -1, .port = 65535, .word = -2, .uword = -3, .wide = -4);
}

TEST_F(typed, members_are_followed_at_every_level)
{
	struct swg_things things = {
		.half = -300, .uwide = -1, .low = -4, .mid = 100, .high = -(1LL << 39), .flag = 1,
		.colour = SWG_BLUE, .both = 0x20001, .full = "full", .comm = "a \"comm\"",
		.row = { 1, -2, 3 }, .odd = { 0, 77, 5, -(1LL << 40) }, .pairs[1].third = -9,
	};
	static const char * const shown[] = {
		"half=-300 uwide=18446744073709551615 low=-4 mid=100 high=-549755813888 flag=1",
		"colour=-2 upper=2 full=\"full\" comm=\"a \\\"comm\\\"\" text=\"a \\\"comm\\\"\"",
		"row={1,-2,3} x=-2 word=77 across=-1099511627776 third=-9 c=34",
		"b=\"a \\\"comm\\\"\" call=swg_nothing*",
	};
	const char *line;

	TRACE(variant->target,
	      "things->half things->self->self->uwide things->low things->mid things->high things->flag things->colour things->upper things->full things->comm things->text things->row x=things->row[1] things->odd.word things->odd.across things->pairs[1].third c=things->text[2] b=things->buffer:string things->call");
	for (things.level = TASK; things.level < NR_LEVELS; things.level++) {
		NEED(!call_with(things), "this machine cannot enter that level");
		line = traced();
		EXPECT_EQ(0, fnmatch(text("%s %s %s %s", shown[0], shown[1], shown[2], shown[3]),
				     line, FNM_NOESCAPE))
			TH_LOG("%s", line);
	}
}

TEST_F(typed, the_listing_keeps_names_and_loads_again)
{
	const char *line = text("p=%s $arg* things->odd.three if things->low < SWG_RED\n",
				variant->target);
	char *listing;

	line = strdup(line);
	probes_reset();
	ASSERT_EQ(0, probes("%s", line));
	listing = read_file(PROBES);
	EXPECT_NE(NULL, strstr(listing, line));
	EXPECT_EQ(0, probes("%s", listing));
	probes_reset();
	EXPECT_EQ(0, probes("%s", listing));
	EXPECT_STREQ(listing, read_file(PROBES));
}

/* NULL, user space, the hole between the spaces, errors, list poison, and the vsyscall page. */
TEST_F(typed, a_wild_pointer_in_a_filter_is_a_miss)
{
	static const unsigned long wild[] = {
		0, 8, 1UL << 47, 1UL << 62, -(1UL << 47) - 4096, -(1UL << 47), -1UL, -4095UL,
		0xdead000000000100,
#ifdef __x86_64__
		0xffffffffff600000, 0xffffffffff5ffffc - offsetof(struct swg_things, self),
		0xffffffffff5f0000,
#endif
	};

	probes_reset();
	ASSERT_EQ(0,
		  probes("n=%s if things->wild->self->word == 1\ns=%s if things->wild->comm == 'x'",
			 variant->target, variant->target));
	for (int i = 0; i < ARRAY_SIZE(wild); i++)
		must(CALL_WITH(.wild = (void *)wild[i]));
	EXPECT_EQ(ARRAY_SIZE(wild), stats("n").missed);
	EXPECT_EQ(ARRAY_SIZE(wild), stats("s").missed);
}

/* The filter's own fault runs the probed function. Without the guard, that would never end. */
TEST(a_fault_in_a_filter_is_under_the_guard)
{
	NEED_NAMES();
	probes_reset();
	ASSERT_EQ(0, probes("p=function:search_exception_tables if @0xffffffffff5f0000 == 1\n"
			    "q=function:swg_with_things if things->wild->word == 1"));
	must(CALL_WITH(.wild = (void *)0xffffffffff5f0000));
	EXPECT_EQ(1, stats("q").missed);
	EXPECT_LE(1, stats("p").refused);
}

TEST(a_result_has_its_declared_type)
{
	NEED_NAMES();
	EXPECT_SHOWN("kretprobe:swg_with_things",
		     "$retval r=$retval:s64 if r < 0 && retval == -ENOENT", "retval=-2 r=-2",
		     .word = -ENOENT);
	EXPECT_SHOWN("kretprobe:swg_with_others", "$retval c=$retval[1]", "retval=\"text\" c=101",
		     .comm = "text");
	EXPECT_SHOWN("kretprobe:swg_with_none", "$retval", "retval=1");
	EXPECT_SHOWN("kretprobe:swg_gives_pair", "$retval.first $retval.third",
		     "first=23 third=-3");
	EXPECT_SHOWN("kretprobe:swg_gives_large", "first $retval.words[2]",
		     config_has("ARM64") ? "first=24 words=(fault)" : "first=24 words=3");
}

TEST(every_failure_of_a_real_lookup_is_counted)
{
	NEED_NAMES();
	TRACE("kretprobe:filename_lookup", "r=$retval if r < 0 && $comm == 'names'");
	for (int i = 0; i < 3; i++)
		access("/nonesuch", F_OK);
	EXPECT_EQ(3, occurrences(trace_take(), "r=-2 "));
}

TEST(a_struct_that_is_passed_by_value_moves_later_arguments)
{
	static const char * const kinds[] = { "kprobe", "kretprobe", "function" };

	NEED_NAMES();
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		EXPECT_SHOWN(strdup(text("%s:swg_by_value", kinds[i])),
			     "pair.first pair.third after $arg2 large.words[2] small.right small last",
			     "first=11 third=-13 after=-14 arg2=-14 words=17 right=-19 small=0xffed0012 last=20");
	EXPECT_SHOWN("function:swg_spills", "e pair.second last", "e=5 second=12 last=21");
	EXPECT_SHOWN("function:swg_misaligned", "odd.word last", "word=7 last=22", .odd.word = 7);
	EXPECT_SHOWN("function:swg_variadic", "$arg* $arg2", "count=1 arg2=0x19");
}

TEST(what_a_function_does_not_have_is_a_fault_and_the_log_says_why)
{
	NEED_NAMES();
	EXPECT_SHOWN("kprobe:swg_with_none", "x=$arg6 y=$arg2:u8 other",
		     "x=(fault) y=(fault) other=4");
	EXPECT_LOGGED("at $arg6: swg_with_none has 1 argument, so this reads (fault)");
	EXPECT_SHOWN("kretprobe:swg_nothing", "$retval", "retval=(fault)");
	EXPECT_LOGGED("swg_nothing returns void");

	TRACE("syscall:close", "fd $arg3 raw=$arg3:u8");
	syscall(SYS_close, -1, 0, 33);
	EXPECT_NE(NULL, strstr(trace_take(), "fd=4294967295 arg3=(fault) raw=33 "));
	EXPECT_LOGGED("close has 1 argument");
}

TEST(a_tracepoint_has_the_arguments_that_are_on_the_stack)
{
	NEED_NAMES();
	NEED_TRACEPOINTS();
	EXPECT_SHOWN("tracepoint:swg_many", "$arg6 seventh eighth ninth $arg10",
		     "arg6=-6 seventh=-7 eighth=\"eight\" ninth=9 arg10=(fault)", .wide = -6);
	/* Probes that need fewer arguments share the tracepoint. */
	ASSERT_EQ(0, probes("few=tracepoint:swg_many if word == 1\n"
			    "six=tracepoint:swg_many if wide == 1"));
	must(CALL_WITH(.word = 1, .wide = 1));
	EXPECT_EQ(1, stats("few").admitted);
	EXPECT_EQ(1, stats("six").admitted);
	EXPECT_NE(NULL, strstr(traced(), "ninth=9"));
}

TEST(a_system_call_has_its_names_on_any_kernel)
{
	TRACE("sysret:openat", "dfd filename $retval if $retval == -ENOENT && dfd == -100");
	open("/nonesuch", O_RDONLY);
	EXPECT_STREQ("dfd=-100 filename=\"/nonesuch\" retval=-2", traced());

	/* An address of the kernel's, from user space, must not be read. */
	TRACE("syscall:chdir", "$arg*");
	syscall(SYS_chdir, symbol_address("linux_banner"));
	EXPECT_STREQ("filename=(fault)", traced());

	NEED_NAMES();
	TRACE("syscall:nanosleep", "rqtp->tv_nsec if rqtp->tv_sec < 0");
	syscall(SYS_nanosleep, &(struct timespec){ -1, 77 }, NULL);
	EXPECT_STREQ("tv_nsec=77", traced());
}

TEST(a_glob_has_each_name_where_each_function_has_it)
{
	static const char * const globs[] = { "function:swg_with_*",
					     "function:swg_named:swg_with_*" };

	NEED_NAMES();
	for (int i = 0; i < ARRAY_SIZE(globs); i++) {
		char *lines;

		TRACE(globs[i], "word tiny things->half $arg1");
		EXPECT_LOGGED("probe p reads (fault) in swg_with_none");
		must(CALL_WITH(.word = -2, .tiny = -3, .half = -4));
		lines = trace_take();
		EXPECT_EQ(0, fnmatch("word=-2 tiny=-3 half=-4 arg1=0xf*", next_line(&lines), 0));
		EXPECT_STREQ("word=1099511627776 tiny=200 half=-4 arg1=0x10000000000",
			     next_line(&lines));
		EXPECT_STREQ("word=(fault) tiny=(fault) half=(fault) arg1=0x4", next_line(&lines));

		ASSERT_EQ(0, probes("q=%s if tiny < 1 || things->half == 5", globs[i]));
		must(CALL_WITH(.tiny = -3));
		EXPECT_EQ(1, stats("q").admitted);
		EXPECT_EQ(1, stats("q").filtered);
		EXPECT_EQ(1, stats("q").missed);
	}
	EXPECT_REFUSED("function:swg_with_* nonesuch", "has no such argument");
	EXPECT_REFUSED("function:swg_with_* things->hlaf", "nearest: half");
	EXPECT_REFUSED("syscall:open* filename", "at syscall:open_by_handle_at: at filename:");
}

TEST(a_probe_on_every_call_has_each_name_where_each_call_has_it)
{
	const char *lines;

	TRACE("syscall:*", text("$nr filename:string if $nr == %d || $nr == %d || $nr == %d",
				SYS_chdir, SYS_openat, SYS_getppid));
	chdir(text("/nonesuch/first"));
	openat(AT_FDCWD, text("/nonesuch/second"), O_RDONLY);
	getppid();
	lines = trace_take();
	EXPECT_NE(NULL, strstr(lines, text("nr=%d filename=\"/nonesuch/first\"", SYS_chdir)));
	EXPECT_NE(NULL, strstr(lines, text("nr=%d filename=\"/nonesuch/second\"", SYS_openat)));
	EXPECT_NE(NULL, strstr(lines, text("nr=%d filename=(fault)", SYS_getppid)));
}

TEST(a_name_that_cannot_be_trusted_is_refused_and_a_number_is_not)
{
	NEED_NAMES();
	probes_reset();
	must(load("swg_a", ""));
	must(load("swg_b", ""));
	EXPECT_REFUSED("function:swg_a:swg_gone.isra.0 n", "swg_gone.isra.0 is a clone");
	EXPECT_REFUSED("function:swg_namesake first",
		       "several functions of swg_named have the name");
	EXPECT_REFUSED("function:swg_dive unused",
		       "2 functions have this name, and differ in type");
	EXPECT_REFUSED("function:swg_dive depth", "2 functions have this name, and in one,");
	EXPECT_REFUSED("kprobe:swg_with_things+8 word", "known only at a function's entry");
	EXPECT_EQ(0,
		  probes("a=function:swg_a:swg_gone.isra.0 $arg1\nb=function:swg_namesake $arg1\n"
			 "c=function:swg_dive $arg1\nd=function:swg_named:swg_dive depth\n"
			 "alike=function:swg_help n"));
	probes_reset();
	must(unload("swg_a"));
	must(unload("swg_b"));
}

TEST(a_probe_that_waits_for_its_module_gets_the_declared_types)
{
	NEED_NAMES();
	NEED_OWN_EVENTS();
	probes_reset();
	must(unload("swg_named"));
	ASSERT_EQ(0, probes("p=kretprobe:swg_named:swg_with_others word things->text\n"
			    "all=function:swg_named:swg_with_others $arg*\n"
			    "used=function:swg_named:swg_with_others word things->text t=things->text:string if word < 0\n"
			    "wrong=function:swg_named:swg_with_others wrod\n"));
	trace_start("used");
	log_clear();
	must(load("swg_named", ""));

	/* An event that is in use cannot change, and has what it guessed. */
	EXPECT_EQ(0, fnmatch("word=0xfffffffffffffffb text=0x* t=\"at load\"", traced(), 0));
	EXPECT_LOGGED("probe used keeps the types of its trace event");
	EXPECT_LOGGED("probe wrong does not count in module swg_named: at wrod:");
	EXPECT_TRUE(file_has(PROBES, "# wrong is off"));
	EXPECT_TRUE(file_has(event_file("all", "format"), "u8 tiny;"));
	EXPECT_EQ(1, stats("p").admitted);

	trace_start("p");
	must(CALL_WITH(.comm = "later"));
	EXPECT_STREQ("word=1099511627776 text=\"later\"", traced());
}

TEST(a_glob_and_a_symbol_follow_a_module)
{
	NEED_NAMES();
	NEED_OWN_EVENTS();
	probes_reset();
	ASSERT_EQ(0, probes("s=syscall:getppid if @swg_calls != 1"));
	must(unload("swg_named"));
	getppid();
	EXPECT_EQ(1, stats("s").missed);

	/* This matches swg_fire_here() now, and swg_with_others() later. */
	ASSERT_EQ(0, probes("p=function:swg_[fw]i*_[ho]*[es] $arg2:u8 if $arg1 != 0"));
	trace_start("p");
	must(load("swg_named", ""));
	EXPECT_STREQ("arg2=6", traced());
	getppid();
	must(CALL_WITH());
	getppid();
	EXPECT_EQ(1, stats("s").admitted);
	EXPECT_EQ(1, stats("s").filtered);
}

static int write_without_sysfs(void *unused)
{
	int fd = must(open(PROBES, O_WRONLY));
	const char *line = "p=function:swg_with_things things->half\n";

	must(unshare(CLONE_NEWNS));
	must(mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("none", "/sys", "tmpfs", 0, NULL));
	return write(fd, line, strlen(line)) < 0;
}

static long kib_of_vmalloc(void)
{
	return atol(strstr(read_file("/proc/meminfo"), "VmallocUsed:") + strlen("VmallocUsed:"));
}

TEST(names_need_no_sysfs_and_keep_no_memory)
{
	long before;

	NEED_NAMES();
	probes_reset();
	must(probes("first=function:swg_with_things $pid"));
	before = kib_of_vmalloc();
	EXPECT_EQ(0, reap(spawn(write_without_sysfs, NULL)));
	EXPECT_EQ(-EINVAL, probes("q=function:swg_with_things things->nonesuch"));
	EXPECT_GT(before + 500, kib_of_vmalloc());
}

TEST(names_work_if_and_only_if_the_kernel_has_btf)
{
	bool has_btf = config_has("DEBUG_INFO_BTF");

	probes_reset();
	log_clear();
	EXPECT_EQ(has_btf ? 0 : -EINVAL, probes("a=kprobe:vfs_read count"));
	EXPECT_EQ(has_btf ? 0 : -EINVAL, probes("b=kprobe:vfs_read $current->pid"));
	EXPECT_EQ(has_btf ? 0 : -EINVAL, probes("c=kprobe:vfs_read $arg*"));
	EXPECT_EQ(has_btf ? 0 : -EINVAL, probes("d=kprobe:not_loaded:f count"));
	EXPECT_EQ(has_btf ? 0 : 4, occurrences(log_text(), "CONFIG_DEBUG_INFO_BTF"));
	EXPECT_EQ(0, probes("e=kprobe:vfs_read +8($arg1) $arg3 if $arg3 > 4096"));
}

/* Lines that were written for fields of the type x64 load, and count what they counted. */
TEST(a_filter_from_before_declared_types_means_the_same)
{
	NEED_NAMES();
	probes_reset();
	ASSERT_EQ(0, probes("a=kretprobe:swg_with_things r=$retval if r == 0xfffffffe\n"
			    "b=kretprobe:swg_with_things r=$retval if r == 4294967294\n"
			    "c=kretprobe:swg_with_things r=$retval if r != 0x100000000\n"
			    "d=sysret:chdir r=$retval if r > 0xfffffffffffff000\n"
			    "e=syscall:chdir p=$arg1 if p != 0\n"));
	must(CALL_WITH(.word = -2));
	chdir("/nonesuch");
	must(chdir("/tmp"));
	EXPECT_EQ(1, stats("a").admitted);
	EXPECT_EQ(1, stats("b").admitted);
	EXPECT_EQ(1, stats("c").admitted);
	EXPECT_EQ(1, stats("d").admitted);
	EXPECT_EQ(2, stats("e").admitted);
}

SELFTEST_MAIN(things_load)
