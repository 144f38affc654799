// SPDX-License-Identifier: GPL-2.0
/* What the fields of each kind of probe fetch, and how the file "trace" shows that. */

#include <fnmatch.h>
#include <sys/prctl.h>

#include "fixtures.h"

FIXTURE_EACH_LISTED()

#define KPROBE		(&sources[SWGUARD_KIND_KPROBE])
#define KRETPROBE	(&sources[SWGUARD_KIND_KRETPROBE])
#define SYSCALL		(&sources[SWGUARD_KIND_SYSCALL])

static char *repeated(char c, int count)
{
	return memset(calloc(1, count + 1), c, count);
}

TEST_F(each, fetches_arguments_memory_and_strings_at_every_level)
{
	static const char shown[] =
		"b=2 d=0x4 n=11 m=-22 deep=0x33 s=\"first\" t=\"second\" u=\"user space\" c=110";
	struct swg_facts facts = {
		.numbers = { 11, -22, 0x33 }, .user = (uintptr_t)"in user space",
		.texts = { "first", "second" },
	};

	TRACE(fact_targets[SOURCE->kind],
	      "b=$arg2:u8 d=$arg4:x64 n=+0($arg1):u64 m=+8($arg1):s32 deep=+0x10(+32(+32(+32($arg1)))) s=+56($arg1):string t=+356(+32($arg1)):string u=+3(+40($arg1)):ustring c=+u1(+40($arg1)):u8");
	for_each_level(level) {
		facts.level = level;
		NEED(!show(SOURCE, facts), "this machine cannot enter that level");
		EXPECT_NE(NULL, strstr(read_file(TRACING "/trace"),
				       text(" level=%s addr=", level_names[level])));
		/* On PREEMPT_RT a softirq may run in a thread, which has no user memory. */
		if (level != SOFTIRQ || !config_has("PREEMPT_RT"))
			EXPECT_STREQ(shown, traced());
		free(trace_take());
	}
}

TEST_F(each, fetches_the_task)
{
	TRACE(fact_targets[SOURCE->kind], "who=$comm pid=$pid");
	must(prctl(PR_SET_NAME, "fifteen letters"));
	must(SHOW(SOURCE));
	EXPECT_STREQ(text("who=\"fifteen letters\" pid=%d", getpid()), traced());
}

TEST_F(each, shows_a_fault_and_keeps_the_other_fields)
{
	TRACE(fact_targets[SOURCE->kind],
	      "a=+0($arg2) b=+0($arg1):u8 c=+0(+0($arg1)):string d=+0(+8($arg1)):s32 e=+0($arg3):ustring f=+u0(+16($arg1)) g=+0(+24($arg1)):string");
	/* An address in neither space, one of the kernel's as a user's, and the last of all. */
	must(SHOW(SOURCE, .numbers = { 7, 1ULL << 62, symbol_address("jiffies"), -1ULL }));
	EXPECT_STREQ("a=(fault) b=7 c=(fault) d=(fault) e=(fault) f=(fault) g=(fault)", traced());
	EXPECT_EQ(1, stats("p").admitted);
	EXPECT_EQ(0, stats("p").missed);
}

TEST(each_type_has_its_size_and_sign)
{
	TRACE(fact_targets[SWGUARD_KIND_SYSCALL],
	      "a=$arg1:u8 b=$arg1:u16 c=$arg1:u32 d=$arg1:u64 e=$arg1:s8 f=$arg1:s16 g=$arg1:s32 h=$arg1:s64 i=$arg1:x8 j=$arg1:x16 k=$arg1:x32 l=$arg1:x64 m=$arg2:symbol n=-2($arg3):s16 o=-u0x4($arg3):x8");
	syscall(SYS_getppid, 0x80000001fffe80ffUL, symbol_address("vfs_read") + 1,
		(uint8_t []){ 0xab, 0, 0xfe, 0xff, 0 } + 4);
	EXPECT_EQ(0, fnmatch(text("%s %s %s %s", "a=255 b=33023 c=4294869247 d=9223372045444612351",
				  "e=-1 f=-32513 g=-98049 h=-9223372028264939265",
				  "i=0xff j=0x80ff k=0xfffe80ff l=0x80000001fffe80ff",
				  "m=vfs_read+0x1/0x* n=-2 o=0xab"),
			     traced(), 0));
}

TEST(a_function_has_arguments_beyond_the_sixth)
{
	static const int kinds[] = {
		SWGUARD_KIND_KPROBE, SWGUARD_KIND_KRETPROBE, SWGUARD_KIND_FUNCTION
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++) {
		TRACE(fact_targets[kinds[i]], "f=$arg6:u8 g=$arg7:u8 h=$arg8:u8");
		must(SHOW(KPROBE));
		EXPECT_STREQ("f=6 g=7 h=8", traced()) TH_LOG("%s", fact_targets[kinds[i]]);
	}
}

TEST(a_tracepoint_of_a_module_reads_no_argument_that_it_lacks)
{
	NEED_TRACEPOINTS();
	if (config_has("DEBUG_INFO_BTF_MODULES")) {
		TRACE(fact_targets[SWGUARD_KIND_TRACEPOINT], "a=$arg5 b=$arg8");
		must(SHOW(&sources[SWGUARD_KIND_TRACEPOINT]));
		EXPECT_STREQ("a=(fault) b=(fault)", traced());
		return;
	}
	probes_reset();
	EXPECT_EQ(-EINVAL, probes("p=tracepoint:swg_show a=$arg8"));
	EXPECT_EQ(config_has("BPF_EVENTS") ? -EINVAL : 0, probes("p=tracepoint:swg_show a=$arg5"));
}

TEST(registers_are_named_as_in_kprobe_events)
{
#ifdef __x86_64__
	static const char * const arguments = "b=%si:u8 c=%dx:u8 f=%r9:u8", *result = "r=%ax:s32";
#else
	static const char * const arguments = "b=%x1:u8 c=%x2:u8 f=%x5:u8", *result = "r=%x0:s32";
#endif

	TRACE(fact_targets[SWGUARD_KIND_KPROBE], arguments);
	must(SHOW(KPROBE));
	EXPECT_STREQ("b=2 c=3 f=6", traced());
	TRACE(fact_targets[SWGUARD_KIND_KRETPROBE], result);
	must(SHOW(KRETPROBE, .result = -7));
	EXPECT_STREQ("r=-7", traced());
}

TEST(a_kretprobe_has_the_result_as_an_int_and_the_duration)
{
	u64 start, took, ns = 0;
	int found;

	TRACE(fact_targets[SWGUARD_KIND_KRETPROBE], "err=$retval:s32 ns=$duration");
	start = now_ns();
	must(SHOW(KRETPROBE, .result = -ENOENT, .spin_ms = 20));
	took = now_ns() - start;
	found = sscanf(traced(), "err=-2 ns=%llu", &ns);
	EXPECT_EQ(1, found);
	EXPECT_LE(20000000, ns);
	EXPECT_GE(took, ns);
}

static int run_true(void *unused)
{
	execl("/nonesuch", "nonesuch", NULL);
	return execl("/bin/true", "true", NULL);
}

TEST(a_sysret_shows_no_false_arguments_after_an_exec)
{
	char *lines;

	TRACE("sysret:execve", "path=+0($arg1):ustring raw=$arg1:x64 err=$retval:s32");
	ASSERT_EQ(0, reap(spawn(run_true, NULL)));
	lines = trace_take();
	EXPECT_EQ(0, fnmatch("path=\"/nonesuch\" raw=0x* err=-2 *", lines, 0)) TH_LOG("%s", lines);
#ifdef __x86_64__	/* On arm64 an exec that succeeds returns as no call at all. */
	EXPECT_NE(NULL, strstr(lines, "\npath=(fault) raw=(fault) err=0 "));
#endif
}

TEST(a_string_is_whole_at_any_alignment_up_to_the_end_of_its_page)
{
	size_t size = getpagesize();
	char *page = mmap(NULL, 3 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0) + size;
	char *lines;

	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring");
	must(munmap(page + size, size));
	memset(page, 'x', size - 1);
	must(pin(0));
	for (int len = 0; len < 140; len++)
		syscall(SYS_getppid, page + size - 1 - len);
	for (int before = 1; before < 12; before++)
		syscall(SYS_getppid, strcpy(page - before, "across the end of a page"));
	lines = trace_take();
	for (int len = 0; len < 140; len++)
		EXPECT_STREQ(text("s=\"%s\"", repeated('x', len)), next_line(&lines));
	for (int before = 1; before < 12; before++)
		EXPECT_STREQ("s=\"across the end of a page\"", next_line(&lines));
	page[size - 1] = 'x';
	syscall(SYS_getppid, page + size - 5);
	EXPECT_STREQ("s=(fault)", traced());
}

TEST(a_string_of_more_than_255_bytes_is_cut_and_marked)
{
	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:string");
	for (int len = 254; len <= 257; len++) {
		syscall(SYS_getppid, repeated('x', len));
		EXPECT_STREQ(text("s=\"%.255s%s\"", repeated('x', len), len > 255 ? "\\..." : ""),
			     traced());
	}
}

TEST(sixteen_long_strings_all_show_and_are_marked_where_they_are_cut)
{
	char fields[512] = "";
	const char *line;

	for (int i = 0; i < 16; i++)
		strcat(fields, text(" s%d=$arg1:string", i));
	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], fields);
	syscall(SYS_getppid, repeated('x', 255));
	line = traced();
	EXPECT_EQ(8, occurrences(line, text("=\"%s\"", repeated('x', 255))));
	EXPECT_EQ(8, occurrences(line, "=\"\\...\""));

	/* Escaped, these would take more than a page. */
	syscall(SYS_getppid, repeated('\1', 100));
	line = traced();
	EXPECT_EQ(16, occurrences(line, "=\""));
	EXPECT_EQ(16, occurrences(line, "\\x01\"") + occurrences(line, "\\...\""));
	EXPECT_LT(0, occurrences(line, "\\...\""));
}

TEST(a_string_cannot_forge_a_line_a_field_or_a_terminal_command)
{
	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring c=$comm");
	must(prctl(PR_SET_NAME, "a\"b"));
	syscall(SYS_getppid, "a\nb\r\033[2J\" err=0 \\...");
	EXPECT_STREQ("s=\"a\\nb\\x0d\\x1b[2J\\\" err=0 \\\\...\" c=\"a\\\"b\"", traced());
	syscall(SYS_getppid, "\x9b \xc2\x9b caf\xc3\xa9 \xe2\x82\xac");
	EXPECT_STREQ("s=\"\\x9b \\xc2\\x9b caf\xc3\xa9 \xe2\x82\xac\" c=\"a\\\"b\"", traced());
}

TEST(whatever_is_not_utf_8_is_escaped)
{
	static const struct { const char *bytes, *shown; } cases[] = {
		{ "\xc3\xa9\x9b", "\xc3\xa9\\x9b" },
		{ "\xc3\x9b \xc2\xa0 \xf0\x9f\x98\x80 \xf4\x8f\xbf\xbf" },
		{ "\xe2\x82", "\\xe2\\x82" },
		{ "\xe2\x82x\xac", "\\xe2\\x82x\\xac" },
		{ "\xc0\x9b \xe0\x80\x9b", "\\xc0\\x9b \\xe0\\x80\\x9b" },	/* too long */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },				/* a surrogate */
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },			/* too high */
	};

	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring");
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		syscall(SYS_getppid, cases[i].bytes);
		EXPECT_STREQ(text("s=\"%s\"", cases[i].shown ?: cases[i].bytes), traced());
	}
}

TEST(a_string_is_cut_between_characters)
{
	static const char * const characters[] = { "\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80" };

	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring");
	for (int i = 0; i < 4 * ARRAY_SIZE(characters); i++) {
		int start = i % 4, size = strlen(characters[i / 4]);
		char string[1024] = "";

		memset(string, 'x', start);
		for (int n = 0; n < 200; n++)
			strcat(string, characters[i / 4]);
		syscall(SYS_getppid, string);
		EXPECT_STREQ(text("s=\"%.*s\\...\"", start + (255 - start) / size * size, string),
			     traced());
	}
}

/* arm64 ignores the top byte of an address. x86 does so only for a task that has asked. */
TEST(a_tagged_pointer_is_read_wherever_its_task_can_read_it)
{
	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring t=$arg1:string c=+1($arg1):u8");
	syscall(SYS_getppid, (uintptr_t)"tag" | 0x2aULL << 56);
	EXPECT_STREQ(config_has("ARM64") ? "s=\"tag\" t=\"tag\" c=97" :
					   "s=(fault) t=(fault) c=(fault)", traced());
}

/* Ten letters, of which the one at @at has been replaced. */
static const char *among_letters(const char *replacement, int at)
{
	return text("%.*s%s%.*s", at, "xxxxxxxxx", replacement, 9 - at, "xxxxxxxxx");
}

/* Strings are scanned a word at a time, and the last few bytes one by one. */
TEST(each_byte_is_escaped_or_kept_wherever_it_is_in_a_string)
{
	char *lines;

	TRACE(fact_targets[SWGUARD_KIND_SYSCALL], "s=$arg1:ustring");
	must(pin(0));
	for (int c = 1; c < 256; c++)
		for (int at = 0; at < 10; at++)
			syscall(SYS_getppid, among_letters(text("%c", c), at));
	lines = trace_take();
	for (int c = 1; c < 256; c++) {
		char shown[5] = { c };

		if (c == '\n' || c == '"' || c == '\\')
			sprintf(shown, "\\%c", c == '\n' ? 'n' : c);
		else if (c < 0x20 || c >= 0x7f)
			sprintf(shown, "\\x%02x", c);
		for (int at = 0; at < 10; at++)
			EXPECT_STREQ(text("s=\"%s\"", among_letters(shown, at)), next_line(&lines));
	}
}

TEST(a_field_may_be_named_addr_or_level)
{
	TRACE(fact_targets[SWGUARD_KIND_KPROBE], "addr=$arg2:u8 level=$arg3:u8");
	must(write_file(event_file("p", "filter"), "addr == 2 && level == 3 && __level == 0"));
	must(SHOW(KPROBE));
	EXPECT_EQ(0, fnmatch("addr=2 level=3 __level=task __addr=swg_show_facts+*", trace_take(),
			     0));
}

TEST(each_match_of_a_glob_gets_the_fields)
{
	probes_reset();
	ASSERT_EQ(0, probes("tracepoint:syscalls:sys_exit_getp?id r=$retval:s32 if r > 0"));
	EXPECT_TRUE(file_has(PROBES, "sysret_getppid=sysret:getppid r=$retval:s32 if r > 0\n"));
	getppid();
	getpgid(-1);
	EXPECT_EQ(1, stats("sysret_getppid").admitted);
	EXPECT_EQ(1, stats("sysret_getpgid").filtered);
}

/* The fields come packed in swguard_hit only where they can have no event of their own. */
TEST(swguard_hit_has_the_fields_if_and_only_if_the_kernel_adds_no_event)
{
	const char *line = "syscall:getppid b=$arg2:u16 s=+56($arg1):string f=+0($arg2):u8";

	probes_reset();
	modules_unload();
	modules_load();
	log_clear();
	ASSERT_EQ(0, probes("p=%s if b == 2\nq=%s if b != 2\n", line, line));
	EXPECT_EQ(!has_own_events(), occurrences(log_text(), "fields come packed"));
	EXPECT_EQ(has_own_events(), own_event_exists("p"));
	trace_start("swguard");
	must(SHOW(SYSCALL, .texts = { "A\n" }));
	EXPECT_EQ(0, fnmatch(text("p level=task * args={*,0x2,0x3,0x4,0x5,0x6} data=%s\n",
				  has_own_events() ? "" : "0200415c6e00000400"),
			     trace_take(), 0));
}

SELFTEST_MAIN(modules_load)
