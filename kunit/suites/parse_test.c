// SPDX-License-Identifier: GPL-2.0
/* The syntax of probes: by example, by property, and by fuzzing. */

#include <linux/module.h>
#include <linux/slab.h>

#include "control/transaction.h"
#include "control/probes_file.h"
#include "control/parse.h"
#include "support.h"

static unsigned int fuzz_inputs = 50000;
module_param(fuzz_inputs, uint, 0400);
MODULE_PARM_DESC(fuzz_inputs, "How many lines to generate for the parser");

#define NEED_ALL_KINDS(test)								\
do {											\
	if (!IS_ENABLED(CONFIG_KRETPROBES) || !IS_ENABLED(CONFIG_FTRACE_SYSCALLS) ||	\
	    !IS_ENABLED(CONFIG_DYNAMIC_FTRACE) || !IS_ENABLED(CONFIG_MODULES))		\
		kunit_skip(test, "the kernel lacks a kind of probe");			\
} while (0)

#define PICK(state, array)	((array)[support_random(state, ARRAY_SIZE(array))])

static const struct {
	const char *line, *listed;
} good_lines[] = {
	{ "kprobe:vfs_read", "kprobe_vfs_read=kprobe:vfs_read" },
	{ "kprobe:vfs_read+0x10", "kprobe_vfs_read_0x10=kprobe:vfs_read+0x10" },
	{ "kprobe:f.isra.0", "kprobe_f_isra_0=kprobe:f.isra.0" },
	{ "syscall:*", "syscall_all=syscall:*" },
	{ "sysret:sys_openat", "sysret_sys_openat=sysret:sys_openat" },
	{ "syscall:3", "syscall_3=syscall:3" },
	{ "function:Vfs_*", "function_vfs_all=function:Vfs_*" },
	{ "tracepoint:sched:sched_switch",
	  "tracepoint_sched_sched_switch=tracepoint:sched:sched_switch" },
	{ "kprobe:snd-pcm:f+4", "kprobe_snd_pcm_f_4=kprobe:snd-pcm:f+4" },
	{ "function:ext4:*", "function_ext4_all=function:ext4:*" },
	{ "a=kretprobe:0x1000", "a=kretprobe:0x1000" },
	{ "kretprobe:_text+16", "kretprobe__text_16=kretprobe:_text+16" },
	{ "tracepoint:syscalls:sys_enter_openat", "syscall_openat=syscall:openat" },
	{ "a=tracepoint:sys_exit_read", "a=sysret:read" },
	{ "tracepoint:syscalls:sys_enter",
	  "tracepoint_syscalls_sys_enter=tracepoint:syscalls:sys_enter" },
	{ "tracepoint:a_system_with_a_name_that_is_far_too_long_to_go_with_it:x",
	  "tracepoint_x=tracepoint:a_system_with_a_name_that_is_far_too_long_to_go_with_it:x" },
	{ "\xef\xbb\xbf  My_Name = KProbe :\tvfs_read + 4  # why",
	  "my_name=kprobe:vfs_read+4" },
}, bad_lines[] = {
	{ "kprobe" }, { "kprobe:" }, { ":vfs_read" }, { "uprobe:x" }, { "=kprobe:f" },
	{ "1x=kprobe:f" }, { "a-b=kprobe:f" }, { "a b=kprobe:f" }, { "a=b=kprobe:f" },
	{ "live=kprobe:f" }, { "Period=kprobe:f" }, { "kprobe:f g" }, { "kprobe:f,kprobe:g" },
	{ "kprobe:f+" }, { "kprobe:f+-1" }, { "kprobe:f+1x" }, { "kprobe:f+99999999999" },
	{ "kprobe:0x" }, { "a=kprobe:0x10+4" }, { "kretprobe:f+4" }, { "syscall:-1" },
	{ "syscall:2147483647" }, { "a=syscall:open*" }, { "syscall:syscalls" }, { "function:!f" },
	{ "function:12" }, { "function:*:mod:ext4" }, { "tracepoint:a:b:c" }, { "tracepoint::b" },
	{ "a=tracepoint:sched:*" }, { "tracepoint:sch*:x" }, { "tracepoint:sys_enter_" },
	{ "kprobe::f" }, { "kprobe:m:" }, { "kprobe:a.b:f" }, { "kprobe:a:b:c" },
	{ "kprobe:m:0x10" }, { "function:m:" },
	{ "kprobe:caf\xc3\xa9" }, { "-" }, { "--x" }, { "-*x" },
};

static void list_command(char *buf, size_t size, const struct swguard_command *command)
{
	scnprintf(buf, size, "%s=%s:%s", command->name, command->kind->name, command->target.text);
}

static int parse(struct kunit *test, const char *line)
{
	const char *cause = NULL;
	int err = swguard_parse_line(test->priv, line, strlen(line), &cause);

	KUNIT_EXPECT_EQ_MSG(test, !!err, !!cause, "%s", line);
	return err;
}

static void good_lines_are_understood(struct kunit *test)
{
	struct swguard_command *command = test->priv;
	char listed[SWGUARD_LINE_MAX + 1];
	size_t i;

	NEED_ALL_KINDS(test);
	for (i = 0; i < ARRAY_SIZE(good_lines); i++) {
		KUNIT_ASSERT_EQ_MSG(test, parse(test, good_lines[i].line), 0, "%s",
				    good_lines[i].line);
		list_command(listed, sizeof(listed), command);
		KUNIT_EXPECT_STREQ(test, (char *)listed, good_lines[i].listed);
	}
	KUNIT_ASSERT_EQ(test, parse(test, "kprobe:f+010"), 0);
	KUNIT_EXPECT_EQ(test, command->target.number, 10);
	KUNIT_ASSERT_EQ(test, parse(test, "kprobe:f+0X1f"), 0);
	KUNIT_EXPECT_EQ(test, command->target.number, 31);
	KUNIT_ASSERT_EQ(test, parse(test, " - Some "), 0);
	KUNIT_EXPECT_STREQ(test, (char *)command->name, "some");
}

static void bad_lines_are_refused_with_a_cause(struct kunit *test)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bad_lines); i++)
		KUNIT_EXPECT_LT_MSG(test, parse(test, bad_lines[i].line), 0, "%s",
				    bad_lines[i].line);
}

static const char *const fragments[] = {
	"kprobe:",    "kretprobe:",
	"syscall:",   "SYSRET:",
	"function:",  "tracepoint:",
	"a=",	      "Name=",
	"f",	      "vfs_read",
	"sys_",	      "openat",
	"*",	      "+",
	"0x",	      "7",
	"4294967296", ":",
	"=",	      "-",
	" ",	      "\t",
	"#",	      ",",
	".",	      "!",
	"[a-z]",      "\xef\xbb\xbf",
	"sys_enter_", "_text",
	"period",     "abcdefghijklmnopqrstuvwxyz_0123456789",
};

/* Mostly a kind and a few fragments; sometimes many, and sometimes with a random byte. */
static size_t generate_line(u32 *state, char *line, size_t size)
{
	int pieces = support_random(state, support_random(state, 32) ? 5 : 60);
	size_t len = scnprintf(line, size, "%s", fragments[support_random(state, 8)]);

	while (pieces--)
		len += scnprintf(line + len, size - len, "%s", PICK(state, fragments));
	if (!support_random(state, 4))
		line[support_random(state, len)] = support_random(state, 256);
	return len;
}

/* Each input ends where its allocation does, so that KASAN sees any read past it. */
static void generated_lines_parse_back_or_are_refused(struct kunit *test)
{
	struct swguard_command *command = test->priv;
	char *buffer = kunit_kzalloc(test, 512, GFP_KERNEL), line[300], listed[2][400];
	unsigned int accepted = 0, i;
	u32 state = support_seed(test);

	NEED_ALL_KINDS(test);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, buffer);
	for (i = 0; i < fuzz_inputs; i++) {
		size_t len = generate_line(&state, line, sizeof(line));
		const char *input = memcpy(buffer + 512 - len, line, len), *cause = NULL;

		cond_resched();
		if (swguard_parse_line(command, input, len, &cause)) {
			if (!cause)
				break;
			continue;
		}
		if (command->verb != SWGUARD_ADD)
			continue;
		accepted++;
		list_command(listed[0], sizeof(listed[0]), command);
		if (swguard_parse_line(command, listed[0], strlen(listed[0]), &cause))
			break;
		list_command(listed[1], sizeof(listed[1]), command);
		if (strcmp(listed[0], listed[1]))
			break;
	}
	KUNIT_ASSERT_EQ_MSG(test, i, fuzz_inputs, "at \"%s\"", line);
	KUNIT_EXPECT_GT(test, accepted, fuzz_inputs / 50);
	kunit_info(test, "%u inputs, %u of them probes\n", i, accepted);
}

static int apply(const char *text)
{
	struct swguard_config_error error;

	return swguard_transaction_apply(text, strlen(text), SWGUARD_LINE_ENDS, &error);
}

/* The suite touches only probes with these names, as the machine's user may have others. */
#define OURS	"kunit_parse_"

static const char * const our_names[] = { OURS "a", OURS "b", OURS "C", OURS "d" };

static void remove_ours(void)
{
	char line[32];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(our_names); i++) {
		scnprintf(line, sizeof(line), "-%s", our_names[i]);
		apply(line);
	}
}

/* Few names and targets, so that lines collide. Some fail to parse, and some to attach. */
static void generate_write(u32 *state, char *text, size_t size)
{
	static const char * const probes[] = {
		"syscall:umask", "syscall:sys_umask", " SYSRET : umask ", "sysret:getsid # x",
		"kprobe:do_mkdirat_not_there", "kprobe:kernel_restart", "syscall:swapoff",
		"tracepoint:syscalls:sys_enter_getsid", "syscall:nonesuch", "kprobe:not_loaded:f",
	};
	static const char * const others[] = { "", "# note" };
	static const char * const ends[] = { "\n", "\r\n" };
	int lines = 1 + support_random(state, 4);
	size_t len = 0;

	while (lines--) {
		const char *name = PICK(state, our_names);
		u32 choice = support_random(state, 8);

		if (choice > 2)
			len += scnprintf(text + len, size - len, "%s=%s", name,
					 PICK(state, probes));
		else if (choice)
			len += scnprintf(text + len, size - len, "-%s", name);
		else
			len += scnprintf(text + len, size - len, "%s", PICK(state, others));
		len += scnprintf(text + len, size - len, "%s", PICK(state, ends));
	}
}

static char *list_ours(struct kunit *test)
{
	char *all = support_read(test, swguard_probes_file_show), *ours = all, *end = all, *line;

	while ((line = strsep(&all, "\n"))) {
		size_t len = strlen(line);

		if (!strstr(line, OURS))
			continue;
		memmove(end, line, len);
		end += len;
		*end++ = '\n';
	}
	*end = '\0';
	return ours;
}

static void a_listing_loads_again_and_a_refused_write_changes_nothing(struct kunit *test)
{
	unsigned int taken = 0, refused = 0;
	u32 state = support_seed(test);
	char text[256], *before, *after;

	NEED_ALL_KINDS(test);
	while (taken < 25 || refused < 25) {
		before = list_ours(test);
		generate_write(&state, text, sizeof(text));
		if (apply(text)) {
			refused++;
		} else {
			taken++;
			before = list_ours(test);
			KUNIT_ASSERT_EQ(test, apply(before), 0);
			remove_ours();
			KUNIT_ASSERT_STREQ(test, list_ours(test), "");
			KUNIT_ASSERT_EQ(test, apply(before), 0);
		}
		after = list_ours(test);
		KUNIT_ASSERT_STREQ_MSG(test, before, after, "after \"%s\"", text);
	}
}

static int parse_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct swguard_command), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void parse_exit(struct kunit *test)
{
	remove_ours();
}

static struct kunit_case cases[] = {
	KUNIT_CASE(good_lines_are_understood),
	KUNIT_CASE(bad_lines_are_refused_with_a_cause),
	KUNIT_CASE(generated_lines_parse_back_or_are_refused),
	KUNIT_CASE(a_listing_loads_again_and_a_refused_write_changes_nothing),
	{}
};

struct kunit_suite swguard_parse_suite = {
	.name = "swguard_parse",
	.init = parse_init,
	.exit = parse_exit,
	.test_cases = cases,
};
