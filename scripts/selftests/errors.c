// SPDX-License-Identifier: GPL-2.0
/* The file error_log. */

#include "fixtures.h"

#define COMMAND	"\n  Command: "

FIXTURE(error_log) { };
FIXTURE_TEARDOWN(error_log) { }
FIXTURE_SETUP(error_log)
{
	probes_reset();
	must(write_file(ERROR_LOG, "\n"));
}

/* Each line comes with the caret that belongs under it. */
TEST_F(error_log, has_the_cause_the_line_and_a_caret_under_the_wrong_word)
{
	static const struct { const char *line, *caret, *cause, *undescribed; } cases[] = {
		{ "x=uprobe:main",
		  "  ^", "the kinds are" },
		{ "  1x = syscall : read",
		  "  ^", "not a C identifier" },
		{ "x = syscall : nonesuch  # why",
		  "              ^", "no such system call" },
		{ "x=kprobe:nonesuch",
		  "         ^", "no such symbol" },
		{ "kept=syscall:read",
		  "^", "has this name" },
		{ "x=syscall:read n = $arg1   n=$arg1",
		  "                           ^", "another field" },
		{ "x=syscall:read n=$arg1 if n > 1 &&  n ~ 1",
		  "                                        ^", "~ is for strings" },
		{ "x=syscall:read n=$arg1 if n >",
		  "                             ^", "at the end" },
		{ "x=syscall:read c=$comm if c == 'a  \xc3\xa9' || d > 1",
		  "                                         ^", "no such argument", "use $argN" },
		{ "x=syscall:read c=$comm if c == 'a",
		  "                               ^", "a quote is not closed" },
		{ "x=kretprobe:vfs_read maxactive=3 n=$arg99",
		  "                                 ^", "$arg1 to" },
		{ "x=kprobe:vfs_read+8 a=$pid b=$arg2",
		  "                             ^", "only at a function's entry" },
		{ "syscall:getp*id  a=$arg1 b=$retval",
		  "                         ^", "only a kretprobe" },
		{ "syscall:nonesuch*",
		  "        ^", "matches nothing" },
		{ "p:x vfs_read $arg1 $heap",
		  "                   ^", "no such word" },
		{ "x=syscall:read n=$arg1 if coutn > 1",
		  "                          ^", "count", "use $argN" },
		{ "x=syscall:read n=$arg1 within nonesuch if n > 1",
		  "                              ^", "within nonesuch: no such symbol" },
		{ "x=syscall:read  within  f+4",
		  "                        ^", "not a function's name" },
		{ "x=syscall:read within",
		  "               ^", "expected within [MODULE:]GLOB" },
		{ "x=syscall:read within f within g",
		  "                        ^", "only one" },
		{ "x=syscall:read if $pid > 1 within f",
		  "                           ^", "comes before" },
		{ "x=kprobe:vfs_read $depth",
		  "                  ^", "only a reentry probe" },
		{ "- nobody",
		  "  ^", "no probe has" },
	};

	ASSERT_EQ(0, probes("kept=syscall:umask"));
	EXPECT_STREQ("", read_file(ERROR_LOG));
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *cause = cases[i].cause, *log;

		if (cases[i].undescribed && kernel_lacks("GET_EVENT_FILE"))
			cause = cases[i].undescribed;
		must(write_file(ERROR_LOG, "\n"));
		EXPECT_GT(0, probes("right=syscall:umask\n%s\n", cases[i].line));
		log = read_file(ERROR_LOG);
		EXPECT_NE(NULL, strstr(log, "] swguard: error: "));
		EXPECT_NE(NULL, strstr(log, cause)) TH_LOG("%s", log);
		EXPECT_STREQ(text(COMMAND "%s\n           %s\n", cases[i].line, cases[i].caret),
			     strchr(log, '\n') ?: "");
	}
}

TEST_F(error_log, keeps_the_last_eight)
{
	const char *log;

	for (int i = 0; i < 11; i++)
		EXPECT_EQ(-ENOENT, probes("-p%d", i));
	log = read_file(ERROR_LOG);
	EXPECT_EQ(8, occurrences(log, COMMAND));
	EXPECT_EQ(strstr(log, COMMAND), strstr(log, COMMAND "-p3\n"));
	EXPECT_NE(NULL, strstr(strstr(log, COMMAND "-p9\n"), COMMAND "-p10\n"));
}

TEST_F(error_log, shows_a_line_as_text)
{
	static const char * const line = "x=syscall:read\tc=$comm if c == '\xc3\x9b\x9b' \033[2J";
	static const char * const shown =
		COMMAND "x=syscall:read c=$comm if c == '\xc3\x9b\\x9b' \\x1b[2J\n"
		"                                                  ^\n";

	log_clear();
	EXPECT_EQ(-EINVAL, probes("\xef\xbb\xbf%s", line));
	EXPECT_TRUE(file_has(ERROR_LOG, shown)) TH_LOG("%s", read_file(ERROR_LOG));
	EXPECT_LOGGED("'\xc3\x9b\\x9b' \\x1b[2J\": ");
}

SELFTEST_MAIN(modules_load)
