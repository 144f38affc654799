// SPDX-License-Identifier: GPL-2.0
/*
 * An interrupt at every instruction. Under -icount a timer can land between any
 * two, so one with a random interval that emits, on top of a loop that emits,
 * soon lands everywhere. To prove "everywhere", the landings are laid over the
 * disassembly: wherever one can go next with interrupts on, there must be another.
 */

#include "fixtures.h"
#include "live_reader.h"

#define OBJDUMP		"objdump -D -z -b binary -m i386:x86-64 --no-show-raw-insn"
#define ROUND		20000	/* interrupts */
#define MAX_ROUNDS	20

struct instruction {
	unsigned long offset, target;	/* the target of a direct jump or call */
	char mnemonic[16];
};

static struct swg_landings landings, fresh;
static struct instruction code[NOISE_SPAN], *gap = code;
static int nr_instructions;
static u64 base;

static void disassemble(void)
{
	FILE *file = fopen("/tmp/text", "w");
	char line[256], operand[64];

	fwrite(landings.text, 1, NOISE_SPAN, file);
	fclose(file);
	file = popen(OBJDUMP " /tmp/text | sed 's/\\tcs /\\t/'", "r");
	while (fgets(line, sizeof(line), file)) {
		struct instruction *this = &code[nr_instructions];

		operand[0] = '\0';
		if (sscanf(line, " %lx:\t%15s %63s", &this->offset, this->mnemonic, operand) < 2)
			continue;
		this->target = strncmp(operand, "0x", 2) ? -1 : strtoul(operand, NULL, 0);
		nr_instructions++;
	}
	pclose(file);
}

static bool landed(unsigned long offset)
{
	return offset < NOISE_SPAN && landings.landed[offset];
}

/* Whether what ran after an instruction that was interrupted was interrupted too. */
static bool has_successor(const struct instruction *this)
{
	const char *mnemonic = this->mnemonic;
	bool next = landed(this[1].offset),
	     target = this->target >= NOISE_SPAN || landed(this->target);

	if (!strcmp(mnemonic, "cli") || !strcmp(mnemonic, "ret"))
		return true;
	if (!strcmp(mnemonic, "jmp"))
		return target;
	if (mnemonic[0] == 'j')
		return next || target;
	return next && (strcmp(mnemonic, "call") || target);
}

/* What a firing runs while the client is loaded, and the probe "tp" is there. */
#define USUAL_ENTRIES								\
	"swguard_get_recursion_context", "swguard_scratch", "swguard_emit_held",	\
	"swguard_put_recursion_context", "swguard_tracepoint_hit"

/* Returns how many instructions were interrupted, or -1 if any on the way was not. */
static int covered(const char * const *must_reach)
{
	int reached = 0, everywhere = 0;

	must(target_ioctl(SWG_LANDINGS, &fresh));
	memcpy(landings.text, fresh.text, NOISE_SPAN);
	for (int i = 0; i < NOISE_SPAN; i++)
		landings.landed[i] |= fresh.landed[i];
	if (!nr_instructions)
		disassemble();
	for (int i = 0; i < nr_instructions - 1; i++) {
		if (landed(code[i].offset) && !has_successor(&code[i])) {
			gap = &code[i];
			return -1;
		}
		reached += landed(code[i].offset);
	}
	for (; *must_reach; must_reach++) {
		u64 offset = symbol_address(*must_reach) - base;

		must(offset < NOISE_SPAN ? 0 : -ERANGE);
		if (!landed(offset))
			return -1;
	}
	/* A landing inside an instruction would mean that the disassembly is off. */
	for (int i = 0; i < NOISE_SPAN; i++)
		everywhere += landed(i);
	return everywhere == reached ? reached : -1;
}

FIXTURE(sweep) { };
FIXTURE_VARIANT(sweep) { u64 config1, period; const char *must_reach; };
FIXTURE_VARIANT_ADD(sweep, counting) { 0, 0, "swguard_tracepoint_hit" };
FIXTURE_VARIANT_ADD(sweep, live) { LIVE, 0, "swguard_perf_event_write_page" };
FIXTURE_VARIANT_ADD(sweep, every_hit_sampled) { 0, 1, "swguard_record_build" };
FIXTURE_VARIANT_ADD(sweep, every_third_sampled) { 0, 3, "swguard_sample_take" };

FIXTURE_SETUP(sweep)
{
	must(target_ioctl(SWG_LANDINGS, &fresh));	/* forget the last test's */
}

FIXTURE_TEARDOWN(sweep) { }

TEST_F(sweep, is_exact_with_an_interrupt_at_every_instruction)
{
	const char * const must_reach[] = { USUAL_ENTRIES, variant->must_reach, NULL };
	static const char * const probes[] = { "client", "tp" };
	struct swg_noise noise = { .min_ns = 2000, .spread_ns = 5000, .size = 8, .watch = base };
	u64 fired = fired_total(), samples[2] = { }, torn = 0;
	struct stats before[2] = { stats("client"), stats("tp") };
	struct ring rings[2];
	struct sample sample;
	int reached = -1, target = must(open(TARGET, O_RDONLY));

	for (int i = 0; i < 2; i++) {
		struct perf_event_attr attr = sampling(probes[i], variant->period, SAMPLE_BASICS);

		attr.config1 = variant->config1;
		rings[i] = ring_map(must(event_open(attr, -1, 0)), SAMPLE_BASICS, 1024);
	}
	for (int round = 0; round < MAX_ROUNDS && (reached < 0 || round < 2); round++) {
		u64 last = totals().fired[HARDIRQ] + ROUND;

		while (totals().fired[HARDIRQ] < last) {
			must(target_ioctl(SWG_NOISE, &noise));
			must(FIRE(.count = 2000, .size = 8));
			noise_stop();
			for (int i = 0; i < 2; i++) {
				for (; ring_next(&rings[i], &sample); samples[i]++) {
					torn += !data_is_whole(&sample.record);
					torn += sample.period != variant->period;
					torn += sample.record.size != (i ? 0 : 8);
				}
			}
		}
		reached = covered(must_reach);
	}

	/* The count of an interrupt that lands in the publishing must not wait for the next hit. */
	if (variant->config1 & LIVE) {
		must(target_ioctl(SWG_NOISE, &noise));
		for (int i = 0; i < 3000; i++) {
			u64 count;

			must(ioctl(target, SWG_FIRE, &(struct swg_fire){ .count = 1, .size = 8 }));
			count = event_count(rings[1].fd);
			torn += live_read(rings[1].page) < count;
		}
		noise_stop();
	}

	fired = fired_total() - fired;
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(fired, stats_since(probes[i], before[i]).admitted);
		EXPECT_EQ(variant->period ? fired / variant->period : 0, samples[i]);
		if (variant->config1 & LIVE)
			EXPECT_EQ(fired, rings[i].page->offset);
		EXPECT_EQ(fired, event_count(rings[i].fd));
	}
	EXPECT_EQ(0, torn + totals().faults);
	ASSERT_LT(0, reached)
	TH_LOG("the last gap was after %s at %#lx", gap->mnemonic, gap->offset);
	TH_LOG("%d instructions interrupted, in %llu firings", reached, fired);
}

/* The loop fires with a size of 8, and the interrupts with a size of 16. */
static bool entry_is_whole(const struct sample *sample)
{
	struct {
		u64 common;
		uint32_t size, n, comm;
		uint16_t unreadable;
		u64 pid;
		uint16_t faults;
		uint8_t level;
	} entry;
	const char *raw = (const char *)&sample->record, *comm;

	memcpy(&entry, raw, sizeof(entry));
	comm = raw + (entry.comm & 0xffff);
	if (entry.faults != 1 << 3 || entry.unreadable)
		return false;
	/* An interrupt can land in any task. */
	if (entry.level != TASK)
		return entry.size == 16 && strlen(comm) + 1 == entry.comm >> 16;
	return entry.size == 8 && entry.n % 4 != 1 && entry.pid == getpid() &&
	       !strcmp(comm, "sweep");
}

TEST(fields_and_a_filter_are_exact_with_an_interrupt_at_every_instruction)
{
	static const char * const must_reach[] = {
		USUAL_ENTRIES, "swguard_tracepoint_hit_with_fields", "swguard_emit_guarded",
		"swguard_fetch_field", "swguard_probe_event_to_perf", "swguard_entry_write_values",
		"swguard_entry_write_marked", NULL
	};
	struct swg_noise noise = { .min_ns = 12000, .spread_ns = 12000, .size = 16, .watch = base };
	u64 fired = fired_total(), rejected = 0, samples = 0, torn = 0;
	struct sample sample;
	struct stats row;
	struct ring ring;
	int reached = -1;

	must(target_ioctl(SWG_LANDINGS, &fresh));
	ASSERT_EQ(0, probes("own=tracepoint:swg_tick %s if %s",
			    "size=$arg3:u32 n=$arg2:u32 c=$comm bad=+0($arg3):u16 pid=$pid",
			    "size == 16 || c == 'sweep' && (n & 2 || !(n & 1))"));
	ring = ring_map(must(event_open(own_event("own", PERF_SAMPLE_RAW), -1, 0)), PERF_SAMPLE_RAW,
			1024);
	/* No fetch of this probe faults, so its string takes the short way into the entry. */
	ASSERT_EQ(0, probes("plain=tracepoint:swg_tick c=$comm n=$arg2:u8 if n & 4"));
	ASSERT_EQ(0, probes("direct=tracepoint:swg_tick n=$arg2:u8 if n & 8"));
	trace_start("direct");
	trace_start("plain");
	trace_start("own");
	for (int round = 0; round < MAX_ROUNDS && (reached < 0 || round < 2); round++) {
		u64 last = totals().fired[HARDIRQ] + ROUND;

		while (totals().fired[HARDIRQ] < last) {
			must(target_ioctl(SWG_NOISE, &noise));
			must(FIRE(.count = 2000, .size = 8));
			noise_stop();
			rejected += 2000 / 4;
			for (; ring_next(&ring, &sample); samples++)
				torn += !entry_is_whole(&sample);
		}
		reached = covered(must_reach);
	}

	fired = fired_total() - fired;
	row = stats("own");
	EXPECT_EQ(rejected, row.filtered);
	EXPECT_EQ(fired - rejected, row.admitted);
	EXPECT_EQ(row.admitted, samples);
	EXPECT_EQ(0, torn + row.refused + row.missed + row.unsampled);
	ring_close(&ring);
	EXPECT_EQ(fired, stats("plain").admitted + stats("plain").filtered);
	EXPECT_EQ(fired, stats("direct").admitted + stats("direct").filtered);
	must(write_file(TRACING "/events/swguard/enable", "0"));
	must(probes("-own\n-plain\n-direct\n"));
	ASSERT_LT(0, reached)
	TH_LOG("the last gap was after %s at %#lx", gap->mnemonic, gap->offset);
	TH_LOG("%d instructions interrupted, in %llu firings", reached, fired);
}

/*
 * The kernel calls irq_enter_rcu() and irq_exit_rcu() at the level of the code that an interrupt
 * has landed in. A firing here hits probes that only count, in every way that a hit can.
 */
TEST(a_hit_that_only_counts_refuses_no_interrupt_at_any_instruction)
{
	static const char * const must_reach[] = {
		"swguard_tracepoint_hit", "swguard_call_table_hit", "swguard_kprobe_hit",
		"swguard_kretprobe_hit", "swguard_probe_list_hit", "swguard_get_watched",
		"swguard_emit", "swguard_sysret_hit", NULL
	};
	static const char * const lines[] = {
		"in=function:irq_enter_rcu", "out=function:irq_exit_rcu", "fn=function:swg_inner",
		"kp=kprobe:swg_target", "krp=kretprobe:swg_target", "sc=syscall:getppid",
		"few=tracepoint:swg_tick n=$arg2:u8 pid=$pid if n & 1 && pid != 0",
		"odd=tracepoint:swg_tick n=$arg2:u8 if n & 1 && n != 3",
		"sr=sysret:getppid a=$arg1:u8 ret=$retval if a == 1 && ret != 0",
	};
	static const char * const counted[] = {
		"fn", "kp", "krp", "few", "odd", "watched", "typed"
	};
	struct swg_noise noise = { .min_ns = 6000, .spread_ns = 6000, .watch = base };
	u64 interrupts = totals().fired[HARDIRQ], fired = fired_total();
	struct stats in, out, row;
	int reached = -1, target = must(open(TARGET, O_RDONLY)), fd;

	must(unload("swg_client"));
	must(load("swg_adopter", ""));
	for (int i = 0; i < ARRAY_SIZE(lines); i++)
		ASSERT_EQ(0, probes("%s", lines[i]));
	fd = must(event_open(sampling("fn", 1ULL << 40, SAMPLE_BASICS), -1, 0));
	must(target_ioctl(SWG_LANDINGS, &fresh));
	for (int round = 0; round < MAX_ROUNDS && reached < 0; round++) {
		u64 last = totals().fired[HARDIRQ] + ROUND;

		while (totals().fired[HARDIRQ] < last) {
			must(target_ioctl(SWG_NOISE, &noise));
			for (int i = 0; i < 1000; i++) {
				must(ioctl(target, SWG_FIRE, &(struct swg_fire){ .count = 2 }));
				syscall(SYS_getppid, i & 1);
			}
			noise_stop();
		}
		reached = covered(must_reach);
	}
	interrupts = totals().fired[HARDIRQ] - interrupts;
	fired = fired_total() - fired;
	in = stats("in");
	out = stats("out");
	EXPECT_LE(interrupts, in.level[TASK]);
	EXPECT_EQ(0, in.refused + out.refused) TH_LOG("%s", read_file(RECURSIONS));
	for (int i = 0; i < ARRAY_SIZE(counted); i++) {
		row = stats(counted[i]);
		EXPECT_EQ(fired, row.admitted + row.filtered + row.missed) TH_LOG("%s", counted[i]);
	}

	/* A true recursion is refused all the same, however the interrupts fall. */
	must(load("swg_client", ""));
	row = stats("fn");
	must(target_ioctl(SWG_NOISE, &noise));
	must(FIRE(.count = 20000, .flags = FIRE_RECURSE));
	noise_stop();
	EXPECT_EQ(20000, stats_since("fn", row).refused);
	EXPECT_EQ(20000, stats("few").refused);

	close(fd);
	must(probes("-*\ntp=tracepoint:swg_tick\n"));
	must(unload("swg_adopter"));
	ASSERT_LT(0, reached)
	TH_LOG("the last gap was after %s at %#lx", gap->mnemonic, gap->offset);
	TH_LOG("%d instructions interrupted, by %llu interrupts", reached, interrupts);
}

static void prepare(void)
{
	must(probes("tp=tracepoint:swg_tick"));
	base = read_number("/sys/module/swguard/sections/.kprobes.text");
}

SELFTEST_MAIN(prepare)
