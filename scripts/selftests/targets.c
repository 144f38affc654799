// SPDX-License-Identifier: GPL-2.0
/* A probe counts what its target names: every copy of it, and nothing else. */

#include <ctype.h>

#include "twins.h"

#define KPROBES		"/sys/kernel/debug/kprobes/list"

FIXTURE_NAMED()

TEST_F(named, counts_every_copy_of_a_shared_name)
{
	must(load("swg_a", ""));
	must(load("swg_b", ""));
	ASSERT_EQ(0, probes("both=%s:swg_help\nb=%s:swg-b:swg_help\n", KIND, KIND));
	call_twin("swg_a", 3);
	call_twin("swg_b", 40);
	EXPECT_EQ(43, stats("both").admitted);
	EXPECT_EQ(40, stats("b").admitted);
	EXPECT_EQ(-EEXIST, probes("b=%s:swg_a:swg_help", KIND));

	must(unload("swg_b"));
	call_twin("swg_a", 500);
	EXPECT_EQ(543, stats("both").admitted);
	EXPECT_FALSE(file_has(PROBES, "# both"));
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char **)a, *(char **)b);
}

/* A dozen of the names that several of the kernel's own functions share. */
TEST_F(named, hooks_as_many_functions_as_the_kernel_has_of_a_name)
{
	char *traceable = read_file(TRACING "/available_filter_functions"), *name;
	const char *hooked = strcmp(KIND, "function") ? KPROBES : TRACING "/enabled_functions";
	const char *symbols = read_file("/proc/kallsyms");
	static char *names[1 << 17];
	int n = 0, tried = 0, copies;

	while ((name = strsep(&traceable, "\n")))
		if (strstr(name, "_show") && !strpbrk(name, " ."))
			names[n++] = name;
	qsort(names, n, sizeof(*names), by_name);
	for (int i = 0; i < n && tried < 12; i += copies) {
		for (copies = 1; i + copies < n && !strcmp(names[i], names[i + copies]); copies++)
			;
		/* Leave out names that ftrace has too few of, or, from dead weak code, too many. */
		if (copies < 2 || copies != occurrences(symbols, text(" t %s\n", names[i])))
			continue;
		ASSERT_EQ(0, probes("-*\np=%s:%s\n", KIND, names[i])) TH_LOG("%s", names[i]);
		EXPECT_EQ(copies, occurrences(read_file(hooked), names[i]))
			TH_LOG("%s", names[i]);
		tried++;
	}
	EXPECT_LE(2, tried);
}

TEST_F(named, stays_with_the_module_that_it_began_in)
{
	must(load("swg_a", ""));
	ASSERT_EQ(0, probes("p=%s:swg_help", KIND));
	must(load("swg_b", ""));
	EXPECT_LOGGED("probe p stays with its own module, and does not count swg_b:swg_help");
	must(unload("swg_a"));
	EXPECT_TRUE(file_has(PROBES, "# p is quiet: its module was unloaded"));
	must(unload("swg_b"));
	must(load("swg_b", ""));
	call_twin("swg_b", 40);
	EXPECT_EQ(0, stats("p").admitted);

	must(load("swg_a", ""));
	call_twin("swg_a", 2);
	call_twin("swg_b", 40);
	EXPECT_EQ(1 + 2, stats("p").admitted);
	EXPECT_FALSE(file_has(PROBES, "# p"));
}

TEST_F(named, waits_for_its_module_and_sees_its_init)
{
	ASSERT_EQ(0, probes("p=%s:swg_a:swg_help\ninit=%s:swg_a:swg_twin_init\n", KIND, KIND));
	EXPECT_LOGGED("probe p is waiting for module swg_a");
	for (int round = 1; round <= 2; round++) {
		EXPECT_TRUE(file_has(PROBES, "# p is waiting for module swg_a\n"));
		EXPECT_EQ(0, probes("%s", read_file(PROBES)));
		must(load("swg_b", ""));
		must(load("swg_a", ""));
		EXPECT_FALSE(file_has(PROBES, "# p"));
		call_twin("swg_a", 9);
		call_twin("swg_b", 100);
		EXPECT_EQ(10 * round, stats("p").admitted);
		must(unload("swg_a"));
		must(unload("swg_b"));
	}
	EXPECT_EQ(2, stats("init").admitted);
}

TEST_F(named, says_so_if_its_module_comes_without_the_function)
{
	ASSERT_EQ(0, probes("p=%s:swg_a:vfs_read", KIND));
	must(load("swg_a", ""));
	EXPECT_LOGGED("probe p does not count in module swg_a: no ");
	EXPECT_TRUE(file_has(PROBES, "# p is off: "));
	EXPECT_EQ(0, stats("p").admitted);
	EXPECT_EQ(-ENOENT, probes("q=%s:swg_a:vfs_read", KIND));
	EXPECT_EQ(-ENOENT, probes("q=%s:swg_a:swg_twin_init", KIND));
}

TEST_F(named, finds_a_module_that_was_loaded_before_swguard)
{
	modules_unload();
	must(load("swg_a", ""));
	ASSERT_EQ(0, load("swguard", text("probes=p=%s:swg_a:swg_help", KIND)));
	call_twin("swg_a", 5);
	EXPECT_EQ(5, stats("p").admitted);
}

TEST_F(named, tells_what_the_compiler_made_of_a_function)
{
	must(load("swg_a", ""));
	EXPECT_EQ(-ENOENT, probes("p=%s:swg_gone", KIND));
	EXPECT_LOGGED("the compiler has made swg_gone.isra.0 of it");
	EXPECT_EQ(0, probes("p=%s:swg_gone.isra.0\nq=%s:swg_relay\n", KIND, KIND));
	EXPECT_LOGGED("probe q does not count direct calls of swg_relay.constprop.0");

	if (symbol_find("finish_task_switch.isra.0")) {
		EXPECT_EQ(-ENOENT, probes("r=%s:finish_task_switch", KIND));
		EXPECT_LOGGED("finish_task_switch.isra.0");
	}
}

TEST(a_function_glob_can_be_confined_to_a_module)
{
	twins_reset();
	must(load("swg_b", ""));
	ASSERT_EQ(0, probes("a=function:swg_a:swg_[hr]el*\nall=function:swg_[hr]el*\n"));
	must(load("swg_a", ""));
	call_twin("swg_a", 10);
	call_twin("swg_b", 100);
	EXPECT_EQ(1 + 2 * 10, stats("a").admitted);
	EXPECT_EQ(1 + 2 * 110, stats("all").admitted);
}

TEST(tracepoints_of_one_name_are_told_apart)
{
	NEED_TRACEPOINTS();
	twins_reset();
	must(load("swg_a", ""));
	must(load("swg_b", ""));
	EXPECT_EQ(-EADDRNOTAVAIL, probes("tracepoint:swg_twin"));
	EXPECT_LOGGED("not unique");
	ASSERT_EQ(0, probes("a=tracepoint:swg_a:swg_twin\nb=tracepoint:swg_b:swg_twin\n"));
	must(unload("swg_a"));
	must(unload("swg_b"));
	must(load("swg_b", ""));
	call_twin("swg_b", 40);
	must(load("swg_a", ""));
	call_twin("swg_a", 2);
	EXPECT_EQ(1 + 2, stats("a").admitted);
	EXPECT_EQ(1 + 40, stats("b").admitted);
}

TEST(a_tracepoint_counts_once_beside_another_user_of_its_stub)
{
	NEED_TRACEPOINTS();
	twins_reset();
	must(load("swg_a", "stub=1"));
	ASSERT_EQ(0, probes("all=tracepoint:swg_twin\n%s",
			    "few=tracepoint:swg_twin n=$arg1:s32 if n < 2\n"));
	call_twin("swg_a", 5);
	EXPECT_EQ(5, stats("all").admitted);
	EXPECT_EQ(2, stats("few").admitted);
	ASSERT_EQ(0, probes("-all"));
	call_twin("swg_a", 5);
	EXPECT_EQ(4, stats("few").admitted);
	ASSERT_EQ(0, probes("-few"));
	EXPECT_FALSE(file_has(TRACING "/enabled_functions", "__probestub_"));
}

TEST(an_offset_in_a_line_of_kprobe_events_may_lead_into_a_later_function)
{
	long distance;

	twins_reset();
	must(load("swg_a", ""));
	distance = symbol_address("swg_call") - symbol_address("swg_help");
	EXPECT_EQ(0, probes("p:far %s+%ld", distance > 0 ? "swg_help" : "swg_call", labs(distance)))
		TH_LOG("%s", read_file(ERROR_LOG));
	EXPECT_TRUE(file_has(PROBES, distance > 0 ? "far=kprobe:swg_a:swg_call\n" :
						    "far=kprobe:swg_a:swg_help\n"));
	EXPECT_EQ(-EINVAL, probes("p:farther vfs_read+0x7ffffff0"));
}

TEST(an_offset_lies_inside_one_function)
{
	twins_reset();
	must(load("swg_a", ""));
	for (int offset = 0x1000; offset < 0x1008; offset++) {
		EXPECT_EQ(-EINVAL, probes("kprobe:swg_help+%d", offset));
		EXPECT_EQ(-EINVAL, probes("kprobe:vfs_read+%d", 16 * offset));
	}
	/* The first instruction of a later function. */
	EXPECT_EQ(-EINVAL, probes("kprobe:swg_help+%llu",
				  symbol_address("swg_twin_exit") - symbol_address("swg_help")));
	EXPECT_EQ(17, occurrences(log_text(), "past the end of the function"));

	must(load("swg_b", ""));
	EXPECT_EQ(-EADDRNOTAVAIL, probes("kprobe:swg_help+4"));
	EXPECT_LOGGED("not unique");
}

/* A breakpoint becomes a jump after a while, and is then undone in steps. */
TEST(a_kprobe_inside_a_function_follows_its_module)
{
	int offset = 8;

	twins_reset();
	must(load("swg_a", ""));
	while (offset < 32 && probes("p=kprobe:swg_a:swg_call+%d", offset))
		offset++;
	ASSERT_GT(32, offset);
	for (int round = 1; round <= 3; round++) {
		for (int i = 0; i < 20 && !file_has(KPROBES, "[OPTIMIZED]"); i++)
			usleep(50000);
		call_twin("swg_a", 1);
		EXPECT_EQ(round, stats("p").admitted);
		must(unload("swg_a"));
		must(load("swg_a", ""));
	}
}

TEST(an_address_is_taken_as_kprobe_events_takes_it)
{
	static const char * const names[] = { "by_address", "by_text", "by_stext", "on_return" };
	u64 address = symbol_address("vfs_write");
	int named, fds[4];

	twins_reset();
	ASSERT_EQ(0, probes("named=kprobe:vfs_write\nby_address=kprobe:%#llx\n", address));
	ASSERT_EQ(0, probes("by_text=kprobe:_text+%llu\n", address - symbol_address("_text")));
	ASSERT_EQ(0, probes("by_stext=kprobe:_stext+%#llx\n", address - symbol_address("_stext")));
	ASSERT_EQ(0, probes("on_return=kretprobe:%#llx\n", address));
	EXPECT_EQ(0, probes("%s", read_file(PROBES)));
	named = event_on_self(counting("named", 0));
	for (int i = 0; i < 4; i++)
		fds[i] = event_on_self(counting(names[i], 0));
	for (int i = 0; i < 7; i++)
		must(write_file("/dev/null", "x"));
	EXPECT_EQ(7, event_count(named));
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(7, event_count(fds[i]));

	/* The PMU's directory is for anybody to read. */
	ASSERT_EQ(0, probes("kprobe:%#llx", address));
	EXPECT_EQ(0, access(PMU "/events/kprobe_vfs_write_0x0", F_OK));
	EXPECT_EQ(-EINVAL, probes("p=kretprobe:%#llx", address + 16));
}

TEST(an_address_must_be_in_code_that_stays)
{
	u64 wrong[] = { 0, 0x1000, -1, symbol_address("_etext"), symbol_address("_sinittext") };

	twins_reset();
	for (int i = 0; i < ARRAY_SIZE(wrong); i++) {
		EXPECT_EQ(-EINVAL, probes("p=kprobe:0x%llx", wrong[i]))
			TH_LOG("%#llx", wrong[i]);
	}
	EXPECT_EQ(-EINVAL, probes("p=kprobe:_text+0x7ffffff0"));
}

/* ftrace keeps the init function in kallsyms after its memory has been freed. */
static u64 first_function_of(const char *module)
{
	char *symbols = read_file("/proc/kallsyms"), *line, type, name[64];
	u64 address, lowest = -1ULL;

	while ((line = strsep(&symbols, "\n")))
		if (strstr(line, text("[%s]", module)) &&
		    sscanf(line, "%llx %c %63s", &address, &type, name) == 3 &&
		    tolower(type) == 't' && !strstr(name, "init") && address < lowest)
			lowest = address;
	return lowest;
}

TEST(an_address_in_a_module_picks_one_copy_and_follows_it)
{
	u64 address;

	twins_reset();
	must(load("swg_a", ""));
	address = symbol_address("swg_help");
	must(load("swg_b", ""));
	ASSERT_EQ(0, probes("p=kprobe:%#llx", address));
	EXPECT_TRUE(file_has(PROBES, "p=kprobe:swg_a:swg_help\n"));
	/* The listing has this form where a module has several functions of the name. */
	ASSERT_EQ(0, probes("q=kprobe:swg_a:_text+%llu", address - first_function_of("swg_a")));
	call_twin("swg_a", 2);
	call_twin("swg_b", 40);
	must(unload("swg_a"));
	must(unload("swg_b"));
	must(load("swg_b", ""));
	must(load("swg_a", ""));
	call_twin("swg_a", 3);
	call_twin("swg_b", 40);
	EXPECT_EQ(2 + 1 + 3, stats("p").admitted);
	EXPECT_EQ(2 + 1 + 3, stats("q").admitted);
}

TEST(the_listing_has_no_bare_address)
{
	u64 address = symbol_address("vfs_write"), shared = symbol_address("type_show");
	const char *listing;

	twins_reset();
	ASSERT_LT(1, occurrences(read_file("/proc/kallsyms"), " type_show\n"));
	for (int again = 0; again < 2; again++)
		ASSERT_EQ(0, probes("kprobe:%#llx n=$arg3\nr=kretprobe:%#llx\nkprobe:%#llx\n",
				    address, address, shared));
	listing = read_file(PROBES);
	EXPECT_STREQ(text("%s%s%s=kprobe:_text+%llu\n", "# client was created by a module\n",
			  "kprobe_vfs_write_0x0=kprobe:vfs_write n=$arg3\nr=kretprobe:vfs_write\n",
			  "kprobe_type_show_0x0", shared - symbol_address("_text")), listing);
	EXPECT_EQ(0, probes("-*\n%s", listing));
	EXPECT_STREQ(listing, read_file(PROBES));
}

TEST(an_old_lists_address_must_still_fit_its_name)
{
	u64 read = symbol_address("vfs_read"), write = symbol_address("vfs_write");

	twins_reset();
	EXPECT_EQ(-EINVAL, probes("kprobe_vfs_read_0x0=kprobe:%#llx", write));
	EXPECT_EQ(-EINVAL, probes("kretprobe_vfs_read_0x0=kretprobe:0x1000"));
	EXPECT_EQ(-EINVAL, probes("kprobe_vfs_read_0x0=kprobe:_text+%llu",
				  write - symbol_address("_text")));
	EXPECT_EQ(3, occurrences(log_text(), "the code has moved"));
	EXPECT_EQ(0, probes("kprobe_vfs_read_0x0=kprobe:%#llx", read));
	EXPECT_EQ(0, probes("kprobe:_text+%#llx", write - symbol_address("_text")));
}

/* The modules have functions of these names too, which nothing calls. */
TEST_F(named, is_found_by_any_of_its_names)
{
	static const char * const names[] = { "__x64_sys_getppid", "__do_sys_getppid" };
	/* clang leaves out the second name. */
	int nr_names = symbol_find(names[1]) ? 2 : 1;

	must(load("swg_a", ""));
	for (int i = 0; i < nr_names; i++) {
		const char *name = config_has("X86_64") ? names[i] : "__arm64_sys_getppid";
		int fd;

		ASSERT_EQ(0, probes("p%d=%s:%s", i, KIND, name));
		fd = event_on_self(counting(text("p%d", i), 0));
		must(hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 6));
		EXPECT_EQ(6, event_count(fd)) TH_LOG("%s", name);
	}
}

TEST(a_tracepoint_whose_stub_may_be_sealed_counts_or_is_refused)
{
	int err;

	NEED_TRACEPOINTS();
	twins_reset();
	must(load("swg_sealed", ""));
	err = probes("p=tracepoint:swg_twin");
	/* A lone callback is called directly, and so goes unchecked. */
	must(write_file(TRACING "/events/swg_sealed/enable", "1"));
	call_twin("swg_sealed", 3);
	must(write_file(TRACING "/events/swg_sealed/enable", "0"));
	if (err) {
		EXPECT_TRUE(err == -EOPNOTSUPP && has_kcfi() && config_has("X86_KERNEL_IBT"));
		EXPECT_LOGGED("is sealed");
	} else {
		EXPECT_EQ(3, stats("p").admitted);
	}
	must(unload("swg_sealed"));
}

static bool is_in(u64 address, const char *function)
{
	return address - symbol_address(function) < 1024;
}

TEST(kretprobes_that_share_a_return_all_see_the_real_caller)
{
	static const char * const names[] = { "help", "help2", "relay", "relay2" };
	u64 type = SAMPLE_BASICS | PERF_SAMPLE_CALLCHAIN;
	struct sample samples[4], alone[2];
	struct ring rings[4];

	twins_reset();
	must(load("swg_a", ""));
	/* What each function's kretprobe sees when it is the only one. */
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, probes("p=kretprobe:swg_%s", names[2 * i]));
		rings[0] = ring_on_self(sampling("p", 1, type), 1);
		call_twin("swg_a", 1);
		ASSERT_TRUE(ring_next(&rings[0], &alone[i]));
		ring_close(&rings[0]);
		ASSERT_EQ(0, probes("-p"));
	}
	EXPECT_TRUE(is_in(alone[1].record.addr, "swg_call"));

	for (int i = 0; i < 4; i++) {
		ASSERT_EQ(0, probes("%s=kretprobe:swg_%s", names[i], names[i & 2]));
		rings[i] = ring_on_self(sampling(names[i], 1, type), 1);
	}
	call_twin("swg_a", 1);
	for (int i = 0; i < 4; i++) {
		const struct sample *right = &alone[i / 2];

		ASSERT_TRUE(ring_next(&rings[i], &samples[i]));
		EXPECT_EQ(right->record.addr, samples[i].record.addr) TH_LOG("%s", names[i]);
		EXPECT_EQ(right->ip, samples[i].ip);
		/* A chain may stop short. Before 5.15 none gets past the trampoline. */
		for (int n = 0; n < 5 && n < samples[i].chain_length; n++)
			if (n < right->chain_length &&
			    samples[i].chain[n] != symbol_find("kretprobe_trampoline"))
				EXPECT_EQ(right->chain[n], samples[i].chain[n]);
	}
}

SELFTEST_MAIN(modules_load)
