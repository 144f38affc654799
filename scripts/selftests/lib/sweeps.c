// SPDX-License-Identifier: GPL-2.0

#include <pthread.h>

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

static void *play(void *data)
{
	const struct script *script = data;
	bool right = true;
	int step;

	must(pin(nr_cpus() > 1));
	while ((step = must(sweeps_ioctl(SWG_NEXT, NULL))) != SWG_END) {
		if (step == SWG_SETUP)
			right = script->setup();
		else
			right &= step == SWG_INTRUDE ? script->intruder() : script->check();
		must(sweeps_ioctl(SWG_DONE, (void *)(long)right));
	}
	return NULL;
}

struct swg_sweep sweep_with(struct script script, unsigned int strike)
{
	struct swg_sweep found;
	pthread_t thread;

	must(-pthread_create(&thread, NULL, play, &script));
	found = SWEEP("firing", FIRING_FOR_USER, strike);
	pthread_join(thread, NULL);
	return found;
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

	if (!hit(CLIENT, NMI, 1))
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

	for (line = strsep(&rest, "\n"); line && inside; line = strsep(&rest, "\n"))
		if (sscanf(line, "%llx %*c %127s", &address, symbol) == 2 && *symbol != '$')
			inside = address <= start || address > ip;
	free(all);
	return inside;
}
