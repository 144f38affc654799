// SPDX-License-Identifier: GPL-2.0
/* The BTF reader, and names in it: by example, and by fuzzing the file and the line together. */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core/registry.h"
#include "sample_btf.h"

static unsigned int fuzz_files = 10000;
module_param(fuzz_files, uint, 0400);
MODULE_PARM_DESC(fuzz_files, "How many damaged BTF files to generate");

#define PICK(state, array)	((array)[support_random(state, ARRAY_SIZE(array))])

#define NEED_KNOWN_ABI(test)							\
do {										\
	if (!IS_ENABLED(CONFIG_X86_64) && !IS_ENABLED(CONFIG_ARM64))		\
		kunit_skip(test, "the sample is that of x86-64 and arm64");	\
} while (0)

/* A kind whose fetches tell the word of their argument. */
static const struct swguard_kind kind = {
	.name = "sample", .nr_args = 8, .why_no_more_args = "", .argument_base = SWGUARD_BASE_SAVED,
	.retval_base = SWGUARD_BASE_RETURN_REG,
};

struct fixture {
	struct sample_file file;
	struct swguard_btf btf;
	char cause[SWGUARD_CAUSE_MAX];
};

static struct swguard_fields *compile(struct fixture *fixture, const struct swguard_btf *btf,
				      u32 proto, const char *tail)
{
	struct swguard_signature signature = { .btf = btf };
	struct swguard_target target = SWGUARD_NO_TARGET;
	const char *wrong, *cause = "";
	struct swguard_fields *fields;

	target.tail = tail;
	swguard_signature_set_proto(&signature, proto);
	mutex_lock(&swguard_registry_mutex);
	fields = sample_compile(&kind, &target, &signature, &wrong, &cause);
	strscpy(fixture->cause, cause, sizeof(fixture->cause));
	mutex_unlock(&swguard_registry_mutex);
	return fields;
}

static void a_name_becomes_what_its_offsets_would(struct kunit *test)
{
	static const char * const pairs[][2] = {
		{ "node->next->next->name", "name=+0(+8(+0(+0($arg1)))):string" },
		{ "node->colour", "colour=+36($arg1):s32" },
		{ "node->a node->b", "a=+40($arg1):s32 b=+40($arg1):s64" },
		{ "node->counts[3]", "counts=+60($arg1):s32" },
		{ "node->counts", "counts=+48($arg1):s32[4]" },
		{ "node->pair.y", "y=+72($arg1):s32" },
		{ "node->other->y", "y=+8(+80($arg1)):s32" },
		{ "node->other[-2].y", "y=-24(+80($arg1)):s32" },
		{ "node[1].next", "next=+96($arg1)" },
		{ "node->call", "call=+88($arg1):symbol" },
		{ "name[2]", "name=+2($arg4):u8" },
		{ "+4(node->counts):u16", "counts=+52($arg1):u16" },
		{ "count if count == BLUE", "count=$arg3:s32 if count == -2" },
		{ "node if node == HUGE", "node=$arg1 if node == 0x10000000000" },
	};
	struct fixture *fixture = test->priv;
	struct swguard_fields *named, *plain;
	size_t i;

	NEED_KNOWN_ABI(test);
	for (i = 0; i < ARRAY_SIZE(pairs); i++) {
		named = compile(fixture, &fixture->btf, SAMPLE_PROTO, pairs[i][0]);
		KUNIT_ASSERT_FALSE_MSG(test, IS_ERR(named), "%s", fixture->cause);
		plain = compile(fixture, &fixture->btf, SAMPLE_PROTO, pairs[i][1]);
		KUNIT_ASSERT_FALSE_MSG(test, IS_ERR(plain), "%s", fixture->cause);
		named->uses = plain->uses;
		KUNIT_EXPECT_TRUE_MSG(test, swguard_fields_equal(named, plain), "%s", pairs[i][0]);
		kvfree(named);
		kvfree(plain);
	}
}

static void a_wrong_name_is_refused_with_its_reason(struct kunit *test)
{
	static const char * const rows[][2] = {
		{ "cuont", "at cuont: sample has no such argument; nearest: count," },
		{ "node->nmae", "at nmae: struct node has no such member; nearest: name," },
		{ "node->pair.z", "at z: struct pair has no such member; nearest: x, y" },
		{ "node.next", "is a pointer" },
		{ "node->pair->x", "use . and not ->" },
		{ "count->x", "is no pointer" },
		{ "node->counts[4]", "at [4]: the array has 4 elements" },
		{ "node->counts[-1]", "the array has 4 elements" },
		{ "node->low[0]", "no array or pointer" },
		{ "node->low:string", "has no address" },
		{ "+0(node->a)", "too narrow" },
		{ "node[99999999].a", "at most 32 bits" },
		{ "node->next->a node->a", "another field is named a: begin with FIELD=" },
		{ "if node->counts == 1", "an array cannot be compared" },
		{ "if node->comm == 1", "one side is a string" },
		{ "if count == BLEU", "nearest: BLUE" },
		{ "if node->a > 0x100000000", "cannot hold" },
		{ "if RED == 1", "needs a field or a fetch" },
		{ "name:bytes(name)", "a length is a number" },
		{ "count $arg*", "another field is named count" },
	};
	struct fixture *fixture = test->priv;
	struct swguard_fields *fields;
	size_t i;

	NEED_KNOWN_ABI(test);
	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		fields = compile(fixture, &fixture->btf, SAMPLE_PROTO, rows[i][0]);
		KUNIT_EXPECT_EQ_MSG(test, PTR_ERR_OR_ZERO(fields), -EINVAL, "%s", rows[i][0]);
		KUNIT_EXPECT_TRUE_MSG(test, strstr(fixture->cause, rows[i][1]), "%s: %s",
				      rows[i][0], fixture->cause);
		if (!IS_ERR(fields))
			kvfree(fields);
	}
}

static void a_file_that_is_cut_short_is_refused(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct swguard_btf btf;
	size_t size;
	void *copy;

	for (size = 0; size < fixture->file.size; size++) {
		copy = kmemdup(fixture->file.words, size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, copy);
		KUNIT_EXPECT_EQ_MSG(test, swguard_btf_init(&btf, copy, size, NULL), -EBADMSG, "%zu",
				    size);
		kfree(copy);
	}
}

/* Most words are ids, offsets of strings or counts, so a small number is likeliest to be used. */
static void damage(u32 *state, struct sample_file *file)
{
	static const u32 edges[] = {
		0, 1, 63, 64, 0xffff, 0xffffff, 0x7fffffff, 0x80000000, U32_MAX
	};
	u32 *word = &file->words[support_random(state, file->size / sizeof(u32))];

	switch (support_random(state, 5)) {
	case 0:
		*word = PICK(state, edges);
		break;
	case 1:
		*word ^= BIT(support_random(state, 32));
		break;
	case 2:
		*word = support_random(state, 22) << 24 | (*word & 0x80ffffff);
		break;
	default:
		*word = support_random(state, 44);
	}
}

static void generate_line(u32 *state, char *line, size_t size)
{
	static const char * const starts[] = {
		"node", "node", "node->next", "node->next", "pair", "count", "name", "$arg2",
		"$retval",
	};
	static const char * const steps[] = {
		"->next", "->name", "->comm", "->low", "->high", "->colour", "->a", "->b",
		"->counts", "->pair", "->other", "->call", ".x", ".y", "->y", "[0]", "[3]", "[-1]",
	};
	static const char * const ends[] = {
		"", "", "", "", ":s64", ":u8", ":string", ":be16", ":b3@6/16", ":x32[3]", ":char",
		":bytes(count)", ":string[2]", " $arg*", " if f == BLUE", " if f < node->low",
		" if f == 'a'", " if f & HUGE", " if f ~ name", " if f != NOSUCH",
	};
	size_t len = scnprintf(line, size, "f=%s", PICK(state, starts));
	int n;

	for (n = support_random(state, 3); n; n--)
		len += scnprintf(line + len, size - len, "%s", PICK(state, steps));
	scnprintf(line + len, size - len, "%s", PICK(state, ends));
}

/* Returns how many lines were taken. */
static unsigned int try_lines(struct kunit *test, u32 *state, const struct swguard_btf *btf)
{
	unsigned int taken = 0, i;
	struct swguard_fields *fields;
	char line[128];

	for (i = 0; i < 4; i++) {
		generate_line(state, line, sizeof(line));
		fields = compile(test->priv, btf, btf->first_id - 1 + SAMPLE_PROTO, line);
		if (IS_ERR(fields))
			continue;
		KUNIT_EXPECT_TRUE_MSG(test, sample_fields_are_safe(fields), "%s", line);
		kvfree(fields);
		taken++;
	}
	return taken;
}

/* Each file fills its allocation, so that KASAN sees any read past it. Some are a module's. */
static void a_damaged_file_is_refused_or_gives_safe_fields(struct kunit *test)
{
	struct sample_file *file = kunit_kzalloc(test, sizeof(*file), GFP_KERNEL);
	struct fixture *fixture = test->priv;
	unsigned int opened = 0, taken = 0, i, n;
	u32 state = support_seed(test);
	struct swguard_btf btf;
	void *copy;

	NEED_KNOWN_ABI(test);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, file);
	for (i = 0; i < fuzz_files; i++) {
		*file = fixture->file;
		for (n = 1 + support_random(&state, 6); n; n--)
			damage(&state, file);
		copy = kmemdup(file->words, file->size, GFP_KERNEL);
		KUNIT_ASSERT_NOT_ERR_OR_NULL(test, copy);
		if (!swguard_btf_init(&btf, copy, file->size, i % 4 ? NULL : &fixture->btf)) {
			opened++;
			taken += try_lines(test, &state, &btf);
			swguard_btf_uninit(&btf);
		}
		kfree(copy);
		cond_resched();
	}
	KUNIT_EXPECT_GT(test, opened, fuzz_files / 4);
	KUNIT_EXPECT_GT(test, taken, fuzz_files / 8);
	kunit_info(test, "%u files, %u of them opened, %u lines taken\n", i, opened, taken);
}

static int btf_init(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	if (!fixture)
		return -ENOMEM;
	test->priv = fixture;
	sample_file_init(&fixture->file);
	return swguard_btf_init(&fixture->btf, fixture->file.words, fixture->file.size, NULL);
}

static void btf_exit(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	if (fixture)
		swguard_btf_uninit(&fixture->btf);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_name_becomes_what_its_offsets_would),
	KUNIT_CASE(a_wrong_name_is_refused_with_its_reason),
	KUNIT_CASE(a_file_that_is_cut_short_is_refused),
	KUNIT_CASE(a_damaged_file_is_refused_or_gives_safe_fields),
	{}
};

struct kunit_suite swguard_btf_suite = {
	.name = "swguard_btf",
	.init = btf_init,
	.exit = btf_exit,
	.test_cases = cases,
};
