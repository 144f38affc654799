// SPDX-License-Identifier: GPL-2.0
/* Every member of every struct of vmlinux has the offset, size and sign that pahole shows. */

#include "fixtures.h"
#include "layout_abi.h"

#define SHOWN_MAX	20

struct answer {
	u64 bit, bits;
	char sign;
};

static bool agrees(const struct swg_place *ours, const struct answer *theirs)
{
	return ours->bit == theirs->bit && ours->bits == theirs->bits &&
	       (theirs->sign == '?' || ours->is_signed == theirs->sign - '0');
}

static int read_some(FILE *table, struct swg_question *questions, struct answer *answers)
{
	int n = 0;

	memset(questions, 0, SWG_QUESTIONS * sizeof(*questions));
	while (n < SWG_QUESTIONS &&
	       fscanf(table, "%79s %u %u %u %255s %llu %llu %c", questions[n].tag,
		      &questions[n].is_typedef, &questions[n].size, &questions[n].nth,
		      questions[n].path, &answers[n].bit, &answers[n].bits, &answers[n].sign) == 8)
		n++;
	return n;
}

TEST(every_member_is_where_pahole_has_it)
{
	static struct swg_question questions[SWG_QUESTIONS];
	static struct answer answers[SWG_QUESTIONS];
	FILE *table = fopen("/tests/layouts.txt", "r");
	int fd, count, total = 0, wrong = 0;

	ASSERT_NE(NULL, table);
	must(load("swg_layout", ""));
	fd = must(open("/sys/kernel/debug/swg_layout", O_RDONLY));
	for (; (count = read_some(table, questions, answers)); total += count) {
		must(ioctl(fd, SWG_ASK, questions));
		for (int i = 0; i < count; i++) {
			const struct swg_question *ours = &questions[i];

			if (!ours->err && agrees(&ours->declared, &answers[i]) &&
			    agrees(&ours->read, &answers[i]))
				continue;
			if (wrong++ < SHOWN_MAX)
				printf("# %s %s: error %d, %llu+%llu sign %u; not %llu+%llu %c\n",
				       ours->tag, ours->path, ours->err, ours->read.bit,
				       ours->read.bits, ours->read.is_signed, answers[i].bit,
				       answers[i].bits, answers[i].sign);
		}
	}
	close(fd);
	must(unload("swg_layout"));
	printf("# %d members\n", total);
	EXPECT_TRUE(feof(table));
	EXPECT_LT(30000, total);
	EXPECT_EQ(0, wrong);
}

SELFTEST_MAIN(modules_load)
