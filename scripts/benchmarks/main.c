// SPDX-License-Identifier: GPL-2.0
/* Usage: bench instructions|ns PART.... The method is in docs/performance.md. */

#include "measure.h"
#include "reports.h"

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*report)(void); } parts[] = {
		{ "setup", report_setup }, { "costs", report_costs }, { "calls", report_calls },
		{ "fields", report_fields }, { "names", report_names },
		{ "reentry", report_reentry }, { "growth", report_growth },
		{ "switches", report_switches }, { "kept", report_kept }, { "cpus", report_cpus },
		{ "memory", report_memory }, { "stats", report_stats },
		{ "sweeps", report_sweeps }, { "races", report_races },
	};

	setlinebuf(stdout);
	unit = argv[1];
	must(pin(0));
	report_load();
	must(load("swg_bench", ""));
	bench_fd = must(open("/sys/kernel/debug/swg_bench", O_RDONLY));
	for (int i = 0; i < ARRAY_SIZE(parts); i++)
		for (int arg = 2; arg < argc; arg++)
			if (!strcmp(argv[arg], parts[i].name))
				parts[i].report();
	return failed;
}
