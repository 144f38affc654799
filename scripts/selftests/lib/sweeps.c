// SPDX-License-Identifier: GPL-2.0

#include "sweeps.h"

#define SWEEPS	"/sys/kernel/debug/swg_sweeps"

static pid_t loader;

static void sweeps_unload(void)
{
	if (getpid() == loader)
		must(unload("swg_sweeps"));
}

void sweeps_load(void)
{
	modules_load();
	must(load("swg_sweeps", ""));
	must(pin(0));
	loader = getpid();
	atexit(sweeps_unload);
}

int sweeps_ioctl(unsigned long command, void *arg)
{
	int fd = must(open(SWEEPS, O_RDONLY)), result = ioctl(fd, command, arg);

	result = result < 0 ? -errno : result;
	close(fd);
	return result;
}

struct swg_sweep sweep(struct swg_sweep request)
{
	must(sweeps_ioctl(SWG_SWEEP, &request));
	return request;
}

static bool kernel_preempts(void)
{
	if (config_has("PREEMPT_RT") || file_has("/proc/cmdline", "preempt=full"))
		return config_has("PREEMPTION");
	return config_has("PREEMPT");
}

unsigned int strikes_available(void)
{
	unsigned int strikes = BY_SOFTIRQ | BY_HARDIRQ;

	if (!FIRE(.level = NMI, .count = 1))
		strikes |= BY_NMI;
	if (kernel_preempts())
		strikes |= BY_PREEMPT;
	if (nr_cpus() > 1)
		strikes |= BY_CPU | (kernel_preempts() ? BY_MIGRATE : 0);
	return strikes;
}

bool is_in_function(u64 ip, const char *name)
{
	char *all = read_file("/proc/kallsyms"), *rest = all, *line, symbol[128];
	u64 start = symbol_address(name), address;
	bool inside = ip >= start;

	while (inside && (line = strsep(&rest, "\n")))
		if (sscanf(line, "%llx %*c %127s", &address, symbol) == 2 && *symbol != '$')
			inside = address <= start || address > ip;
	free(all);
	return inside;
}
