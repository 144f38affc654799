// SPDX-License-Identifier: GPL-2.0
/* Usage: bench instructions|ns [PARTS]. The method is in docs/performance.md. */

#include "measure.h"
#include "reports.h"

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*report)(void); } parts[] = {
		{ "costs", report_costs }, { "fields", report_fields }, { "growth", report_growth },
		{ "kept", report_kept }, { "cpus", report_cpus },
	};

	setlinebuf(stdout);
	unit = argv[1];
	must(pin(0));
	report_load();
	must(load("swg_bench", ""));
	bench_fd = must(open("/sys/kernel/debug/swg_bench", O_RDONLY));
	for (int i = 0; i < ARRAY_SIZE(parts); i++)
		if (argc < 3 || strstr(argv[2], parts[i].name))
			parts[i].report();
	return failed;
}
