// SPDX-License-Identifier: GPL-2.0
/* What a sweep costs, and what a timer finds with ten times as much. */

#include "measure.h"
#include "reports.h"
#include "sweeps.h"

/* The most that a sweep of 5,000 instructions may take: in millions, and against one of 500. */
#define GOAL_COST	250
#define GOAL_GROWTH	15

static double cost_of_sweep(struct swg_sweep request, struct swg_sweep *found)
{
	u64 start = now_ns();

	*found = sweep(request);
	return (now_ns() - start) / 1e6;
}

static void row(const char *work, struct swg_sweep small, struct swg_sweep large, bool has_goal)
{
	struct swg_sweep found[2];
	double costs[2] = { cost_of_sweep(small, &found[0]), cost_of_sweep(large, &found[1]) };

	require(!found[0].err && !found[1].err && !found[0].skipped && !found[1].skipped, work);
	printf("| %-28s | %5.0f | %6.0f | %5.1f | %-6s |\n", work, costs[0], costs[1],
	       costs[1] / costs[0],
	       has_goal ? judge(costs[1] <= GOAL_COST && costs[1] <= GOAL_GROWTH * costs[0]) : "");
}

static void report_growth_of_sweeps(void)
{
	static const char * const names[] = {
		"softirq", "hardirq", "NMI", "preempt", "migrate", "CPU"
	};

	printf("\nA sweep with one strike, in millions of %s:\n\n", unit);
	printf("| %-28s |   500 |  5,000 | Ratio | Goal   |\n|---|--:|--:|--:|---|\n",
	       "Subject, and strike");
	for (int i = 0; i < ARRAY_SIZE(names); i++)
		row(text("straight code, %s", names[i]),
		    (struct swg_sweep){ "nops_500", 0, 1 << i },
		    (struct swg_sweep){ "nops_5000", 0, 1 << i }, true);
	row("turns of 50, hardirq", (struct swg_sweep){ "turns", 10, BY_HARDIRQ },
	    (struct swg_sweep){ "turns", 100, BY_HARDIRQ }, false);
}

/* Each race is tried with the first of its strikes. */
static const struct swg_sweep races[] = {
#define RACE(subject, at, by)	{ #subject, SWG_RACY, (by) & -(by), at },
#include "sweeps_races.h"
};

static void report_finds(void)
{
	int by_sweep = 0, by_timer = 0;

	printf("\nPlanted races, with ten times the sweep's %s for the timer:\n\n", unit);
	printf("| %-16s | Sweep | Millions | Timer | Turns struck | Turns |\n", "Race");
	printf("|---|---|--:|---|--:|--:|\n");
	for (int i = 0; i < ARRAY_SIZE(races); i++) {
		struct swg_sweep found, stressed = races[i];
		double cost = cost_of_sweep(races[i], &found);

		stressed.stress_ns = 10 * cost * 1e6;
		must(sweeps_ioctl(SWG_STRESS, &stressed));
		must(stressed.err);
		by_sweep += !!found.failures;
		by_timer += !!stressed.failures;
		printf("| %-16s | %-5s | %8s | %-5s | %12u | %5u |\n", races[i].name,
		       found.failures ? "found" : "",
		       strcmp(unit, "time") ? text("%.1f", cost) : "",
		       stressed.failures ? "found" : "", stressed.places, stressed.trials);
	}
	printf("\nOf %zu, the sweep found %d and the timer %d.\n", ARRAY_SIZE(races), by_sweep,
	       by_timer);
	failed |= by_sweep != ARRAY_SIZE(races);
}

static void prepare(void)
{
	must(set_online(1, true));
	/* Claiming a breakpoint waits for a grace period, which the clock would count as work. */
	must(write_file("/sys/kernel/rcu_expedited", "1"));
	sweeps_load();
	/* The first sweep reads through the log of the boot, which would flatter its ratio. */
	must(SWEEP("nops_500", 0, BY_HARDIRQ).err);
}

void report_sweeps(void)
{
	prepare();
	report_growth_of_sweeps();
	report_finds();
}

/* For a guest on the host's clock, whose emulator takes an interrupt only at a branch. */
void report_races(void)
{
	prepare();
	report_finds();
}
