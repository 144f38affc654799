/* SPDX-License-Identifier: GPL-2.0 */
/* The modules swg_a and swg_b, and a fixture for each kind of probe that names a function. */
#ifndef _SELFTEST_TWINS_H
#define _SELFTEST_TWINS_H

#include "fixtures.h"

static inline void call_twin(const char *twin, int count)
{
	must(write_file(text("/sys/module/%s/parameters/call", twin), "%d", count));
}

static inline void twins_reset(void)
{
	probes_reset();
	unload("swg_a");
	unload("swg_b");
	log_clear();
}

#define FIXTURE_NAMED()								\
FIXTURE(named) { };								\
FIXTURE_VARIANT(named) { const char *kind; };					\
FIXTURE_VARIANT_ADD(named, kprobe) { "kprobe" };				\
FIXTURE_VARIANT_ADD(named, kretprobe) { "kretprobe" };				\
FIXTURE_VARIANT_ADD(named, function) { "function" };				\
FIXTURE_SETUP(named) { twins_reset(); }						\
FIXTURE_TEARDOWN(named) { }

#define KIND	(variant->kind)

#endif /* _SELFTEST_TWINS_H */
