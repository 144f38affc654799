// SPDX-License-Identifier: GPL-2.0
/* Counting: stats, perf events, and the kernel's own events beside them. */

#include <limits.h>

#include "calls.h"
#include "fixtures.h"

FIXTURE_EACH()

TEST_F(each, counts_at_its_level_in_stats_and_perf)
{
	int all = event_on_self(counting(PROBE, 0)), masked[NR_LEVELS];
	struct stats before = stats(PROBE), row;
	u64 total = 0;

	for (int level = 0; level < NR_LEVELS; level++)
		masked[level] = event_on_self(counting(PROBE, LEVEL_MASK(level)));
	for_each_level(level) {
		HIT(level, 50 + level);
		total += 50 + level;
	}
	row = stats_since(PROBE, before);
	for (int level = 0; level < NR_LEVELS; level++) {
		EXPECT_EQ(level < SOURCE->levels ? 50 + level : 0, row.level[level]);
		EXPECT_EQ(row.level[level], event_count(masked[level]));
	}
	EXPECT_EQ(0, row.refused + row.missed + row.unsampled);
	EXPECT_EQ(total, event_count(all));
}

TEST(a_return_in_an_nmi_is_admitted_or_else_missed)
{
	struct stats before = stats("krp"), row;

	NEED(!hit(CLIENT, NMI, 7), "this machine has no NMI to ask for");
	row = stats_since("krp", before);
	EXPECT_EQ(7, kernel_lacks("KRETPROBE_IN_NMI") ? row.missed : row.level[NMI]);
	EXPECT_EQ(7, row.admitted + row.missed);
}

TEST_F(each, equals_the_kernels_own_event)
{
	int peer = peer_open(SOURCE, counting(PROBE, 0)), ours = event_on_self(counting(PROBE, 0));

	for_each_level(level)
		HIT(level, 100);
	EXPECT_EQ(100 * SOURCE->levels, event_count(ours));
	EXPECT_EQ(event_count(peer), event_count(ours));
}

/* As perf stat -e EVENT:k and --all-kernel ask. */
TEST_F(each, counts_and_samples_all_with_exclude_user)
{
	struct perf_event_attr attr = counting(PROBE, 0);
	struct ring ring;
	int peer, ours;

	attr.exclude_user = 1;
	attr.exclude_hv = 1;
	peer = peer_open(SOURCE, attr);
	ours = event_on_self(attr);
	attr.sample_period = 5;
	ring = ring_on_self(attr, 1);
	HIT(TASK, 20);
	EXPECT_EQ(20, event_count(ours));
	EXPECT_EQ(20, event_count(peer));
	EXPECT_EQ(4, ring_drain(&ring));
}

/* The client fires its own tracepoint, and with it all the rest, while it holds the guard. */
TEST_F(each, has_one_refusal_for_each_hit_that_recurses)
{
	for_each_level(level) {
		int refused = event_on_self(counting(PROBE, REFUSED | LEVEL_MASK(level)));
		int elsewhere = event_on_self(counting(PROBE, REFUSED | (15 & ~LEVEL_MASK(level))));
		int admitted = event_on_self(counting(PROBE, 0));
		/* No system call can be made from inside a hold. */
		u64 expected = SOURCE->levels > 1 ? 20 : 0, listed = recursions_total(PROBE);
		struct stats before = stats(PROBE), row;

		HIT(level, 1);
		ASSERT_EQ(0, FIRE(.level = level, .count = 20, .flags = FIRE_RECURSE));
		row = stats_since(PROBE, before);
		EXPECT_EQ(1 + expected, row.level[level]);
		EXPECT_EQ(expected, row.refused);
		EXPECT_EQ(1 + expected, event_count(admitted));
		EXPECT_EQ(expected, event_count(refused));
		EXPECT_EQ(0, event_count(elsewhere));
		EXPECT_EQ(listed + expected, recursions_total(PROBE));
	}
	EXPECT_EQ(refused_total(), recursions_total(""));
}

static int hit_ten(void *source)
{
	return hit(source, TASK, 10);
}

TEST_F(each, obeys_ioctls_groups_and_inheritance)
{
	struct perf_event_attr attr = counting(PROBE, 0), heir = attr;
	int own = event_on_self(attr), inherited, leader, member;
	u64 group[3];

	heir.inherit = 1;
	inherited = event_on_self(heir);
	EXPECT_EQ(0, reap(spawn(hit_ten, (void *)SOURCE)));
	HIT(TASK, 1);
	EXPECT_EQ(1, event_count(own));
	EXPECT_EQ(11, event_count(inherited));

	HIT(TASK, 2);
	must(ioctl(own, PERF_EVENT_IOC_DISABLE, 0));
	HIT(TASK, 4);
	must(ioctl(own, PERF_EVENT_IOC_ENABLE, 0));
	HIT(TASK, 8);
	EXPECT_EQ(11, event_count(own));
	HIT(TASK, 16);
	must(ioctl(own, PERF_EVENT_IOC_RESET, 0));
	HIT(TASK, 32);
	EXPECT_EQ(32, event_count(own));

	leader = event_on_self((struct perf_event_attr){
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.disabled = 1, .read_format = PERF_FORMAT_GROUP });
	member = event_open_with(attr, 0, -1, leader, 0);
	ASSERT_LE(0, member);
	HIT(TASK, 1);
	must(ioctl(leader, PERF_EVENT_IOC_ENABLE, PERF_IOC_FLAG_GROUP));
	HIT(TASK, 5);
	ASSERT_EQ(sizeof(group), read(leader, group, sizeof(group)));
	EXPECT_EQ(5, group[2]);
}

TEST(probes_of_one_target_each_count)
{
	static const char * const names[] = { "tp", "tp2", "sc", "sc2", "any" };
	int fds[5];

	NEED_TRACEPOINTS();
	ASSERT_EQ(0, probes("tp2=tracepoint:swg_tick\nsc2=syscall:%d\nany=syscall:*", SYS_getppid));
	for (int i = 0; i < 5; i++)
		fds[i] = event_on_self(counting(names[i], 0));
	hit(CLIENT, TASK, 7);
	must(ioctl(fds[4], PERF_EVENT_IOC_RESET, 0));
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 7);
	EXPECT_EQ(7 + 1, event_count(fds[4]));	/* and the read */
	for (int i = 0; i < 5; i++) {
		if (i < 4)
			EXPECT_EQ(7, event_count(fds[i]));
		close(fds[i]);
	}
	ASSERT_EQ(0, probes("-tp2\n-sc2\n-any"));

	fds[0] = event_on_self(counting("tp", 0));
	hit(CLIENT, TASK, 7);
	EXPECT_EQ(7, event_count(fds[0]));
}

TEST(recursions_names_the_holder_and_shows_the_stack)
{
	char *table, *row;

	ASSERT_EQ(0, FIRE(.count = 1, .flags = FIRE_RECURSE));
	table = read_file(RECURSIONS);
	row = strstr(table, "\ntask    [direct] ");
	ASSERT_NE(NULL, row);
	EXPECT_NE(NULL, strstr(strsep(&(char *){ row + 1 }, "\n"), " swg_client_tick+"));
	EXPECT_NE(NULL, strstr(row + strlen(row) + 1, "\tswg_inner+"));
}

/* Taking a sample calls the function that the other probe is on. */
TEST(a_probe_can_be_the_holder)
{
	struct ring ring = ring_on_self(sampling("sc", 1, 0), 1);
	char *table, *holder;

	ASSERT_EQ(0, probes("inside=function:perf_output_end"));
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 9);
	table = strstr(read_file(RECURSIONS), " inside ");
	ASSERT_NE(NULL, table);
	EXPECT_EQ(9, strtol(table + strlen(" inside "), &holder, 10));
	EXPECT_EQ(0, strncmp(holder, " sc\n", 4));
	ring_close(&ring);
	ASSERT_EQ(0, probes("-inside"));
}

TEST(recursions_does_not_name_code_that_has_been_unloaded)
{
	ASSERT_EQ(0, FIRE(.count = 1, .flags = FIRE_RECURSE));
	ASSERT_EQ(0, unload("swg_client"));
	EXPECT_TRUE(file_has(RECURSIONS, " [unloaded]\n"));
	EXPECT_TRUE(file_has(RECURSIONS, "\t[unloaded]\n"));
	modules_load();
	EXPECT_FALSE(file_has(RECURSIONS, "[swg_client]"));
}

TEST_F(each, counts_for_user_space_only_if_it_is_a_system_call)
{
	struct perf_event_attr attr = sampling(PROBE, 2, SAMPLE_BASICS);
	struct ring ring;

	attr.exclude_kernel = 1;
	if (SOURCE->levels > 1) {
		EXPECT_EQ(-EINVAL, event_open(attr, 0, -1));
		return;
	}
	ring = ring_on_self(attr, 1);
	HIT(TASK, 6);
	EXPECT_EQ(6, event_count(ring.fd));
	EXPECT_EQ(3, ring_drain(&ring));
}

TEST(wild_call_numbers_count_only_as_any_call)
{
	int first, any;

	ASSERT_EQ(0, probes("first=syscall:0\nfirst_ret=sysret:0\n"));
	ASSERT_EQ(0, probes("every=syscall:*\nevery_ret=sysret:*\n"));
	first = event_on_self(counting("first", 0));
	any = event_on_self(counting("every", 0));
	for (int round = 0; round < 2; round++) {
		must(ioctl(first, PERF_EVENT_IOC_RESET, 0));
		if (!round)
			must(ioctl(any, PERF_EVENT_IOC_RESET, 0));
		EXPECT_EQ(-1, syscall(-1));
		EXPECT_EQ(-1, syscall(0x7fffffff));
		EXPECT_EQ(-1, syscall(0x40000000 | 1000));
		must(ioctl(first, PERF_EVENT_IOC_DISABLE, 0));
		EXPECT_EQ(0, event_count(first));
		if (round)
			break;
		EXPECT_LE(3, event_count(any));
		close(any);
		/* Without "*" the lookup takes another way. */
		ASSERT_EQ(0, probes("-every\n-every_ret"));
		must(ioctl(first, PERF_EVENT_IOC_ENABLE, 0));
	}
}

/* With a probe on "*", every slot of the table holds the sentinel, whose own number is LONG_MIN. */
TEST(no_call_number_matches_the_tables_sentinel)
{
	static const long numbers[] = { LONG_MIN, LONG_MIN + 1, INT_MIN, -1, -2, 0, 1 };
	int any[2];

	ASSERT_EQ(0, probes("any0=syscall:*\nany1=sysret:*\n"));
	for (int i = 0; i < 2; i++)
		any[i] = event_on_self(counting(text("any%d", i), 0));
	for (int n = 0; n < ARRAY_SIZE(numbers); n++) {
		for (int i = 0; i < 2; i++) {
			u64 before = event_count(any[i]);

			/* If the low bits name a real call, these arguments make it fail. */
			EXPECT_EQ(-1, syscall(numbers[n], -1, 0, 0));
			/* The other hit is that of a read() of the count. */
			EXPECT_EQ(before + 2, event_count(any[i]))
				TH_LOG("call %ld", numbers[n]);
		}
	}
	for (int i = 0; i < 2; i++)
		close(any[i]);
	ASSERT_EQ(0, probes("-any0\n-any1"));
}

#ifdef __x86_64__
#define COMPAT_GETPID	20	/* which is writev to a 64-bit program */

TEST(a_32_bit_call_is_not_the_native_call_of_its_number)
{
	static const char * const kinds[] = { "syscall", "sysret" };
	struct sample sample;

	NEED(config_has("IA32_EMULATION"), "the kernel runs no 32-bit calls");
	for (int i = 0; i < 2; i++) {
		int native, marked = 0;
		struct ring ring;

		ASSERT_EQ(0, probes("native=%s:%d", kinds[i], COMPAT_GETPID));
		native = event_on_self(counting("native", 0));
		ASSERT_EQ(getpid(), call_32_bit(COMPAT_GETPID));
		ASSERT_EQ(0, probes("star=%s:*", kinds[i]));
		ring = ring_on_self(sampling("star", 1, PERF_SAMPLE_RAW), 4);
		ASSERT_EQ(getpid(), call_32_bit(COMPAT_GETPID));
		EXPECT_EQ(0, event_count(native));
		while (ring_next(&ring, &sample)) {
			marked += !!(sample.record.flags & SWGUARD_RECORD_COMPAT);
			EXPECT_EQ(sample.record.syscall.nr == COMPAT_GETPID,
				  sample.record.flags == SWGUARD_RECORD_COMPAT);
		}
		EXPECT_EQ(1, marked);
		ring_close(&ring);
		close(native);
		ASSERT_EQ(0, probes("-native\n-star"));
	}
}

TEST(a_kprobe_inside_a_function_is_hit_at_its_own_address)
{
	u64 function = symbol_address("swg_target");
	struct sample sample;
	struct ring ring;
	int offset = 9;

	/* Past the ftrace site, so that this is a breakpoint or a jump. */
	while (probes("inner=kprobe:swg_target+%d", offset) == -EILSEQ)
		offset++;
	ring = ring_on_self(sampling("inner", 1, SAMPLE_BASICS), 1);
	hit(CLIENT, TASK, 1);
	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ(function + offset, sample.ip);
	EXPECT_EQ(1, stats("inner").admitted);
	ring_close(&ring);
	ASSERT_EQ(0, probes("-inner"));
}
#endif

TEST(an_argument_in_an_untouched_page_is_no_obstacle)
{
	char *path = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct sample sample;
	struct ring ring;

	ASSERT_EQ(0, probes("opening=syscall:openat"));
	ring = ring_on_self(sampling("opening", 1, PERF_SAMPLE_RAW), 1);
	syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
	EXPECT_EQ(1, event_count(ring.fd));
	ASSERT_TRUE(ring_next(&ring, &sample));
	EXPECT_EQ((uintptr_t)path, sample.record.syscall.args[1]);
}

/* Newer kernels stop a whole group when they throttle its leader. */
TEST(a_member_counts_on_while_its_leader_is_throttled)
{
	static const char * const max_rate = "/proc/sys/kernel/perf_event_max_sample_rate";
	struct perf_event_attr clock = {
		.size = sizeof(clock), .type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK, .sample_period = 500000, .disabled = 1,
	};
	long rate = read_number(max_rate);
	struct ring leader;
	u64 hits = 0;
	int member;

	must(write_file(max_rate, "100"));
	leader = ring_on_self(clock, 4);
	member = must(event_open_with(counting("sc", 0), 0, -1, leader.fd, 0));
	must(ioctl(leader.fd, PERF_EVENT_IOC_ENABLE, 0));
	for (; leader.throttles < 10; hits += 100) {
		hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 100);
		ring_drain(&leader);
	}
	must(write_file(max_rate, "%ld", rate));
	EXPECT_EQ(hits, event_count(member));
}

TEST(bad_attributes_are_refused_with_a_cause)
{
	static const char * const causes[] = {
		"no probe has this id", "no probe has this id", "no term sets", "no term sets",
		"no term sets", "exclude_kernel", "cannot be inherited", "not sampled",
	};
	struct perf_event_attr good = counting("client", 0), bad[8];

	for (int i = 0; i < 8; i++)
		bad[i] = good;
	bad[0].config = 0;
	bad[1].config += 1000000;
	bad[2].config |= 1ULL << 32;
	bad[3].config1 = 1 << 7;
	bad[4].config2 = 1;
	bad[5].exclude_kernel = 1;
	bad[6].config1 = LIVE;
	bad[6].inherit = 1;
	bad[7].config1 = REFUSED;
	bad[7].sample_period = 1;
	/* The log takes ten such lines in five seconds. */
	sleep(6);
	for (int i = 0; i < 8; i++) {
		log_clear();
		EXPECT_EQ(-EINVAL, event_open(bad[i], 0, -1))
			TH_LOG("attribute %d", i);
		EXPECT_LOGGED(causes[i]);
	}
	log_clear();
	for (int i = 0; i < 200; i++)
		event_open(bad[0], 0, -1);
	EXPECT_GT(50, occurrences(log_text(), "no probe has this id"));
}

SELFTEST_MAIN(sources_add)
