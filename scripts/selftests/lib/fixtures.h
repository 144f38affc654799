/* SPDX-License-Identifier: GPL-2.0 */
/* Fixtures for the kselftest harness: "each" runs a test for every kind of probe. */
#ifndef _SELFTEST_FIXTURES_H
#define _SELFTEST_FIXTURES_H

#include <kselftest_harness.h>

#include "facts.h"

/* In seconds. The harness's own limit is too short for a busy emulator. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	900

#define NEED(condition, ...)				\
do {							\
	if (!(condition))				\
		SKIP(return, __VA_ARGS__);		\
} while (0)

#define NEED_SOURCE(source)	NEED(!source_unavailable(source), "%s", source_unavailable(source))
#define NEED_TRACEPOINTS()	NEED_SOURCE(&sources[SWGUARD_KIND_TRACEPOINT])
#define NEED_OWN_EVENTS()	NEED(has_own_events(), "this kernel lets no module add an event")
#define NEED_NAMES()		NEED(config_has("DEBUG_INFO_BTF_MODULES"), "the kernel has no BTF")
#define NEED_CPUS(n)		NEED(nr_cpus() >= (n), "needs %d CPUs", n)

#define FIRE_IN_KPROBE()						\
	NEED(must(target_ioctl(SWG_IN_KPROBE, NULL)),			\
	     "ftrace hides a call inside a kprobe's handler from every kprobe")

#define EXPECT_LOGGED(words)							\
do {										\
	const char *__log = log_text();						\
										\
	EXPECT_NE(NULL, strstr(__log, words))					\
		TH_LOG("the log has: %s", __log);				\
} while (0)

/* Make "p" the only probe, and trace it. */
#define TRACE(target, fields)							\
do {										\
	NEED_OWN_EVENTS();							\
	probes_reset();								\
	log_clear();								\
	ASSERT_EQ(0, probes("p=%s %s", target, fields)) TH_LOG("%s", log_text());	\
	trace_start("p");							\
} while (0)

#define EACH_KIND(lower, upper) \
	FIXTURE_VARIANT_ADD(each, lower) { &sources[SWGUARD_KIND_##upper] }

#define FIXTURE_EACH_OF(more_kinds...)						\
FIXTURE(each) { };								\
FIXTURE_VARIANT(each) { const struct source *source; };				\
EACH_KIND(tracepoint, TRACEPOINT);						\
EACH_KIND(kprobe, KPROBE);							\
EACH_KIND(kretprobe, KRETPROBE);						\
EACH_KIND(syscall, SYSCALL);							\
EACH_KIND(sysret, SYSRET);							\
EACH_KIND(function, FUNCTION);							\
more_kinds									\
FIXTURE_TEARDOWN(each) { }							\
FIXTURE_SETUP(each)								\
{										\
	NEED_SOURCE(variant->source);						\
	must(pin(0));								\
}

#define FIXTURE_EACH()		FIXTURE_EACH_OF(EACH_KIND(created, CREATED);)

/* Without the kind "created", which no line can name. */
#define FIXTURE_EACH_LISTED()	FIXTURE_EACH_OF()

/* In a test of "each". */
#define SOURCE			(variant->source)
#define PROBE			(variant->source->name)
#define for_each_level(level)	for (int level = TASK; level < SOURCE->levels; level++)

#define HIT(level, count)							\
do {										\
	int __err = hit(SOURCE, level, count);					\
										\
	NEED(__err != -EOPNOTSUPP, "this machine cannot enter that level");	\
	ASSERT_EQ(0, __err);							\
} while (0)

/* Start from nothing but what prepare() sets up, and leave no probe behind. */
#define SELFTEST_MAIN(prepare)							\
int main(int argc, char **argv)							\
{										\
	int status;								\
										\
	setlinebuf(stdout);							\
	probes_reset();								\
	prepare();								\
	status = test_harness_run(argc, argv);					\
	probes_reset();								\
	return status;								\
}

#endif /* _SELFTEST_FIXTURES_H */
