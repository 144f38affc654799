// SPDX-License-Identifier: GPL-2.0
/* The memory that idle return probes take. */

#include "measure.h"
#include "reports.h"

/* Of the kernel's heaps, in KiB. */
static long heap(void)
{
	static const char * const names[] = { "Slab:", "VmallocUsed:", "Percpu:" };
	const char *info;
	long sum = 0;

	/* Let RCU free what it has, and the counters of each CPU be folded in. */
	sleep(3);
	must(write_file("/proc/sys/vm/stat_refresh", "1"));
	info = read_file("/proc/meminfo");
	for (int i = 0; i < ARRAY_SIZE(names); i++)
		sum += atol(strstr(info, names[i]) + strlen(names[i]));
	return sum;
}

/* The function is variadic. An argument that its prototype rules out would not be saved. */
static const char *with_all_arguments(int n)
{
	return "dev_set_name last=$arg16 ns=$duration";
}

/* About 1,000 functions that an idle guest does not call. */
static const char *large_glob(int n)
{
	return "__[ix][a6][34][2_]*";
}

static void row(const char *work, const char *kind, const char *(*nth)(int n), int count, long goal)
{
	long before, taken;

	have_probes(kind, nth, 0);
	before = heap();
	have_probes(kind, nth, count);
	taken = heap() - before;
	printf("| %-42s | %5ld | %5ld %s |\n", work, taken, goal,
	       judge(taken > 0 && taken <= goal));
}

void report_memory(void)
{
	int hooks;

	/* The first probe on a function builds the index of symbols, which is not counted. */
	have_probes("kprobe", idle_function, 1);
	printf("\nKiB, on %d CPUs:\n\n| Idle probes | swguard | Goal |\n|---|--:|---|\n",
	       nr_cpus());
	row("a kretprobe", "kretprobe", idle_function, 1, 1 << 10);
	row("one that saves 16 arguments and the time", "kretprobe", with_all_arguments, 1,
	    1 << 10);
	row("1,000 kretprobes", "kretprobe", idle_function, 1000, 32 << 10);
	row("a reentry probe", "reentry", idle_function, 1, 4 << 10);
	row("a kretprobe glob", "kretprobe", large_glob, 1, 32 << 10);
	row("a reentry glob", "reentry", large_glob, 1, 32 << 10);
	hooks = occurrences(read_file("/sys/kernel/debug/kprobes/list"), "  k  ");
	printf("\nThe glob has %d kprobes.\n", hooks);
	require(hooks >= 1000, "the glob");
	have_probes("kretprobe", idle_function, 0);
}
