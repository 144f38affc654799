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

static void row(const char *work, const char *(*nth)(int n), int count, long goal)
{
	long before, taken;

	have_probes("kretprobe", nth, 0);
	before = heap();
	have_probes("kretprobe", nth, count);
	taken = heap() - before;
	printf("| %-42s | %5ld | %5ld %s |\n", work, taken, goal,
	       judge(taken > 0 && taken <= goal));
}

void report_memory(void)
{
	/* The first probe on a function builds the index of symbols, which is not counted. */
	have_probes("kprobe", idle_function, 1);
	printf("\nKiB, on %d CPUs:\n\n| Idle kretprobes | swguard | Goal |\n|---|--:|---|\n",
	       nr_cpus());
	row("one", idle_function, 1, 1 << 10);
	row("one that saves 16 arguments and the time", with_all_arguments, 1, 1 << 10);
	row("1,000", idle_function, 1000, 32 << 10);
	have_probes("kretprobe", idle_function, 0);
}
