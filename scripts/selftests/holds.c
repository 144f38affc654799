// SPDX-License-Identifier: GPL-2.0
/*
 * What SWGUARD_DEBUG makes the kernel say of a forgotten put. The last case switches lockdep off
 * and leaves a slot held for good, so this program has a guest to itself.
 */

#include <sched.h>

#include "fixtures.h"

#define CALL	"/sys/module/swg_forgetful/parameters/call"

#define NEED_LOCKDEP()								\
	NEED(config_has("DEBUG_LOCK_ALLOC") && config_has("DEBUG_ATOMIC_SLEEP"),	\
	     "the kernel has no lockdep")

/*
 * The write may return with preemption off. In that state arm64 panics at a page fault, and exit
 * can spin for ever, waiting to be rescheduled. A call to the scheduler resets the preempt count.
 */
static int call(void *function)
{
	int fd = must(open(CALL, O_WRONLY));
	ssize_t written;

	must(mlockall(MCL_CURRENT));
	written = write(fd, function, strlen(function));
	sched_yield();
	_exit(written < 0);
}

/* Make the mistake in a process of its own. Returns what the kernel logged. */
static const char *log_of(const char *function)
{
	must(pin(0));
	log_clear();
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings expected\n"));
	must(waitpid(spawn(call, (void *)function), NULL, 0));
	must(write_file("/dev/kmsg", "<2>swguard-test: warnings over\n"));
	return log_text();
}

/* Whether the text has these words, and the next function of the module after them is this one. */
static bool names(const char *log, const char *words, const char *function)
{
	const char *from = strstr(log, words), *to = from ? strstr(from, "[swg_forgetful]") : NULL;

	return to && to - from < 400 && memmem(from, to - from, function, strlen(function));
}

FIXTURE(a_sleep) { };
FIXTURE_VARIANT(a_sleep) { const char *function; };
FIXTURE_VARIANT_ADD(a_sleep, after_get) { "sleeps_after_get" };
FIXTURE_VARIANT_ADD(a_sleep, after_nested_get) { "sleeps_after_nested_get" };
FIXTURE_VARIANT_ADD(a_sleep, in_scope) { "sleeps_in_scope" };
FIXTURE_VARIANT_ADD(a_sleep, after_watched_get) { "sleeps_after_watched_get" };
FIXTURE_VARIANT_ADD(a_sleep, after_shared_get) { "sleeps_after_shared_get" };
FIXTURE_VARIANT_ADD(a_sleep, that_might_be) { "allocates_after_named_get" };
FIXTURE_SETUP(a_sleep) { }
FIXTURE_TEARDOWN(a_sleep) { }

TEST_F(a_sleep, is_blamed_on_the_get)
{
	const char *log;

	NEED_LOCKDEP();
	log = log_of(variant->function);
	EXPECT_EQ(1, occurrences(log, "BUG:"));
	EXPECT_EQ(0, occurrences(log, "WARNING:"));
	EXPECT_LOGGED("forgetful.c:");
	EXPECT_TRUE(names(log, "(swguard get at ", variant->function)) TH_LOG("%s", log);
	if (config_has("DEBUG_PREEMPT"))
		EXPECT_TRUE(names(log, "Preemption disabled at:", variant->function));
}

TEST(a_hold_that_was_put_is_blamed_for_nothing)
{
	const char *log;

	NEED_LOCKDEP();
	log = log_of("sleeps_after_its_put");
	EXPECT_EQ(1, occurrences(log, "BUG:"));
	EXPECT_EQ(0, occurrences(log, "swguard get at"));
	if (config_has("DEBUG_PREEMPT"))
		EXPECT_TRUE(names(log, "Preemption disabled at:", "sleeps_after_its_put"));
}

TEST(a_second_put_of_a_scope_names_the_scope)
{
	log_of("puts_in_scope");
	EXPECT_LOGGED("put without a hold, on leaving the scope at ");
	EXPECT_LOGGED("forgetful.c:");
}

/* The harness runs the cases of a fixture after all plain cases. */
FIXTURE(a_return) { };
FIXTURE_SETUP(a_return) { }
FIXTURE_TEARDOWN(a_return) { }

TEST_F(a_return, to_user_space_is_blamed_on_the_get)
{
	const char *log;

	NEED_LOCKDEP();
	must(write_file("/dev/kmsg", "<2>swguard-test: lockdep may go off\n"));
	log = strstr(log_of("never_puts"), "lock held when returning to user space");
	ASSERT_NE(NULL, log);
	EXPECT_TRUE(names(log, "(swguard get at ", "never_puts")) TH_LOG("%s", log);

	/* The slot stays held, and must not go on pointing at its probe once that is freed. */
	must(unload("swg_forgetful"));
	must(probes("late=syscall:getppid"));
	getppid();
	EXPECT_EQ(1, stats("late").refused);
	EXPECT_TRUE(file_has(RECURSIONS, " 1 [unknown]\n"));
}

/* swg_target, which the other programs load, switches lockdep off in some kernels. */
int main(int argc, char **argv)
{
	setlinebuf(stdout);
	must(load("swg_forgetful", ""));
	must(write_file("/proc/sys/kernel/panic_on_warn", "0"));
	return test_harness_run(argc, argv);
}
