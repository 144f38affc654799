// SPDX-License-Identifier: GPL-2.0
/* Functions and a tracepoint whose arguments have names and types. Does not need swguard.ko. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <swguard/kunit.h>

#include "named_abi.h"

#define CREATE_TRACE_POINTS
#include "named_trace.h"

/* Through a pointer, so that the compiler neither inlines nor clones the function. */
#define CALL(function, ...)						\
({									\
	static typeof(function) *pointer = function;			\
									\
	READ_ONCE(pointer)(__VA_ARGS__);				\
})

struct swg_large {
	long words[3];
};

struct swg_small {
	s16 left, right;
};

static struct dentry *file;
static unsigned long swg_calls;

static noinline void swg_nothing(void)
{
	WRITE_ONCE(swg_calls, swg_calls + 1);
}

static noinline int swg_with_things(struct swg_things *things, s8 tiny, u16 port, int word,
				    u32 uword, long wide)
{
	trace_swg_many(things, tiny, port, word, uword, wide, -7, "eight", 9);
	return word;
}

/* The same names, in other registers and with other types. */
static noinline const char *swg_with_others(long word, u8 tiny, struct swg_things *things)
{
	return things->text + word - word + tiny - tiny;
}

static noinline bool swg_with_none(int other)
{
	return other > 3;
}

static noinline long swg_by_value(struct swg_pair pair, int after, struct swg_large large,
				  struct swg_small small, long last)
{
	return pair.first + after + large.words[1] + small.right + last;
}

/* One register is left, and the pair needs two. */
static noinline long swg_spills(long a, long b, long c, long d, long e, struct swg_pair pair,
				long last)
{
	return a + b + c + d + e + pair.first + last;
}

static noinline long swg_misaligned(struct swg_odd odd, long last)
{
	return odd.word + last;
}

static noinline struct swg_pair swg_gives_pair(long first)
{
	return (struct swg_pair){ first, 2, -3 };
}

static noinline struct swg_large swg_gives_large(long first)
{
	return (struct swg_large){ { first, 2, 3 } };
}

static noinline long swg_variadic(int count, ...)
{
	return count + 5;
}

/* namesake.c has another. */
static noinline __used long swg_namesake(long first, int second)
{
	return first * second;
}

static noinline void swg_call_each(void *data)
{
	struct swg_things *things = data;
	struct swg_pair pair = { 11, 12, -13 };

	CALL(swg_nothing);
	CALL(swg_with_things, things, things->tiny, things->port, things->word, things->uword,
	     things->wide);
	CALL(swg_with_others, 1L << 40, 200, things);
	CALL(swg_with_none, 4);
	CALL(swg_by_value, pair, -14, (struct swg_large){ { 15, 16, 17 } },
	     (struct swg_small){ 18, -19 }, 20);
	CALL(swg_spills, 1, 2, 3, 4, 5, pair, 21);
	CALL(swg_misaligned, things->odd, 22);
	CALL(swg_gives_pair, 23);
	CALL(swg_gives_large, 24);
	CALL(swg_variadic, 1, 25L);
	barrier();	/* no tail call */
}

static long swg_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct swg_things *things = memdup_user((void __user *)arg, sizeof(*things));
	int err;

	if (IS_ERR(things))
		return PTR_ERR(things);
	things->self = things;
	things->text = things->comm;
	things->buffer = things->comm;
	things->call = swg_nothing;
	err = swguard_run_at(things->level, swg_call_each, things);
	kfree(things);
	return err;
}

static const struct file_operations swg_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = swg_ioctl,
};

static int __init swg_named_init(void)
{
	file = debugfs_create_file_unsafe("swg_named", 0600, NULL, NULL, &swg_fops);
	CALL(swg_with_others, -5, 6, &(struct swg_things){ .text = "at load" });
	return PTR_ERR_OR_ZERO(file);
}

static void __exit swg_named_exit(void)
{
	debugfs_remove(file);
}

module_init(swg_named_init);
module_exit(swg_named_exit);

MODULE_DESCRIPTION("Arguments with names and types, for swguard's selftests");
MODULE_LICENSE("GPL");
