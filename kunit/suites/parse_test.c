// SPDX-License-Identifier: GPL-2.0
/* The syntax of probes: by example, by property, and by fuzzing. */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "control/caret.h"
#include "control/transaction.h"
#include "control/probes_file.h"
#include "control/parse.h"
#include "core/registry.h"
#include "sample_btf.h"
#include "types/catalog.h"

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
	{ "a = syscall:read  n = +0 ( $arg2 ) : u8\ts=$comm IF(n>1)  &&  s == 'x  #y' # it's why",
	  "a=syscall:read n=+0($arg2):u8 s=$comm if(n>1) && s == 'x  #y'" },
	{ "sysret:* Iffy=$retval", "sysret_all=sysret:* Iffy=$retval" },
	{ "p = kprobe:f maxactive=$arg1", "p=kprobe:f maxactive=$arg1" },
	{ "p:probe/Vfs_read _text+123 n=$arg3:u64 +8($arg1)",
	  "vfs_read=kprobe:_text+123 n=$arg3:u64 arg2=+8($arg1)" },
	{ "p vfs_read", "kprobe_vfs_read=kprobe:vfs_read" },
	{ "p:group/ ext4:f+4", "kprobe_ext4_f_4=kprobe:ext4:f+4" },
	{ "p:x f%return $retval if arg1 != 0", "x=kretprobe:f arg1=$retval if arg1 != 0" },
	{ "r10:kprobes/x f+0 r=$retval", "x=kretprobe:f maxactive=10 r=$retval" },
	{ "r0:x f", "x=kretprobe:f" },
	{ "reentry:my-drv:* $depth", "reentry_my_drv_all=reentry:my-drv:* $depth" },
	{ "kretprobe:ext4_*", "kretprobe_ext4_all=kretprobe:ext4_*" },
	{ "a=kprobe:f $pid WITHIN m : [gh]* if(pid>1)",
	  "a=kprobe:f $pid within m:[gh]* if(pid>1)" },
	{ "a=kprobe:f within [gh]*", "a=kprobe:f within [gh]*" },
	{ "a=kprobe:f within = $pid s=\\\" within \"",
	  "a=kprobe:f within=$pid s=\\\" within \"" },
	{ "p:x f $pid within g*", "x=kprobe:f arg1=$pid within g*" },
	{ "a=kprobe:f +8 ( $arg1 ) node -> pair . y count : u8 c=name [ 1 ] \\\"a  = b\"",
	  "a=kprobe:f +8($arg1) node->pair.y count:u8 c=name[1] \\\"a  = b\"" },
	{ "a=kprobe:f +4 -8(%sp)", "a=kprobe:f+4 -8(%sp)" },
	{ "a=kprobe:f IF node->a > 1", "a=kprobe:f if node->a > 1" },
	{ "p:x f count name:%pd node->a @f+8 $stack2",
	  "x=kprobe:f count name:%pd arg3=node->a arg4=@f+8 arg5=$stack2" },
}, bad_lines[] = {
	{ "kprobe" }, { "kprobe:" }, { ":vfs_read" }, { "uprobe:x" }, { "=kprobe:f" },
	{ "1x=kprobe:f" }, { "a-b=kprobe:f" }, { "a b=kprobe:f" }, { "a=b=kprobe:f" },
	{ "live=kprobe:f" }, { "Period=kprobe:f" }, { "kprobe:f g;" }, { "kprobe:f,kprobe:g" },
	{ "kprobe:f+" }, { "kprobe:f+-1" }, { "kprobe:f+1x" }, { "kprobe:f+99999999999" },
	{ "kprobe:0x" }, { "a=kprobe:0x10+4" }, { "kretprobe:f+4" }, { "syscall:-1" },
	{ "syscall:2147483647" }, { "a=syscall:open*" }, { "syscall:syscalls" }, { "function:!f" },
	{ "function:12" }, { "function:*:mod:ext4" }, { "tracepoint:a:b:c" }, { "tracepoint::b" },
	{ "a=tracepoint:sched:*" }, { "tracepoint:sch*:x" }, { "tracepoint:sys_enter_" },
	{ "kprobe::f" }, { "kprobe:m:" }, { "kprobe:a.b:f" }, { "kprobe:a:b:c" },
	{ "kprobe:m:0x10" }, { "function:m:" },
	{ "kprobe:caf\xc3\xa9" }, { "-" }, { "--x" }, { "-kprobe:*" },
};

/* Each cause has to name the word that is wrong, or the form that we lack. */
static const struct {
	const char *line, *cause;
} bad_fields[] = {
	{ "syscall:read $arg1$arg2", "at $arg1$arg2: expected [FIELD=]" },
	{ "syscall:read 1n=$arg1", "at 1n=$arg1: a field's name" },
	{ "syscall:read n=$arg1 n=$arg2", "at n=$arg2: another field" },
	{ "syscall:read common_pid=$pid", "at common_pid=$pid: the trace event needs" },
	{ "syscall:read abcdefghijklmnopqrstuvwxyz_012345=$pid", "at most 32 characters" },
	{ "syscall:read n=", "a shell replaces" },
	{ "syscall:read n=:u64", "a shell replaces" },
	{ "syscall:read n=$arg0", "numbered from $arg1" },
	{ "syscall:read n=$arg1, m=$arg2", "not by commas" },
	{ "syscall:read n=$arg7", "$arg1 to $arg6" },
	{ "syscall:read n=$retval", "only a kretprobe or a sysret" },
	{ "syscall:read n=$duration", "only a kretprobe or a sysret" },
	{ "function:f n=%sp", "only a kprobe, a kretprobe" },
	{ "kretprobe:f $outer", "only a reentry probe" },
	{ "reentry:f $retval", "only a kretprobe or a sysret" },
	{ "reentry:f+4", "not a function's name" },
	{ "kretprobe:f*+4", "not a function's name" },
	{ "kprobe:f within if $pid > 0", "expected within" },
	{ "kprobe:f n=%nonesuch", "the registers are" },
	{ "kprobe:f n=+0($arg1", "expected +OFF(FETCH)" },
	{ "kprobe:f n=+x($arg1)", "the offset" },
	{ "kprobe:f n=+4294967296($arg1)", "the offset" },
	{ "kprobe:f n=+0($comm)", "$comm is a string" },
	{ "kprobe:f n=$comm:u8", "$comm is a string" },
	{ "kprobe:f n=$pid:string", "not an address" },
	{ "kprobe:f n=$arg1:int", "the type \"int\"" },
	{ "kprobe:f n=$arg1:", "the type \"\"" },
	{ "kprobe:f maxactive=3", "only a kretprobe" },
	{ "kprobe:f $nr", "only a syscall or a sysret" },
	{ "syscall:read $func", "use $nr" },
	{ "tracepoint:t $stack", "has $stack" },
	{ "kprobe:f $tgd", "nearest: tgid" },
	{ "p:x f $stack99999", "a word in the stack" },
	{ "p:x f @nonesuch", "no such symbol" },
	{ "p:x f @f+x", "@SYM+OFF" },
	{ "p:x f \\x", "after the \\" },
	{ "p:x f a=$arg*", "stands alone" },
	{ "p:x f $arg* $arg*", "only once" },
	{ "p:x f +0($arg1):u8[65]", "1 to 64" },
	{ "p:x f +0($arg1):u8[0]", "1 to 64" },
	{ "p:x f +0($arg1):b31@2/32", "bWIDTH@OFFSET/SIZE" },
	{ "p:x f +0($arg1):be8", "the type \"be8\"" },
	{ "p:x f $arg1:symstr[2]", "no array of" },
	{ "p:x f $arg1:bytes(-1)", "expected a length" },
	{ "p:x f $arg1:bytes($arg2", "expected bytes(FETCH)" },
	{ "kprobe:f b=$arg1:bytes(4) if b == 'a'", "an array or a buffer" },
	{ "kprobe:f if $caller.function == g", "no such function" },
	{ "kprobe:f if $caller > f", "== or !=" },
	{ "p:x /bin/sh:0x10", "a uprobe" },
	{ "f:x vfs_read", "fprobe" },
	{ "p:x", "expected p:NAME SYMBOL" },
	{ "r4097:x f", "at most 4096" },
	{ "-:group/", "a whole group" },
	{ "-a b", "at b: " },
	{ "kprobe:f if n > 1", "at n: sample has no such argument, " },
	{ "kprobe:f n=$pid if", "at the end: expected the name of a field" },
	{ "kprobe:f n=$pid if n", "at the end: expected ==" },
	{ "kprobe:f n=$pid if n = 1", "at =: expected ==" },
	{ "kprobe:f n=$pid if n && n", "a field alone" },
	{ "kprobe:f n=$pid if n > 4k", "at 4k: expected a number" },
	{ "kprobe:f n=$pid if n > 18446744073709551616", "at most 64 bits" },
	{ "kprobe:f n=$pid if n == 'a'", "at 'a': the field is a number" },
	{ "kprobe:f n=$pid if n ~ 1", "~ is for strings" },
	{ "kprobe:f n=$pid if n > -1", "at -1: the field is unsigned" },
	{ "sysret:read e=$retval:x64 if e < 0", "at 0: the field is unsigned" },
	{ "sysret:read e=$retval:u32 if e >= 0x0", "at 0x0: the field is unsigned" },
	{ "kprobe:f n=$pid:u8 if n > 256", "at 256: the field's type cannot" },
	{ "kprobe:f n=$pid:s8 if n < 128", "at 128: the field's type cannot" },
	{ "kprobe:f n=$pid:s8 if n > -129", "at -129: the field's type cannot" },
	{ "kprobe:f s=$comm if s == sh", "at sh: sample has no such argument" },
	{ "kprobe:f s=$comm if s < 'a'", "==, != or ~" },
	{ "kprobe:f s=$comm if s == 'a", "a quote is not closed" },
	{ "kprobe:f n=$pid if (n > 1", "at the end: expected &&, || or )" },
	{ "kprobe:f n=$pid if n > 1)", "at ): no parenthesis is open" },
	{ "kprobe:f n=$pid if n > 1 and n < 5", "at and: expected && or ||" },
};

/* Room for a listed line that is too long, so that a test can see that. */
#define LISTED_SIZE	(SWGUARD_LINE_MAX + 2)

static char *list_command(char *buf, const struct swguard_command *command)
{
	swguard_parse_list(buf, LISTED_SIZE, command->name, command->kind, &command->target);
	return buf;
}

static void *must_allocate(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, memory);
	return memory;
}

/* A line, and its fields for a callee that is the sample function. */
struct parsed {
	struct swguard_command command;
	struct swguard_fields *fields;
};

static struct {
	struct sample_file file;
	struct swguard_btf btf;
	struct swguard_signature signature;
} sample;

static int parse_fields(struct parsed *parsed, const char **cause)
{
	struct swguard_command *command = &parsed->command;
	/* As for a write, the syntax is checked first. */
	struct swguard_fields *fields =
		sample_compile(command->kind, &command->target, NULL, &command->wrong, cause);

	if (!IS_ERR(fields)) {
		kvfree(fields);
		fields = sample_compile(command->kind, &command->target, &sample.signature,
					&command->wrong, cause);
	}
	parsed->fields = IS_ERR(fields) ? NULL : fields;
	return PTR_ERR_OR_ZERO(fields);
}

/*
 * The parser formats a cause in buffers that it shares with every write to the file "probes". So it
 * needs the mutex, and the cause has to be copied before that is dropped.
 */
static int parse_line(struct parsed *parsed, const char *line, size_t len, const char **cause)
{
	static char copy[SWGUARD_CAUSE_MAX];
	const char *shared = NULL;
	int err;

	kvfree(parsed->fields);
	parsed->fields = NULL;
	mutex_lock(&swguard_registry_mutex);
	err = swguard_parse_line(&parsed->command, line, len, &shared);
	if (!err && parsed->command.verb == SWGUARD_ADD && *parsed->command.target.tail)
		err = parse_fields(parsed, &shared);
	if (shared) {
		strscpy(copy, shared, sizeof(copy));
		*cause = copy;
	}
	swguard_catalog_release();
	mutex_unlock(&swguard_registry_mutex);
	return err;
}

static int parse(struct kunit *test, const char *line)
{
	const char *cause = NULL;
	int err = parse_line(test->priv, line, strlen(line), &cause);

	KUNIT_EXPECT_EQ_MSG(test, !!err, !!cause, "%s", line);
	return err;
}

static void good_lines_are_understood(struct kunit *test)
{
	struct swguard_command *command = &((struct parsed *)test->priv)->command;
	char *listed = must_allocate(test, LISTED_SIZE);
	size_t i;

	NEED_ALL_KINDS(test);
	for (i = 0; i < ARRAY_SIZE(good_lines); i++) {
		KUNIT_ASSERT_EQ_MSG(test, parse(test, good_lines[i].line), 0, "%s",
				    good_lines[i].line);
		KUNIT_EXPECT_STREQ(test, list_command(listed, command), good_lines[i].listed);
	}
	KUNIT_ASSERT_EQ(test, parse(test, "kprobe:f+010"), 0);
	KUNIT_EXPECT_EQ(test, command->target.number, 10);
	KUNIT_ASSERT_EQ(test, parse(test, "kprobe:f+0X1f"), 0);
	KUNIT_EXPECT_EQ(test, command->target.number, 31);
	KUNIT_ASSERT_EQ(test, parse(test, " - Some "), 0);
	KUNIT_EXPECT_STREQ(test, (char *)command->name, "some");
	KUNIT_ASSERT_EQ(test, parse(test, "-:kprobes/Other"), 0);
	KUNIT_EXPECT_STREQ(test, (char *)command->name, "other");
	KUNIT_EXPECT_TRUE(test, command->verb == SWGUARD_REMOVE);
}

static void bad_lines_are_refused_with_a_cause(struct kunit *test)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bad_lines); i++)
		KUNIT_EXPECT_LT_MSG(test, parse(test, bad_lines[i].line), 0, "%s",
				    bad_lines[i].line);
}

static void bad_fields_are_refused_by_name(struct kunit *test)
{
	const char *line, *cause;
	size_t i;

	NEED_ALL_KINDS(test);
	for (i = 0; i < ARRAY_SIZE(bad_fields); i++) {
		line = bad_fields[i].line;
		cause = "";
		KUNIT_EXPECT_EQ_MSG(test, parse_line(test->priv, line, strlen(line), &cause),
				    -EINVAL, "%s", line);
		KUNIT_EXPECT_TRUE_MSG(test, strstr(cause, bad_fields[i].cause), "%s: %s", line,
				      cause);
	}
}

/* Parse a line that has @count copies of a piece in its middle. Each copy may use its number. */
static int parse_repeated(struct kunit *test, const char *start, const char *piece, int count,
			  const char *end)
{
	size_t size = 2 * SWGUARD_LINE_MAX, len;
	char *line = must_allocate(test, size);

	len = scnprintf(line, size, "%s", start);
	while (count--)
		len += scnprintf(line + len, size - len, piece, count);
	scnprintf(line + len, size - len, "%s", end);
	return parse(test, line);
}

static void each_limit_is_exact(struct kunit *test)
{
	static const struct {
		const char *start, *piece, *end;
		int most, err;
	} limits[] = {
		{ "syscall:read", " f%d=$pid", "", 64, -E2BIG },
		{ "kprobe:f node", "->next", "", 16, -E2BIG },
		{ "kprobe:f ", "+0(", "$arg1))))))))))))))))", 16, -E2BIG },
		{ "kprobe:f", " f%d=$arg1:u64[8]", "", 8, -E2BIG },
		{ "syscall:read n=$pid if n > 0", " || n == %d", "", 15, -E2BIG },
		{ "a=syscall:read s=$comm if s == '", "x", "'", 4096 - 33, -E2BIG },
		{ "-*", "x", "", 62, -ENAMETOOLONG },
		{ "a=syscall:read n=$pid if ", "!", "n>0", 4096 - 28, -E2BIG },
		/* The listing adds "syscall_read=", and has to load again. */
		{ "syscall:read n=$pid if ", "!", "n>0", 4096 - 26 - 13, -E2BIG },
		{ "p:a f $pid if ", "!", "arg1>0", 4096 - 30, -E2BIG },
		{ "syscall:read n=$pid if ", "(", "n>0))))))))))))))))))))))))))))))))", 32,
		  -EINVAL },
	};
	size_t i;

	NEED_ALL_KINDS(test);
	for (i = 0; i < 2 * ARRAY_SIZE(limits); i++)
		KUNIT_EXPECT_EQ_MSG(test,
				    parse_repeated(test, limits[i / 2].start, limits[i / 2].piece,
						   limits[i / 2].most + i % 2, limits[i / 2].end),
				    i % 2 ? limits[i / 2].err : 0, "case %zu", i);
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

static const char * const field_fragments[] = {
	" if ", " a=", "=", "$arg", "$comm", "%sp", "+0(", "-u8(", "(", ")", ":", ":string", ":s8",
	"!", "&&", "||", "==", "~", "<", "&", "'", "\"", " ", "-", "0x", "1", "a", "#", "/",
	"maxactive=", "->next", ".y", "[1]", "[", "node", "count", "@f", "\\", "$stack", "$arg*",
	":bytes(", ":b2@1/8", ".function", "-ENOENT", "$level", "task", " within ", " within g* ",
};

/* A line with fields that is valid, or would be for another kind. */
static size_t generate_fields(u32 *state, char *line, size_t size)
{
	static const char * const heads[] = {
		"kretprobe:f", "x=kprobe:f", "sysret:read", "tracepoint:t", "function:f*",
		"p:g/x f", "r7 f", "reentry:f* $depth $outer", "kretprobe:f* within m:g",
	};
	static const char * const values[] = {
		"$arg1", "$arg2:s8", "$pid", "$retval:u16", "+8($arg1):x32",
		"-u1(+0($arg3)):symbol", "node->next->low", "pair.y", "node->counts[2]",
	};
	static const char * const terms[] = {
		"a > 1", "!(a&0x7f)", "s == 'x y'", "s~\"!*#\"", "(a != 0 || !s != '')",
		"count <= node->high", "nmi != $level", "node->name == s", "BLUE < node->colour",
	};
	size_t len = scnprintf(line, size, "%s a=%s s=$comm", PICK(state, heads),
			       PICK(state, values));
	int most = support_random(state, 16) ? 3 : 18, n, i;

	for (n = support_random(state, most); n; n--)
		len += scnprintf(line + len, size - len, " f%d=%s", n, PICK(state, values));
	for (n = support_random(state, most), i = 0; i < n; i++)
		len += scnprintf(line + len, size - len, "%s%s",
				 !i ? " if " : support_random(state, 2) ? "&&" : " || ",
				 PICK(state, terms));
	return len;
}

/* Put a fragment in place of a few bytes, anywhere in the line. */
static size_t mutate(u32 *state, char *line, size_t len, size_t size)
{
	const char *fragment = PICK(state, field_fragments);
	size_t at = support_random(state, len + 1), added = strlen(fragment);
	size_t dropped = min_t(size_t, support_random(state, 4), len - at);

	if (len + added >= size)
		return len;
	memmove(line + at + added, line + at + dropped, len - at - dropped + 1);
	memcpy(line + at, fragment, added);
	return len + added - dropped;
}

/*
 * Either a kind and a few fragments, or fields with a few mutations. Sometimes there are many of
 * those, and sometimes there is a random byte.
 */
static size_t generate_line(u32 *state, char *line, size_t size)
{
	int pieces = support_random(state, support_random(state, 32) ? 5 : 200);
	size_t len;

	if (support_random(state, 2)) {
		len = generate_fields(state, line, size);
		for (pieces /= 2; pieces; pieces--)
			len = mutate(state, line, len, size);
	} else {
		len = scnprintf(line, size, "%s", fragments[support_random(state, 8)]);
		while (pieces--)
			len += scnprintf(line + len, size - len, "%s", PICK(state, fragments));
	}
	if (!support_random(state, 4))
		line[support_random(state, len)] = support_random(state, 256);
	return len;
}

/* Each input ends where its allocation does, so that KASAN sees any read past it. */
static void generated_lines_parse_back_or_are_refused(struct kunit *test)
{
	struct parsed *parsed = test->priv, *again = parsed + 1;
	struct swguard_command *command = &parsed->command;
	const size_t size = 2 * SWGUARD_LINE_MAX;
	char *buffer = must_allocate(test, size), *line = must_allocate(test, size);
	char *listed = must_allocate(test, LISTED_SIZE);
	char *relisted = must_allocate(test, LISTED_SIZE);
	unsigned int accepted = 0, filters = 0, i;
	u32 state = support_seed(test);

	NEED_ALL_KINDS(test);
	for (i = 0; i < fuzz_inputs; i++) {
		size_t len = generate_line(&state, line, size);
		const char *input = memcpy(buffer + size - len, line, len), *cause = NULL;

		cond_resched();
		if (parse_line(parsed, input, len, &cause)) {
			if (!cause || swguard_caret_in_line(command, input, len) > len)
				break;
			continue;
		}
		if (command->verb != SWGUARD_ADD)
			continue;
		accepted++;
		filters += parsed->fields && parsed->fields->nr_comparisons;
		list_command(listed, command);
		if (parse_line(again, listed, strlen(listed), &cause) ||
		    strcmp(listed, list_command(relisted, &again->command)))
			break;
		if (parsed->fields && (!swguard_fields_equal(parsed->fields, again->fields) ||
				       !sample_fields_are_safe(parsed->fields)))
			break;
	}
	KUNIT_ASSERT_EQ_MSG(test, i, fuzz_inputs, "at \"%s\"", line);
	KUNIT_EXPECT_GT(test, accepted - filters, fuzz_inputs / 50);
	KUNIT_EXPECT_GT(test, filters, fuzz_inputs / 50);
	kunit_info(test, "%u inputs, %u of them probes, %u with a filter\n", i, accepted, filters);
}

static int apply(const char *text)
{
	return swguard_transaction_apply(text, strlen(text), SWGUARD_LINE_ENDS);
}

/* The suite touches only probes with these names, as the machine's user may have others. */
#define OURS	"kunit_parse_"

static const char * const our_names[] = { OURS "a", OURS "b", OURS "C", OURS "d" };

static void remove_ours(void)
{
	/* A glob that matches nothing would leave an error in the user's log. */
	apply(OURS "any=kprobe:not_loaded:f\n-" OURS "*");
}

/* Few names and targets, so that lines collide. Some fail to parse, and some to attach. */
static void generate_write(u32 *state, char *text, size_t size)
{
	static const char * const probes[] = {
		"syscall:umask", "syscall:sys_umask", " SYSRET : umask ", "sysret:getsid # x",
		"kprobe:do_mkdirat_not_there", "kprobe:kernel_restart", "syscall:swapoff",
		"tracepoint:syscalls:sys_enter_getsid", "syscall:nonesuch", "kprobe:not_loaded:f",
		"syscall:umask m=$arg1", "syscall:umask m=$arg1:u8 if m > 1",
		"syscall:umask m=$retval",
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
	char text[320], *before, *after;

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
	test->priv = kunit_kzalloc(test, 2 * sizeof(struct parsed), GFP_KERNEL);
	sample_file_init(&sample.file);
	if (swguard_btf_init(&sample.btf, sample.file.words, sample.file.size, NULL) || !test->priv)
		return -ENOMEM;
	sample.signature.btf = &sample.btf;
	swguard_signature_set_proto(&sample.signature, SAMPLE_PROTO);
	return 0;
}

static void parse_exit(struct kunit *test)
{
	struct parsed *parsed = test->priv;

	remove_ours();
	swguard_btf_uninit(&sample.btf);
	if (parsed) {
		kvfree(parsed[0].fields);
		kvfree(parsed[1].fields);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(good_lines_are_understood),
	KUNIT_CASE(bad_lines_are_refused_with_a_cause),
	KUNIT_CASE(bad_fields_are_refused_by_name),
	KUNIT_CASE(each_limit_is_exact),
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
