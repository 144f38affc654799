// SPDX-License-Identifier: GPL-2.0
/*
 * Calls that nest in any way. A write to debugfs's swg_nest is a script, which the writer plays:
 *
 *   a b u   call swg_nest_a(), _b() or _untraced(), which plays on until a )
 *   t       call swg_nest_tail(), which makes the call of the next letter as a tail call
 *   1 2 3   play on in a softirq, a hardirq or an NMI, until a )
 *   .       call swg_mark()
 *   m       move to another CPU
 *   z       sleep until another task plays a w. The parameter "sleepers" counts those who do.
 *
 * The second argument of each function, and its result, is the place of its letter in the script.
 */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/wait.h>
#include <swguard/kunit.h>

#include "compat/test.h"

struct swg_play {
	const char *script, *at;
	int err;
};

typedef long swg_nest_fn(struct swg_play *play, long place);

static DECLARE_WAIT_QUEUE_HEAD(bedroom);
static unsigned long mornings;
static struct dentry *file;

static int sleepers;
module_param(sleepers, int, 0444);

static void swg_play_on(void *data);

/* The nops differ, so that the compiler cannot merge the functions. */
static noinline long swg_nest_a(struct swg_play *play, long place)
{
	swg_play_on(play);
	asm volatile("nop");
	return place;
}

static noinline long swg_nest_b(struct swg_play *play, long place)
{
	swg_play_on(play);
	asm volatile("nop; nop");
	return place;
}

static noinline notrace long swg_nest_untraced(struct swg_play *play, long place)
{
	swg_play_on(play);
	asm volatile("nop; nop; nop");
	return place;
}

static noinline long swg_mark(struct swg_play *play, long place)
{
	asm volatile("nop");
	return place;
}

static swg_nest_fn swg_nest_tail;

/* The compiler must not know what is called, or it would inline or clone it. */
static swg_nest_fn *functions[128] = {
	['a'] = swg_nest_a, ['b'] = swg_nest_b, ['u'] = swg_nest_untraced, ['t'] = swg_nest_tail,
	['.'] = swg_mark,
};

/* Kbuild lets this file have tail calls even in a kernel that has none. */
static noinline long swg_nest_tail(struct swg_play *play, long place)
{
	swg_nest_fn *next = READ_ONCE(functions[*play->at++ & 127]);

	return next(play, place + 1);
}

static int swg_sleep(void)
{
	unsigned long today;
	int err;

	spin_lock(&bedroom.lock);
	today = mornings;
	sleepers++;
	err = wait_event_interruptible_locked(bedroom, mornings != today);
	sleepers--;
	spin_unlock(&bedroom.lock);
	return err;
}

static int swg_wake(void)
{
	spin_lock(&bedroom.lock);
	mornings++;
	wake_up_all_locked(&bedroom);
	spin_unlock(&bedroom.lock);
	return 0;
}

static int swg_move(void)
{
	unsigned int cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());

	return cpu < nr_cpu_ids ? set_cpus_allowed_ptr(current, cpumask_of(cpu)) : -EOPNOTSUPP;
}

static noinline void swg_play_on(void *data)
{
	struct swg_play *play = data;
	swg_nest_fn *function;
	int err = 0;
	char c;

	while (!err && !play->err && *play->at) {
		c = *play->at++;
		function = READ_ONCE(functions[c & 127]);
		if (c == ')')
			break;
		if (function)
			function(play, play->at - play->script - 1);
		else if (c >= '1' && c <= '3')
			err = swguard_run_at(c - '0', swg_play_on, play);
		else
			err = c == 'z' ? swg_sleep() : c == 'w' ? swg_wake() :
			      c == 'm' ? swg_move() : -EINVAL;
	}
	play->err = play->err ?: err;
}

static ssize_t swg_nest_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	char *script = memdup_user_nul(buf, count);
	struct swg_play *play = kzalloc(sizeof(*play), GFP_KERNEL);
	int err = play ? PTR_ERR_OR_ZERO(script) : -ENOMEM;

	if (!err) {
		*play = (struct swg_play){ script, script };
		swg_play_on(play);
		err = play->err;
	}
	if (!IS_ERR(script))
		kfree(script);
	kfree(play);
	return err ?: count;
}

static const struct file_operations swg_nest_fops = {
	.owner = THIS_MODULE,
	.write = swg_nest_write,
};

static int __init swg_load(void)
{
	swguard_allow_kretprobes_in_nmi();
	file = debugfs_create_file_unsafe("swg_nest", 0200, NULL, NULL, &swg_nest_fops);
	return PTR_ERR_OR_ZERO(file);
}

static void __exit swg_unload(void)
{
	debugfs_remove(file);
}

module_init(swg_load);
module_exit(swg_unload);

MODULE_DESCRIPTION("Calls that nest, for swguard's selftests");
MODULE_LICENSE("GPL");
