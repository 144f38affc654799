// SPDX-License-Identifier: GPL-2.0
/* Each way of running a filter gives what the values of its two sides say, whatever their types. */

#include "fixtures.h"
#include "things.h"

#define TARGET_OF_THINGS	"function:swg_with_things"

static const char * const ops[] = { "==", "!=", "<", "<=", ">", ">=", "&" };

static bool holds(__int128 left, int op, __int128 right)
{
	const bool results[] = {
		left == right, left != right, left < right, left <= right, left > right,
		left >= right, (u64)(left & right)
	};

	return results[op];
}

/* Each bit-field, member and argument takes its low bits of one pattern. */
static struct swg_things things_from(long long bits)
{
	return (struct swg_things){
		.tiny = bits, .byte = bits, .half = bits, .port = bits, .word = bits, .uword = bits,
		.wide = bits, .uwide = bits, .low = bits, .mid = bits, .high = bits,
		.odd.across = bits,
	};
}

static const long long patterns[] = {
	0, 1, 2, 3, 4, -1, -2, -3, -4, 100, 127, 128, 255, 0x7fff, 0x8000, 0x0201, INT32_MAX,
	INT32_MIN, UINT32_MAX, 1LL << 39, INT64_MAX, INT64_MIN,
};

#define SIDES(side)									\
	/* Registers, which the first shortcut takes. */				\
	side("tiny", t->tiny) side("port", t->port) side("word", t->word)		\
	side("uword", t->uword) side("wide", t->wide) side("word:s64", t->word)		\
	side("uword:s64", t->uword) side("tiny:u32", (uint32_t)t->tiny)			\
	side("word:s8", (int8_t)t->word) side("word:b5@2/32", t->word >> 2 & 31)	\
	/* Memory, which the second takes. */						\
	side("things->byte", t->byte) side("things->half", t->half)			\
	side("things->self->word", t->word) side("things->uwide", t->uwide)		\
	side("things->low", t->low) side("things->mid", t->mid)				\
	side("things->high", (long long)t->high) side("things->low:u16", (uint16_t)t->low)	\
	side("things->odd.across", (long long)t->odd.across)				\
	/* Neither takes this. */							\
	side("things->port:be16", __builtin_bswap16(t->port))

#define TEXT_OF(text, value)	text,
#define VALUE_OF(text, value)	value,

static const char * const sides[] = { SIDES(TEXT_OF) };

static __int128 value_of(int side, const struct swg_things *t)
{
	const __int128 values[] = { SIDES(VALUE_OF) };

	return values[side];
}

/* A side of -1 is the constant. */
struct trial {
	int left, op, right;
	__int128 constant;
};

static void print_side(FILE *out, const struct trial *trial, int side)
{
	if (side >= 0)
		fputs(sides[side], out);
	else if (trial->constant < 0)
		fprintf(out, "%lld", (long long)trial->constant);
	else
		fprintf(out, "%llu", (u64)trial->constant);
}

static __int128 value_in(const struct trial *trial, int side, const struct swg_things *things)
{
	return side < 0 ? trial->constant : value_of(side, things);
}

/* With @prefix, a comparison that no shortcut takes comes first, so that all run the long way. */
static void run_trials(struct __test_metadata *_metadata, const struct trial *trials, int count,
		       const char *prefix)
{
	char *lines, *table;
	size_t size;
	FILE *out = open_memstream(&lines, &size);

	for (int i = 0; i < count; i++) {
		fprintf(out, "t%d=" TARGET_OF_THINGS " if %s", i, prefix);
		print_side(out, &trials[i], trials[i].left);
		fprintf(out, " %s ", ops[trials[i].op]);
		print_side(out, &trials[i], trials[i].right);
		fputc('\n', out);
	}
	fclose(out);
	probes_reset();
	ASSERT_EQ(0, probes("%s", lines)) TH_LOG("%s", read_file(ERROR_LOG));
	for (int n = 0; n < ARRAY_SIZE(patterns); n++)
		must(call_with(things_from(patterns[n])));

	table = read_file(STATS);
	for (int i = 0; i < count; i++) {
		const char *line = strsep(&lines, "\n");
		struct stats row;
		int wanted = 0;

		for (int n = 0; n < ARRAY_SIZE(patterns); n++) {
			struct swg_things things = things_from(patterns[n]);

			wanted += holds(value_in(&trials[i], trials[i].left, &things), trials[i].op,
					value_in(&trials[i], trials[i].right, &things));
		}
		ASSERT_TRUE(stats_parse(strstr(table, text("\nt%d ", i)) + 1, &row));
		EXPECT_EQ(wanted, row.admitted) TH_LOG("%s", line);
		EXPECT_EQ(ARRAY_SIZE(patterns) - wanted, row.filtered) TH_LOG("%s", line);
	}
}

TEST(a_value_and_a_constant_compare_as_numbers)
{
	static const long long picks[] = { -3, 100 };
	static struct trial trials[ARRAY_SIZE(sides) * ARRAY_SIZE(ops) * ARRAY_SIZE(picks)];
	int count = 0;

	NEED_NAMES();
	for (int side = 0; side < ARRAY_SIZE(sides); side++) {
		for (int i = 0; i < ARRAY_SIZE(ops) * ARRAY_SIZE(picks); i++) {
			struct swg_things things = things_from(picks[i / ARRAY_SIZE(ops)]);
			bool swapped = (side + i) % 2;

			trials[count++] = (struct trial){
				swapped ? -1 : side, i % ARRAY_SIZE(ops), swapped ? side : -1,
				value_of(side, &things)
			};
		}
	}
	run_trials(_metadata, trials, count, "");
	run_trials(_metadata, trials, count, "word == word && ");
}

/* No value of the narrow fetch equals such a constant, but some are less and some are not. */
TEST(a_constant_may_be_beyond_a_value_that_a_wider_type_shows)
{
	static const struct { int side; long long constant; } rows[] = {
		{ 5, 1LL << 40 }, { 5, -(1LL << 40) }, { 6, -1 }, { 6, 1LL << 32 }, { 7, 1000 },
		{ 14, 4 }, { 14, -5 }, { 15, 128 }, { 17, 300 },
	};
	static struct trial trials[ARRAY_SIZE(rows) * ARRAY_SIZE(ops)];

	NEED_NAMES();
	for (int i = 0; i < ARRAY_SIZE(trials); i++)
		trials[i] = (struct trial){
			rows[i / ARRAY_SIZE(ops)].side, i % ARRAY_SIZE(ops), -1,
			rows[i / ARRAY_SIZE(ops)].constant
		};
	run_trials(_metadata, trials, ARRAY_SIZE(trials), "");
}

TEST(two_values_compare_as_numbers)
{
	static struct trial trials[ARRAY_SIZE(sides) * ARRAY_SIZE(ops)];

	NEED_NAMES();
	for (int i = 0; i < ARRAY_SIZE(trials); i++)
		trials[i] = (struct trial){
			i / ARRAY_SIZE(ops), i % ARRAY_SIZE(ops), (i * 3 + 1) % ARRAY_SIZE(sides)
		};
	run_trials(_metadata, trials, ARRAY_SIZE(trials), "");
}

TEST(strings_names_and_the_kernels_own_words_compare)
{
	static const struct { const char *filter; bool passes; } rows[] = {
		{ "things->comm == 'fifteen letters'", true },
		{ "things->comm == 'fifteen letters, and cut'", true },
		{ "things->comm == 'fifteen'", false },
		{ "things->text != 'fifteen'", true },
		{ "things->text == 'fifteen letters!'", false },
		{ "things->buffer ~ 'fif*'", true },
		{ "things->text ~ 'fif*x'", false },
		{ "things->text ~ '!fif*s'", false },
		{ "things->full == 'full'", true },
		{ "things->full == 'fullfifteen letters'", false },
		{ "things->full ~ 'ful?'", true },
		{ "'full' == things->full", true },
		{ "things->text == things->comm", true },
		{ "things->full == things->comm", false },
		{ "things->text == things->self", false },
		{ "things->text != 0", true },
		{ "things->self == NULL", false },
		{ "things->text[0] == 'f'", true },
		{ "things->colour == SWG_BLUE", true },
		{ "SWG_RED > things->colour", true },
		{ "word == -EINVAL", true },
		{ "uword == -1", true },
		{ "$level == hardirq", true },
		{ "task != $level", true },
		{ "$level > softirq", true },
		{ "things->call == swg_nothing", true },
		{ "$caller.function == swg_call_each", true },
		{ "$func.function != swg_with_things", false },
		{ "cpu == $cpu", true },
		{ "common_pid == $current->pid", true },
		{ "comm == $current->comm", true },
		{ "things->wild >= -4095", true },
		{ "$caller:symstr ~ 'swg_call_each+*'", true },
	};
	static const char * const prefixes[] = { "", "word == word && " };
	char *lines;
	size_t size;
	FILE *out = open_memstream(&lines, &size);

	NEED_NAMES();
	for (int i = 0; i < 2 * ARRAY_SIZE(rows); i++)
		fprintf(out, "t%d=" TARGET_OF_THINGS " if %s%s\n", i, prefixes[i % 2],
			rows[i / 2].filter);
	fclose(out);
	probes_reset();
	ASSERT_EQ(0, probes("%s", lines)) TH_LOG("%s", read_file(ERROR_LOG));
	must(CALL_WITH(.full = "full", .comm = "fifteen letters", .colour = SWG_BLUE,
		       .word = -EINVAL, .uword = -1, .wild = (void *)-2L, .level = HARDIRQ));
	for (int i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		struct stats row = stats(text("t%d", i));

		EXPECT_EQ(1, rows[i / 2].passes ? row.admitted : row.filtered)
			TH_LOG("%s%s", prefixes[i % 2], rows[i / 2].filter);
	}
}

SELFTEST_MAIN(things_load)
