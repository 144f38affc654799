/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels that only tests meet. */
#ifndef _SWGUARD_COMPAT_TEST_H
#define _SWGUARD_COMPAT_TEST_H

#include <kunit/test.h>
#include <linux/debug_locks.h>
#include <linux/hrtimer.h>
#include <linux/kmsg_dump.h>

#include "compat/modules.h"
#include "compat/perf.h"
#include "compat/tracepoint.h"

#ifdef HAVE_PANIC_NOTIFIER_HEADER
#include <linux/panic_notifier.h>
#endif

/* Where KUnit cannot skip, the case passes, and the runner turns this line into a skip. */
#ifndef kunit_skip
#define kunit_skip(test, fmt, ...)						\
do {										\
	kunit_info(test, "SKIP " fmt "\n", ##__VA_ARGS__);			\
	return;									\
} while (0)

/* A KUnit of that age also warns unless both sides of a comparison have the same type. */
#undef __typecheck
#define __typecheck(...)	1
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/* A place in the kernel's log, for kmsg_dump_get_line(). The second form is that of 5.10-rt. */
#if defined(HAVE_KMSG_DUMP_ITER)
#define SWGUARD_DEFINE_LOG_READER(name)	struct kmsg_dump_iter name
#elif defined(HAVE_KMSG_DUMPER_ITER)
#define SWGUARD_DEFINE_LOG_READER(name)	struct kmsg_dumper_iter name = { .active = true }
#else
#define SWGUARD_DEFINE_LOG_READER(name)	struct kmsg_dumper name = { .active = true }
#endif

/* The test by which KUnit's stubs and kunit_fail_current_test() know a task, if there is one. */
#ifdef HAVE_TASK_KUNIT_TEST
#define swguard_set_kunit_test(task, test)	((task)->kunit_test = (test))
#else
#define swguard_set_kunit_test(...)		do { } while (0)
#endif

/* Whether kprobes takes any debug trap during one of its handlers for its own, and then oopses. */
#ifdef HAVE_KPROBES_WITHOUT_TRAP_FLAG
#define SWGUARD_KPROBES_TAKES_TRAPS	0
#else
#define SWGUARD_KPROBES_TAKES_TRAPS	1
#endif

/* The oldest kretprobes count every call in an NMI as missed. */
#ifdef HAVE_KRETPROBE_IN_NMI
#define SWGUARD_KRETPROBES_MISS_NMIS	0
#else
#define SWGUARD_KRETPROBES_MISS_NMIS	1
#endif

/* Older kretprobes take spinlocks, so lockdep reports any kretprobe that is hit in an NMI. */
static inline void swguard_allow_kretprobes_in_nmi(void)
{
#ifndef HAVE_GET_KRETPROBE
	pr_crit("swguard-test: lockdep may go off\n");
	debug_locks_off();
#endif
}

/* Older kernels keep ftrace's recursion lock to themselves. */
#if defined(HAVE_FTRACE_RECURSION_LOCK) && defined(CONFIG_FUNCTION_TRACER)
#define SWGUARD_HAS_FTRACE_LOCK	1
#define swguard_ftrace_lock()	ftrace_test_recursion_trylock(_THIS_IP_, _RET_IP_)
#define swguard_ftrace_unlock(bit)	ftrace_test_recursion_unlock(bit)
#else
#define SWGUARD_HAS_FTRACE_LOCK	0
#define swguard_ftrace_lock()	(-1)
#define swguard_ftrace_unlock(bit)	((void)(bit))
#endif

#endif /* _SWGUARD_COMPAT_TEST_H */
