// SPDX-License-Identifier: GPL-2.0
/* Filters: their accounts, and their verdicts beside the kernel's on generated expressions. */

#include <limits.h>
#include <sys/prctl.h>

#include "fixtures.h"

FIXTURE_EACH_LISTED()

#define KPROBE		(&sources[SWGUARD_KIND_KPROBE])
#define SYSCALL		(&sources[SWGUARD_KIND_SYSCALL])
#define PICK(array)	((array)[random() % ARRAY_SIZE(array)])

TEST_F(each, counts_a_rejected_hit_as_filtered_and_gives_it_no_output)
{
	struct ring ring;
	struct stats row;
	int fd;

	probes_reset();
	ASSERT_EQ(0, probes("p=%s n=+0($arg1):s32 if n < 0", fact_targets[SOURCE->kind]));
	fd = event_on_self(counting("p", 0));
	ring = ring_on_self(sampling("p", 1, SAMPLE_BASICS), 4);
	trace_start("swguard");
	for_each_level(level)
		for (int n = -2; n < 3; n++)
			NEED(!SHOW(SOURCE, .numbers = { n }, .level = level),
			     "this machine cannot enter that level");
	row = stats("p");
	for_each_level(level)
		EXPECT_EQ(2, row.level[level]);
	EXPECT_EQ(3 * SOURCE->levels, row.filtered);
	EXPECT_EQ(0, row.refused + row.missed + row.unsampled);
	EXPECT_EQ(row.admitted, event_count(fd));
	EXPECT_EQ(row.admitted, event_count(ring.fd));
	EXPECT_EQ(row.admitted, ring_drain(&ring));
	EXPECT_EQ(row.admitted, occurrences(trace_take(), "\n"));
}

TEST_F(each, misses_a_hit_only_if_the_filter_needed_the_field_that_faults)
{
	probes_reset();
	ASSERT_EQ(0, probes("p=%s n=+0($arg1) bad=+0($arg2) if n == 1 || n == 2 && bad == 0",
			    fact_targets[SOURCE->kind]));
	for (int n = 1; n <= 3; n++)
		for (int i = 0; i < n; i++)
			must(SHOW(SOURCE, .numbers = { n }));
	EXPECT_EQ(1, stats("p").admitted);
	EXPECT_LE(2, stats("p").missed);
	if (!faults_count_as_misses(SOURCE))
		EXPECT_EQ(2, stats("p").missed);
	EXPECT_EQ(3, stats("p").filtered);
}

TEST_F(each, leaves_a_probe_without_fields_on_its_target_alone)
{
	const char *target = fact_targets[SOURCE->kind];

	probes_reset();
	ASSERT_EQ(0, probes("a=%s\np=%s n=$arg2:u8 if n != 2\nb=%s\nq=%s n=$arg2:u8 if n == 2\n",
			    target, target, target, target));
	must(SHOW(SOURCE));
	ASSERT_EQ(0, probes("-p\n-a\n"));
	must(SHOW(SOURCE));
	EXPECT_EQ(2, stats("q").admitted);
	ASSERT_EQ(0, probes("-q"));
	must(SHOW(SOURCE));
	EXPECT_EQ(3, stats("b").admitted);
}

/* A probe on the function that reads memory is refused once for each read, and so counts them. */
TEST(a_hit_that_only_counts_fetches_what_its_filter_needs_under_the_guard)
{
	const char *reader = "copy_from_user_nofault";
	u64 before, admitted;

	if (kernel_lacks("USER_NOFAULT"))
		reader = "*probe_kernel_read*";
	probes_reset();
	ASSERT_EQ(0, probes("reads=function:%s\np=syscall:getppid %s", reader,
			    "a=+0($arg1) b=+8($arg1) c=+16($arg1) if a == 1 && a != 2 && b == 0"));
	admitted = stats("reads").admitted;	/* older kernels patch code through that function */
	must(SHOW(SYSCALL, .numbers = { 0 }));
	EXPECT_EQ(1, stats("reads").refused);
	must(SHOW(SYSCALL, .numbers = { 1 }));
	EXPECT_EQ(1 + 2, stats("reads").refused);
	EXPECT_EQ(admitted, stats("reads").admitted);

	NEED_OWN_EVENTS();
	trace_start("p");
	before = stats("reads").refused;
	must(SHOW(SYSCALL, .numbers = { 1 }));
	EXPECT_EQ(before + 3, stats("reads").refused);
}

TEST(a_filter_sees_a_string_as_it_is_in_memory_however_much_was_kept)
{
	static const char * const line = "syscall:getppid s=$arg1:ustring if";
	char long_one[257] = "", many[1024] = "many=syscall:getppid";

	memset(long_one, 'x', 255);
	for (int i = 0; i < 9; i++)
		strcat(many, text(" s%d=$arg1:ustring", i));
	for (int i = 0; i < 9; i++)
		strcat(many, text(" %s s%d ~ 'x*'", i ? "&&" : "if", i));
	probes_reset();
	ASSERT_EQ(0, probes("odd=%s s == 'a\"\\b  #\xc3\xa9'\nwhole=%s s == '%s'\n%s\n", line, line,
			    long_one, many));
	syscall(SYS_getppid, "a\"\\b  #\xc3\xa9");
	syscall(SYS_getppid, "x");
	syscall(SYS_getppid, long_one);
	syscall(SYS_getppid, strcat(long_one, "x"));
	EXPECT_EQ(1, stats("odd").admitted);
	EXPECT_EQ(1, stats("whole").admitted);
	EXPECT_EQ(3, stats("many").admitted);
	EXPECT_EQ(0, stats("many").missed);
}

/* Each path ends where its mapping does, so a read past its NUL would fault. */
TEST(a_filter_sees_a_whole_path_and_misses_a_longer_string)
{
	static const char * const line = "syscall:getppid p=$arg1:ustring if";
	static const int lengths[] = { 254, 255, 256, 300, 2048, PATH_MAX - 1, PATH_MAX };
	size_t size = 2 * PATH_MAX + getpagesize();
	char *end = mmap(NULL, 2 * size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	size -= size % getpagesize();
	end = (char *)memset(end, 'x', size) + size;
	must(munmap(end, size));
	strcpy(end - sizeof(".conf"), ".conf");
	probes_reset();
	ASSERT_EQ(0, probes("ends=%s p ~ 'y*' || p ~ '*.conf'", line));
	ASSERT_EQ(0, probes("not=%s !(p ~ '*.conf')\nis=%s p == '%s'\n", line, line, end - 301));
	for (int i = 0; i < ARRAY_SIZE(lengths); i++)
		syscall(SYS_getppid, end - 1 - lengths[i]);
	EXPECT_EQ(6, stats("ends").admitted);
	EXPECT_EQ(1, stats("ends").missed);
	EXPECT_EQ(6, stats("not").filtered);
	EXPECT_EQ(1, stats("is").admitted);

	end[-1] = 'x';
	syscall(SYS_getppid, end - 300);
	EXPECT_EQ(2, stats("ends").missed);
}

TEST(a_long_name_matches_the_task_that_was_given_it)
{
	static const struct {
		const char *test;
		int matches;
	} cases[] = {
		{ "== 'a-long-program-name'", 1 }, { "!= 'a-long-program-name'", 0 },
		{ "== 'a-long-program-'", 1 }, { "== 'a-long-program'", 0 },
		{ "== 'a-long-programs-name'", 0 }, { "~ 'a-long-program-name'", 1 },
		{ "~ '*[a-c]?long\\-program-na*'", 1 }, { "~ '!a-long-program-n*'", 0 },
		{ "~ 'b-long-program-name*'", 0 },
	};

	probes_reset();
	must(prctl(PR_SET_NAME, "a-long-program-name"));
	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, probes("c%d=syscall:getppid c=$comm if c %s", i, cases[i].test));
		getppid();
		EXPECT_EQ(cases[i].matches, stats(text("c%d", i)).admitted)
			TH_LOG("%s", cases[i].test);
	}
}

TEST(a_glob_matches_nothing_past_the_end_of_the_string)
{
	static const struct {
		const char *glob, *text;
		int matches;
	} cases[] = {
		{ "a[!a]*", "ab", 1 }, { "a[!a]*", "a", 0 }, { "*[!a]", "a", 0 }, { "a?*", "a", 0 },
		{ "[]a-c]", "]", 1 }, { "[]a-c]", "b", 1 }, { "[]a-c]", "-", 0 },
		{ "[a-]", "-", 1 }, { "[ab", "[ab", 1 }, { "[ab", "a", 0 },
		{ "\\*", "*", 1 }, { "\\*", "a", 0 },
		{ "*ab*c", "aabbc", 1 }, { "*ab*c", "aabcb", 0 }, { "**", "", 1 },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, probes("g%d=syscall:getppid s=$arg1:ustring if s ~ '%s'", i,
				    cases[i].glob));
		syscall(SYS_getppid, cases[i].text);
		EXPECT_EQ(cases[i].matches, stats(text("g%d", i)).admitted)
			TH_LOG("%s against %s", cases[i].text, cases[i].glob);
	}
}

/* Generated expressions */

#define NR_FILTERS	120
#define NR_INPUTS	60

#define FIELDS_AT(p)								\
	"u1=+0(" p "):u8 s1=+0(" p "):s8 u2=+8(" p "):u16 s2=+8(" p "):s16 "	\
	"u4=+16(" p "):x32 s4=+16(" p "):s32 u8=+24(" p "):u64 s8=+24(" p "):s64 " \
	"t0=+56(" p "):string t1=+356(" p "):string"
#define FIELDS	FIELDS_AT("$arg1")

/* kprobe_events takes the same text, but in older kernels it has no $argN. */
#define PEERS_FIELDS	(config_has("X86_64") ? FIELDS_AT("%di") : FIELDS_AT("%x0"))

/* The same numbers as arguments, which a filter that has no string reads without a call. */
#define DIRECT	"u1=$arg2:u8 s1=$arg2:s8 u2=$arg3:u16 s2=$arg3:s16 u4=$arg4:x32 s4=$arg4:s32 "	\
		"u8=$arg5:u64 s8=$arg6:s64 t0=+56($arg1):string t1=+356($arg1):string"

/* Few numbers, so that they meet: those around zero, and around the sign bit of a size. */
static u64 any_number(int size)
{
	u64 number = (random() % 2 ? 1ULL << (8 * size - 1) : 0) + random() % 5 - 2;

	return size == 8 ? number : number & ((1ULL << 8 * size) - 1);
}

/* The kernel's glob_match() lets [!a] match the end of a string, and so is no judge of that. */
static bool kernel_overruns;

/* Older kernels' filters take no minus sign. */
static bool kernel_takes_minus;

static void write_text(FILE *out, bool glob)
{
	static const char * const pieces[] = { "a", "b", "a", "/", "*", "*", "?", "[ab]", "[!a]" };
	int choices = glob ? ARRAY_SIZE(pieces) - kernel_overruns : 4;

	if (glob && !(random() % 8))
		fputc('!', out);
	for (int n = random() % 4; n; n--)
		fputs(pieces[random() % choices], out);
}

static void write_comparison(FILE *out)
{
	static const char * const ops[] = { "==", "!=", "<", "<=", ">", ">=", "&" };
	const char *gap = random() % 2 ? " " : "";
	int size = 1 << random() % 4, spare = 64 - 8 * size;
	char quote = random() % 2 ? '"' : '\'';
	bool glob = random() % 2;

	if (!(random() % 4)) {
		fprintf(out, "t%ld%s%s%s%c", random() % 2, gap, glob ? "~" : ops[random() % 2], gap,
			quote);
		write_text(out, glob);
		fputc(quote, out);
	} else if (random() % 2) {
		long long number = (long long)(any_number(size) << spare) >> spare;

		fprintf(out, "s%d%s%s%s%lld", size, gap, PICK(ops), gap,
			number < 0 && !kernel_takes_minus ? ~number : number);
	} else {
		const char *op = PICK(ops);
		/* swguard refuses to ask whether an unsigned field is below 0. */
		u64 number = any_number(size) ?: !strcmp(op, "<") || !strcmp(op, ">=");

		fprintf(out, "u%d%s%s%s", size, gap, op, gap);
		fprintf(out, random() % 2 ? "%llu" : random() % 2 ? "%#llx" : "%#llo", number);
	}
}

static void write_filter(FILE *out, int comparisons)
{
	int left = comparisons > 1 ? 1 + random() % (comparisons - 1) : 0;
	bool negated = !(random() % 4), bracketed = random() % (left ? 2 : 8) == 0;

	fprintf(out, "%s%s", negated ? "!" : "", bracketed ? "(" : "");
	if (left) {
		write_filter(out, left);
		fputs(random() % 2 ? " && " : "||", out);
		write_filter(out, comparisons - left);
	} else {
		write_comparison(out);
	}
	fputs(bracketed ? ")" : "", out);
}

static struct swg_facts any_facts(void)
{
	struct swg_facts facts = { };

	for (int i = 0; i < 4; i++)
		facts.numbers[i] = any_number(1 << i);
	for (int i = 0; i < 2; i++) {
		FILE *out = fmemopen(facts.texts[i], sizeof(facts.texts[i]), "w");

		write_text(out, false);
		fclose(out);
	}
	return facts;
}

static int open_filtered(struct perf_event_attr attr, const char *filter)
{
	int fd = event_on_self(attr);

	must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	return fd;
}

/* Each filter runs as ours, as the kernel's on its own event, and as the kernel's on our event. */
TEST(generated_filters_agree_with_the_kernels_on_every_input)
{
	int seed = atoi(getenv("SEED") ?: "1"), fds[NR_FILTERS][3], undecided = 0, overrun, minus;
	char *filters[NR_FILTERS], *lines;
	size_t size;
	FILE *all = open_memstream(&lines, &size);

	must(write_file(TRACING "/kprobe_events", "p:peer swg_show_facts %s", PEERS_FIELDS));
	overrun = open_filtered(kernel_tracepoint("kprobes/peer"), "t0 ~ 'a[!a]*'");
	must(SHOW(KPROBE, .texts = { "a" }));
	kernel_overruns = event_count(overrun);
	close(overrun);
	minus = event_on_self(kernel_tracepoint("kprobes/peer"));
	kernel_takes_minus = !ioctl(minus, PERF_EVENT_IOC_SET_FILTER, "s1 == -1");
	close(minus);

	srandom(seed);
	for (int i = 0; i < NR_FILTERS; i++) {
		size_t len;
		FILE *out = open_memstream(&filters[i], &len);

		write_filter(out, 1 + random() % (i % 4 ? 4 : 16));
		fclose(out);
		fprintf(all, "f%d=syscall:getppid %s if %s\n", i, i % 3 ? DIRECT : FIELDS,
			filters[i]);
	}
	fclose(all);
	probes_reset();
	log_clear();
	ASSERT_EQ(0, probes("%sall=syscall:getppid " FIELDS, lines)) TH_LOG("%s", log_text());
	for (int i = 0; i < NR_FILTERS; i++) {
		fds[i][0] = event_on_self(counting(text("f%d", i), 0));
		fds[i][1] = open_filtered(kernel_tracepoint("kprobes/peer"), filters[i]);
		fds[i][2] = has_own_events() ? open_filtered(own_event("all", 0), filters[i]) : -1;
	}

	for (int input = 0; input < NR_INPUTS; input++) {
		struct swg_facts facts = any_facts();

		/* The bits above a field's size must make no difference. */
		syscall(SYS_getppid, &facts, facts.numbers[0] | random() << 8,
			facts.numbers[1] | random() << 16, facts.numbers[2] | random() << 32,
			facts.numbers[3], facts.numbers[3]);
		must(show(KPROBE, facts));
		for (int i = 0; i < NR_FILTERS; i++) {
			u64 kernels = event_count(fds[i][1]);

			ASSERT_EQ(kernels, event_count(fds[i][0]))
				TH_LOG("SEED=%d, input %d: %s", seed, input, filters[i]);
			ASSERT_EQ(kernels, fds[i][2] < 0 ? kernels : event_count(fds[i][2]))
				TH_LOG("SEED=%d, input %d: %s", seed, input, filters[i]);
		}
	}
	for (int i = 0; i < NR_FILTERS; i++) {
		undecided += event_count(fds[i][0]) % NR_INPUTS == 0;
		close(fds[i][1]);
	}
	/* A filter that gave every input the same verdict would prove little. */
	EXPECT_GT(NR_FILTERS / 3, undecided);
	must(write_file(TRACING "/kprobe_events", "%s", ""));
}

SELFTEST_MAIN(modules_load)
