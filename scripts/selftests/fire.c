// SPDX-License-Identifier: GPL-2.0
/*
 * For shell tests. "fire" sets up every source's probe, "fire N" hits each N
 * times a level, "fire cgroup N" mounts that version of the hierarchy, and "fire runner" prints
 * irq_work_runner().
 */

#include "sources.h"

int main(int argc, char **argv)
{
	if (argc < 2) {
		probes_reset();
		sources_add();
		return 0;
	}
	if (!strcmp(argv[1], "runner"))
		return puts(irq_work_runner()) < 0;
	if (argc > 2) {
		cgroup_mount(atoi(argv[2]));
		return 0;
	}
	for (int level = 0; level < NR_LEVELS; level++)
		must(hit(CLIENT, level, atoi(argv[1])));
	return hit(&sources[SWGUARD_KIND_SYSCALL], TASK, atoi(argv[1]));
}
