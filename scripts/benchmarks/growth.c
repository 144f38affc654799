// SPDX-License-Identifier: GPL-2.0
/* How costs grow with the number of probes and of CPUs. */

#include <glob.h>

#include "measure.h"
#include "reports.h"

#define PERCPU_EVENT	TRACING "/events/percpu/percpu_alloc_percpu/enable"

/* The per-CPU allocator's own trace event is exact, where /proc/meminfo counts whole chunks. */
static void watch_percpu(void)
{
	must(write_file(TRACING "/trace", "%s", ""));
	must(write_file(PERCPU_EVENT, "1"));
}

static long percpu_bytes(void)
{
	long total = 0;

	must(write_file(PERCPU_EVENT, "0"));
	for (char *at = read_file(TRACING "/trace"); (at = strstr(at, " size=")); at++)
		total += atol(at + strlen(" size="));
	return total;
}

void report_load(void)
{
	long fixed, each;

	must(load("swguard_kunit", ""));
	watch_percpu();
	must(load("swguard", ""));
	fixed = percpu_bytes();
	watch_percpu();
	must(probes("syscall:umask"));
	each = percpu_bytes();
	must(probes("-*"));
	printf("Memory for each CPU: %ld bytes fixed (goal 16384 %s), %ld a probe (goal 128 %s)\n",
	       fixed, judge(fixed && fixed <= 16384), each, judge(each && each <= 128));
}

static const char *nth_tracepoint(int n)
{
	static glob_t events;
	static char *names[4096];
	static int found;

	if (!found) {
		must(-glob(TRACING "/events/*/*/enable", 0, NULL, &events));
		for (int i = 0; i < events.gl_pathc && found < 4096; i++) {
			if (strstr(events.gl_pathv[i], "syscalls/") ||
			    strstr(events.gl_pathv[i], "/swg"))
				continue;
			*strrchr(events.gl_pathv[i], '/') = '\0';
			names[found++] = strrchr(events.gl_pathv[i], '/') + 1;
		}
	}
	return names[n % found];
}

static const struct kind {
	const char *name, *timed;
	const char *(*nth)(int n);
	int many;
	bool promised;	/* or else the kernel sets the pace */
} kinds[] = {
	{ "tracepoint", "tracepoint:sys_enter", nth_tracepoint, 1000, true },
	{ "syscall", "syscall:getppid", unwatched_call, 1000, true },
	{ "created", NULL, NULL, 1000, true },
	{ "kprobe", "kprobe:" BENCH_FUNCTION, idle_function, 1000 },
	{ "function", "function:" BENCH_FUNCTION, idle_function, 1000, true },
};

static struct effort have(const struct kind *kind, int n)
{
	if (kind->nth)
		return have_probes(kind->name, kind->nth, n);
	return EFFORT_OF(must(ioctl(bench_fd, CREATE_PROBES, n)));
}

static double hit_cost(const struct kind *kind)
{
	return kind->timed ? cost_of_probe(kind->timed, 0, 0, 0) : cost_of_loop(LOOP_EMIT);
}

static bool alike(double a, double b)
{
	return a <= 1.02 * b && b <= 1.02 * a;
}

void report_growth(void)
{
	choose_work(SYS_getppid, 1);
	printf("\nWith N probes defined elsewhere. Work is in millions of %s:\n\n",
	       unit);
	printf("| Kind       |    N | A hit, 1 | A hit, N | Add N/4 |  Add N | Sleeps ");
	printf("| Remove N/4 | Remove N | Sleeps | Goal   |\n");
	printf("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|\n");
	for (const struct kind *kind = kinds; kind < kinds + 5; kind++) {
		struct effort add[2], remove[2];
		double alone = hit_cost(kind), crowded;
		bool met;

		add[0] = have(kind, kind->many / 4);
		remove[0] = have(kind, 0);
		add[1] = have(kind, kind->many);
		crowded = hit_cost(kind);
		remove[1] = have(kind, 0);
		/* Four times the probes: linear is 4 times the work, and quadratic 16. */
		met = alike(alone, crowded) && add[1].work < 6 * add[0].work &&
		      remove[1].work < 6 * remove[0].work && add[1].waits + remove[1].waits < 20;
		printf("| %-10s | %4d | %8.0f | %8.0f | %7.1f | %6.1f | %6ld ", kind->name,
		       kind->many, alone, crowded, add[0].work, add[1].work, add[1].waits);
		printf("| %10.1f | %8.1f | %6ld | %-6s |\n", remove[0].work, remove[1].work,
		       remove[1].waits, kind->promised ? judge(met) : "");
	}
}

/* The guest boots on one of its CPUs. */
void report_cpus(void)
{
	double costs[2][5];

	for (int round = 0; round < 2; round++) {
		for (int cpu = 1; round && cpu < nr_cpus(); cpu++)
			must(set_online(cpu, true));
		sleep(1);
		choose_work(SYS_getppid, 1);
		for (int i = 0; i < 5; i++)
			costs[round][i] = hit_cost(&kinds[i]);
	}
	printf("\nA hit, in %s:\n\n| Kind       | 1 CPU | %d CPUs | Goal   |\n|---|--:|--:|---|\n",
	       unit, nr_cpus());
	for (int i = 0; i < 5; i++)
		printf("| %-10s | %5.0f | %6.0f | %-6s |\n", kinds[i].name, costs[0][i],
		       costs[1][i],
		       kinds[i].promised ? judge(alike(costs[0][i], costs[1][i])) : "");
}
