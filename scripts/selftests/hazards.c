// SPDX-License-Identifier: GPL-2.0
/* Each class of place where a k(ret)probe would take the machine down. make survey tries more. */

#include <fnmatch.h>

#include "twins.h"

FIXTURE(place) { };
FIXTURE_SETUP(place) { twins_reset(); }
FIXTURE_TEARDOWN(place) { }

/*
 * Try the first few symbols like each glob, by name and by address, and expect a refusal.
 * Returns how many were tried, as no kernel has them all.
 */
static int expect_refused(struct __test_metadata *_metadata, const char *kind,
			  const char * const *patterns)
{
	char *symbols = read_file("/proc/kallsyms"), *line, name[512], type;
	int seen[32] = { }, tried = 0;
	u64 address;

	while ((line = strsep(&symbols, "\n")) && *line) {
		for (int i = 0; patterns[i]; i++) {
			if (seen[i] == 4 || fnmatch(patterns[i], strchr(line, ' ') + 3, 0) ||
			    sscanf(line, "%llx %c %511s", &address, &type, name) != 3 ||
			    !strchr("tTwW", type))
				continue;
			EXPECT_GT(0, probes("p=%s:%s", kind, name)) TH_LOG("%s", name);
			EXPECT_GT(0, probes("q=%s:%#llx", kind, address)) TH_LOG("%s", name);
			must(probes("-*"));
			seen[i]++;
			tried++;
		}
	}
	return tried;
}

#define GLOBS(...)		((const char * const []){ __VA_ARGS__, NULL })
#define REFUSED_AS(kind, ...)	expect_refused(_metadata, kind, GLOBS(__VA_ARGS__))
#define REFUSED_AS_BOTH(...) \
	(REFUSED_AS("kprobe", __VA_ARGS__) + REFUSED_AS("kretprobe", __VA_ARGS__))

TEST_F(place, that_is_not_a_function_is_refused)
{
	must(load("swg_a", ""));
	EXPECT_LE(8, REFUSED_AS_BOTH("ftrace_caller*", "ftrace_regs_call*", "ftrace_call",
				     "ftrace_stub*", "return_to_handler", "optprobe_template_*",
				     "__pfx_vfs_*", "__SCT__tp_func_sched_*", "__SCT__*[]]",
				     "*_return_thunk", "swg_label*"));
	EXPECT_LOGGED("this is no function");
}

TEST_F(place, that_switches_tasks_is_refused)
{
	EXPECT_EQ(2, REFUSED_AS_BOTH("__switch_to_asm", "cpu_switch_to"));
	EXPECT_EQ(1, REFUSED_AS("kretprobe", "__switch_to"));
	EXPECT_LOGGED("switch tasks");
}

TEST_F(place, that_starts_a_cpu_is_refused)
{
	EXPECT_LE(2, REFUSED_AS_BOTH("native_write_cr4", "cr4_init", "start_secondary",
				     "cpu_init_exception_handling", "secondary_startup*",
				     "__enable_mmu"));
}

TEST_F(place, that_a_handler_reaches_as_it_enables_preemption_is_refused)
{
	NEED(config_has("PREEMPTION") && config_has("TRACING"), "the kernel does not preempt");
	EXPECT_LE(1, REFUSED_AS_BOTH("preempt_schedule*_thunk") +
		     REFUSED_AS("kretprobe", "preempt_schedule_notrace"));
	if (config_has("ARM64"))
		EXPECT_LOGGED("kprobes itself calls this function");
	else
		EXPECT_LOGGED("as it enables preemption");
}

TEST_F(place, that_kprobes_or_a_return_hook_needs_is_refused)
{
	int tried = REFUSED_AS_BOTH("__kasan_check_read", "__asan_load8", "rcu_is_watching",
				    "objpool_push*", "ftrace_return_to_handler");

	NEED(tried || config_has("SMP"), "a kernel for one CPU has these functions inline");
	EXPECT_LE(2, tried);
	if (config_has("ARM64") && config_has("TRACE_IRQFLAGS"))
		EXPECT_EQ(4, REFUSED_AS_BOTH("memset", "preempt_schedule_notrace"));
}

TEST_F(place, that_has_no_return_of_its_own_takes_no_kretprobe)
{
	must(load("swg_a", ""));
	EXPECT_LE(1, REFUSED_AS("kretprobe", "*_handler.cold", "swg_relay.cold*"));
	EXPECT_LOGGED("no return of its own");
	EXPECT_EQ(0, probes("kprobe:swg_relay.cold"));
}

TEST_F(place, that_has_been_freed_is_refused)
{
	EXPECT_EQ(4, REFUSED_AS_BOTH("start_kernel", "sched_init"));
	EXPECT_LOGGED("code that is freed");
}

/* Sanitizers and gcov put constructors after a module's exit function. */
static bool is_last_of_swg_a(const char *function)
{
	char *symbols = read_file("/proc/kallsyms"), *line;
	u64 address = symbol_address(function);

	while ((line = strsep(&symbols, "\n")))
		if (strstr(line, "[swg_a]") && strstr(line, " t ") &&
		    strtoull(line, NULL, 16) > address)
			return false;
	return true;
}

/* Whether kprobes reads past the page depends on the length of the function, so refuse them all. */
TEST_F(place, at_the_end_of_a_module_is_refused_or_works)
{
	static const char * const kinds[] = { "kprobe", "kretprobe" };

	for (int i = 0; i < 2; i++) {
		bool last;
		int err;

		must(load("swg_a", ""));
		last = is_last_of_swg_a("swg_twin_exit");
		err = probes("-*\np=%s:swg_twin_exit\n", kinds[i]);
		must(unload("swg_a"));
		if (err)
			EXPECT_LOGGED("the last function of its module");
		else
			EXPECT_EQ(1, stats("p").admitted);
		/* On these kernels, an unmapped page follows a module's text. */
		if (last && config_has("OPTPROBES") && config_has("EXECMEM") &&
		    !config_has("ARCH_HAS_EXECMEM_ROX"))
			EXPECT_EQ(-EINVAL, err);
	}
}

TEST_F(place, that_ftrace_cannot_trace_works_after_a_notice)
{
	static const char * const kinds[] = { "kprobe", "kretprobe" };
	int fd;

	/* The probe may be a breakpoint, whose trap such a kernel's kretprobes take for an NMI. */
	for (int i = 0; i < (kernel_lacks("KRETPROBE_IN_NMI") ? 1 : 2); i++) {
		log_clear();
		ASSERT_EQ(0, probes("-*\np=%s:kstrtoint\nq=%s:vfs_read\n", kinds[i], kinds[i]));
		EXPECT_LOGGED("probe p: arming kstrtoint, which ftrace cannot trace");
		EXPECT_EQ(1, occurrences(log_text(), "arming"));
		must(load("swg_a", ""));
		fd = event_on_self(counting("p", 0));
		call_twin("swg_a", 0);
		EXPECT_EQ(1, event_count(fd));
		close(fd);
		must(unload("swg_a"));
	}
}

SELFTEST_MAIN(modules_load)
