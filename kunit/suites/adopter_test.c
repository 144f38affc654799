// SPDX-License-Identifier: GPL-2.0
/* What a module that adopts the guard uses: scopes, watched and named gets, and typed probes. */

#include "core/probe.h"
#include "support.h"

static DEFINE_SWGUARD(guard);

#define for_each_level(level)	for (level = 0; level < SWGUARD_NR_LEVELS; level++)

#define RUN_AT(test, level, fn, arg)						\
do {										\
	if (swguard_run_at(level, fn, arg))					\
		kunit_skip(test, "this machine cannot enter level %d", level);	\
} while (0)

static bool is_held(void)
{
	SWGUARD_SCOPED(rctx, &guard);

	return rctx < 0;
}

enum way_out { BY_END, BY_RETURN, BY_BREAK, BY_GOTO, NR_WAYS_OUT };

struct scope {
	enum way_out way;
	int evaluations, rctx, leaked_depth;
	bool held_inside, held_after_refusal, held_after;
};

static struct swguard __percpu *counted_guard(struct scope *scope)
{
	scope->evaluations++;
	return &guard;
}

static void leave_scope(struct scope *scope)
{
	do {
		SWGUARD_SCOPED(rctx, counted_guard(scope));

		scope->rctx = rctx;
		scope->held_inside = is_held();
		scope->held_after_refusal = is_held();
		if (scope->way == BY_RETURN)
			return;
		if (scope->way == BY_BREAK)
			break;
		if (scope->way == BY_GOTO)
			goto out;
	} while (0);
out:
	barrier();
}

static void enter_scope(void *data)
{
	struct scope *scope = data;
	int before = preempt_count();

	leave_scope(scope);
	scope->leaked_depth = preempt_count() - before;
	scope->held_after = is_held();
}

static void a_scope_puts_however_it_is_left_and_only_if_admitted(struct kunit *test)
{
	enum way_out way;
	int level;

	for_each_level(level) {
		for (way = 0; way < NR_WAYS_OUT; way++) {
			struct scope scope = { .way = way };

			RUN_AT(test, level, enter_scope, &scope);
			KUNIT_EXPECT_EQ(test, scope.rctx, level);
			KUNIT_EXPECT_EQ(test, scope.evaluations, 1);
			KUNIT_EXPECT_TRUE(test, scope.held_inside && scope.held_after_refusal);
			KUNIT_EXPECT_FALSE(test, scope.held_after);
			KUNIT_EXPECT_EQ(test, scope.leaked_depth, 0);
		}
	}
}

/* A get for one probe, and under its hold a get for the other, and an emit of the other. */
struct pair {
	struct swguard_probe *outer, *inner;
	int first, second;
	bool emitted;
};

static noinline void watch_twice(void *data)
{
	struct pair *pair = data;

	pair->first = pair->outer ? swguard_get_watched(&guard, pair->outer) : swguard_get(&guard);
	pair->second = swguard_get_watched(&guard, pair->inner);
	pair->emitted = swguard_emit(pair->inner, NULL, 0);
	swguard_put(&guard, pair->first);
}

static noinline void name_twice(void *data)
{
	struct pair *pair = data;

	pair->first = swguard_get_recursion_context_for(pair->outer);
	pair->second = swguard_get_recursion_context_for(pair->inner);
	pair->emitted = swguard_emit(pair->inner, NULL, 0);
	swguard_put_recursion_context(pair->first);
}

/* support_tally() has cut the text into lines. The frames follow their row. */
static bool stack_has(const char *line, const char *function)
{
	while (*(line += strlen(line) + 1) == '\t')
		if (strstr(line, function))
			return true;
	return false;
}

/* The probe SUPPORT_PROBE has one row at this level, with this count and holder. */
static void expect_row(struct kunit *test, int level, u64 count, const char *holder)
{
	struct tally tally = support_tally(test, swguard_level_name(level), SUPPORT_PROBE);

	KUNIT_ASSERT_EQ(test, tally.rows, 1);
	KUNIT_EXPECT_EQ(test, tally.count, count);
	KUNIT_EXPECT_STREQ(test, strrchr(tally.last_row, ' ') + 1, holder);
	if (IS_ENABLED(CONFIG_STACKTRACE) && IS_ENABLED(CONFIG_KALLSYMS))
		KUNIT_EXPECT_TRUE(test, stack_has(tally.last_row, "_twice+"));
}

static void a_watched_get_is_a_hit_and_blocks_no_probe(struct kunit *test)
{
	struct pair pair = { swguard_probe_create("kunit_holder"), test->priv };
	int level;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pair.outer);
	for (level = 0; level < SWGUARD_NR_LEVELS && !swguard_run_at(level, watch_twice, &pair);
	     level++) {
		KUNIT_EXPECT_EQ(test, pair.first, level);
		KUNIT_EXPECT_EQ(test, pair.second, -1);
		KUNIT_EXPECT_TRUE(test, pair.emitted);
		KUNIT_EXPECT_EQ(test, support_stats(test, "kunit_holder").level[level], 1);
		KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[level], 1);
		KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).refused, level + 1);
		expect_row(test, level, 1, "kunit_holder");
	}
	swguard_probe_destroy(pair.outer);
	if (level < SWGUARD_NR_LEVELS)
		kunit_skip(test, "this machine cannot enter level %d", level);
}

static void a_plain_get_of_a_watched_guard_is_an_unknown_holder(struct kunit *test)
{
	struct pair pair = { .inner = test->priv };
	u64 before = swguard_refusals(&guard, SWGUARD_TASK);

	watch_twice(&pair);
	expect_row(test, SWGUARD_TASK, 1, "[unknown]");
	KUNIT_EXPECT_EQ(test, swguard_refusals(&guard, SWGUARD_TASK), before + 1);
}

static void the_shared_guard_does_not_refuse_a_watched_get(struct kunit *test)
{
	int shared = swguard_get_recursion_context();
	int own = swguard_get_watched(&guard, test->priv);

	if (own >= 0)
		swguard_put(&guard, own);
	swguard_put_recursion_context(shared);
	KUNIT_EXPECT_EQ(test, own, SWGUARD_TASK);
	KUNIT_EXPECT_EQ(test, support_stats(test, SUPPORT_PROBE).level[SWGUARD_TASK], 1);
}

static void a_get_for_a_probe_counts_only_refusals_and_names_the_holder(struct kunit *test)
{
	struct pair pair = { swguard_probe_create("kunit_holder"), test->priv };
	u64 direct = support_stats(test, "[direct]").refused;
	int level;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pair.outer);
	for (level = 0; level < SWGUARD_NR_LEVELS && !swguard_run_at(level, name_twice, &pair);
	     level++) {
		KUNIT_EXPECT_EQ(test, pair.first, level);
		KUNIT_EXPECT_EQ(test, pair.second, -1);
		KUNIT_EXPECT_FALSE(test, pair.emitted);
		KUNIT_EXPECT_EQ(test, support_stats(test, "kunit_holder").level[level], 0);
		expect_row(test, level, 2, "kunit_holder");
	}
	KUNIT_EXPECT_EQ(test, support_stats(test, "[direct]").refused, direct);
	swguard_probe_destroy(pair.outer);
	if (level < SWGUARD_NR_LEVELS)
		kunit_skip(test, "this machine cannot enter level %d", level);
}

enum colour { RED, GREEN };
enum tilt { LEFT = -1, RIGHT = 1 };

struct every_type {
	u8 byte;
	s8 tiny;
	s16 half;
	unsigned long word;
	const pid_t pid;
	bool flag;
	enum colour colour;
	enum tilt tilt;
	__be32 wire;
	const char *pointer;
	void (*function)(void);
	char text[16], eight[8];
	const char fixed[4];
	struct {
		loff_t pos;
	} head;
};

#define ROW(member, size, type) \
	{ SWGUARD_FIELD(struct every_type, member), size, SWGUARD_FIELD_##type }

static void a_field_has_the_size_and_sign_of_its_member(struct kunit *test)
{
	static const struct {
		struct swguard_field field;
		size_t size;
		enum swguard_field_type type;
	} rows[] = {
		ROW(byte, 1, UNSIGNED), ROW(tiny, 1, SIGNED), ROW(half, 2, SIGNED),
		ROW(word, sizeof(long), UNSIGNED), ROW(pid, 4, SIGNED), ROW(flag, 1, UNSIGNED),
		ROW(colour, 4, UNSIGNED), ROW(tilt, 4, SIGNED), ROW(wire, 4, UNSIGNED),
		ROW(pointer, sizeof(long), HEX), ROW(function, sizeof(long), HEX),
		ROW(text, 16, TEXT), ROW(eight, 8, TEXT), ROW(fixed, 4, TEXT),
		ROW(head.pos, 8, SIGNED),
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct swguard_field *field = &rows[i].field;

		KUNIT_EXPECT_EQ_MSG(test, field->size, rows[i].size, "%s", field->name);
		KUNIT_EXPECT_EQ_MSG(test, field->type, rows[i].type, "%s", field->name);
	}
	KUNIT_EXPECT_EQ(test, rows[i - 1].field.offset, offsetof(struct every_type, head));
}

static int try_typed(const char *name, const struct swguard_field *fields, size_t nr)
{
	struct swguard_probe *probe = swguard_probe_create_typed(name, fields, nr);

	swguard_probe_destroy(probe);
	return PTR_ERR_OR_ZERO(probe);
}

static void a_typed_probe_has_its_fields_checked(struct kunit *test)
{
	static const struct {
		struct swguard_field field;
		int err;
	} rows[] = {
		{ { "last", 1020, 4, SWGUARD_FIELD_HEX }, 0 },
		{ { "all", 0, 1024, SWGUARD_FIELD_TEXT }, 0 },
		{ { "level", 0, 1, SWGUARD_FIELD_SIGNED }, 0 },
		{ { "name_of_exactly_32_characters___", 0, 1, SWGUARD_FIELD_HEX }, 0 },
		{ { "name_of_exactly_33_characters____", 0, 1, SWGUARD_FIELD_HEX }, -EINVAL },
		{ { "first", 0, 1, SWGUARD_FIELD_HEX }, -EINVAL },
		{ { "common_pid", 0, 4, SWGUARD_FIELD_SIGNED }, -EINVAL },
		{ { "element[0]", 0, 4, SWGUARD_FIELD_SIGNED }, -EINVAL },
		{ { NULL, 0, 4, SWGUARD_FIELD_SIGNED }, -EINVAL },
		{ { "odd", 0, 3, SWGUARD_FIELD_UNSIGNED }, -EINVAL },
		{ { "wide", 0, 16, SWGUARD_FIELD_UNSIGNED }, -EINVAL },
		{ { "empty", 0, 0, SWGUARD_FIELD_TEXT }, -EINVAL },
		{ { "untyped", 0, 4 }, -EINVAL },
		{ { "late", 1021, 4, SWGUARD_FIELD_HEX }, -E2BIG },
		{ { "wraps", SIZE_MAX, 2, SWGUARD_FIELD_HEX }, -E2BIG },
		{ { "huge", 0, 65537, SWGUARD_FIELD_TEXT }, -E2BIG },
	};
	static struct swguard_field fields[65];
	static char names[ARRAY_SIZE(fields)][4];
	size_t i;

	fields[0] = (struct swguard_field){ "first", 0, 8, SWGUARD_FIELD_UNSIGNED };
	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		fields[1] = rows[i].field;
		KUNIT_EXPECT_EQ_MSG(test, try_typed("kunit_typed", fields, 2), rows[i].err,
				    "row %zu", i);
	}
	KUNIT_EXPECT_EQ(test, try_typed("kunit_typed", fields, 0), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_typed("kunit_typed", NULL, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_typed("SWGuard", fields, 1), -EINVAL);
	KUNIT_EXPECT_EQ(test, try_typed(SUPPORT_PROBE, fields, 1), -EEXIST);
	for (i = 0; i < ARRAY_SIZE(fields); i++) {
		snprintf(names[i], sizeof(names[i]), "f%zu", i);
		fields[i] = (struct swguard_field){ names[i], i, 1, SWGUARD_FIELD_HEX };
	}
	KUNIT_EXPECT_EQ(test, try_typed("kunit_typed", fields, 64), 0);
	KUNIT_EXPECT_EQ(test, try_typed("kunit_typed", fields, 65), -E2BIG);
}

/* The put comes late, as if it had been forgotten. Runs on one CPU throughout. */
static long destroy_under_a_hold(void *data)
{
	struct pair *pair = data;

	pair->first = swguard_get_watched(&guard, pair->outer);
	preempt_enable();
	swguard_probe_destroy(pair->outer);
	rcu_barrier();
	pair->second = swguard_get_watched(&guard, pair->inner);
	preempt_disable();
	swguard_put(&guard, pair->first);
	return 0;
}

static void a_probe_may_be_destroyed_while_a_guard_is_held_in_its_name(struct kunit *test)
{
	struct pair pair = { .outer = swguard_probe_create("kunit_gone"), .inner = test->priv };
	struct tally tally;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, pair.outer);
	work_on_cpu(0, destroy_under_a_hold, &pair);
	KUNIT_EXPECT_EQ(test, pair.first, 0);
	KUNIT_EXPECT_EQ(test, pair.second, -1);
	tally = support_tally(test, "task", SUPPORT_PROBE);
	KUNIT_ASSERT_EQ(test, tally.rows, 1U);
	KUNIT_EXPECT_TRUE(test, strstr(tally.last_row, " [unknown]"));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_scope_puts_however_it_is_left_and_only_if_admitted),
	KUNIT_CASE(a_watched_get_is_a_hit_and_blocks_no_probe),
	KUNIT_CASE(a_plain_get_of_a_watched_guard_is_an_unknown_holder),
	KUNIT_CASE(a_probe_may_be_destroyed_while_a_guard_is_held_in_its_name),
	KUNIT_CASE(the_shared_guard_does_not_refuse_a_watched_get),
	KUNIT_CASE(a_get_for_a_probe_counts_only_refusals_and_names_the_holder),
	KUNIT_CASE(a_field_has_the_size_and_sign_of_its_member),
	KUNIT_CASE(a_typed_probe_has_its_fields_checked),
	{}
};

struct kunit_suite swguard_adopter_suite = {
	.name = "swguard_adopter",
	.init = support_create_probe,
	.exit = support_destroy_probe,
	.test_cases = cases,
};
