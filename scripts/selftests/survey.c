// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's side of make survey.
 *
 *   survey list                 print each symbol that tracefs would refuse
 *   survey KIND FIRST:END...    probe those lines of /tests/names, a range at a time
 *
 * The verdict is whether the kernel lives, so each step is announced before it is taken.
 */

#include <search.h>
#include <termios.h>

#include "events.h"

#define MAX_NAMES	400000

static char *names[MAX_NAMES];

static void announce(const char *line)
{
	puts(line);
	fflush(stdout);
	tcdrain(STDOUT_FILENO);
}

/* Returns the count that is kept for a name, from 0. */
static long *count_of(char *name)
{
	ENTRY *entry = hsearch((ENTRY){ name, NULL }, ENTER);

	return (long *)&entry->data;
}

/* tracefs takes a name only if one function has it, and ftrace can trace that function. */
static int list(void)
{
	char *symbols = read_file("/proc/kallsyms"), *line, *name, type;
	char *traced = read_file(TRACING "/available_filter_functions");
	int n = 0;

	hcreate(2 * MAX_NAMES);
	while ((line = strsep(&symbols, "\n")) && *line) {
		if (sscanf(line, "%*s %c %ms", &type, &name) == 2 && strchr("tTwW", type) &&
		    !(*count_of(name))++)
			names[n++] = name;
	}
	while ((line = strsep(&traced, "\n")) && *line) {
		long *count = count_of(strsep(&line, " "));

		*count = *count == 1 ? 0 : *count;
	}
	/* The padding before each function goes last, as none of it is accepted. */
	for (int padding = 0; padding < 2; padding++)
		for (int i = 0; i < n; i++)
			if (*count_of(names[i]) && padding == !strncmp(names[i], "__pfx_", 6))
				puts(names[i]);
	return 0;
}

static int run_a_program(void *unused)
{
	return execl("/bin/ls", "ls", "/proc/self/", NULL);
}

static void work(void)
{
	int null = must(open("/dev/null", O_WRONLY)), out = must(dup(STDOUT_FILENO));

	must(dup2(null, STDOUT_FILENO));
	must(reap(spawn(run_a_program, NULL)) ? -1 : 0);
	must(dup2(out, STDOUT_FILENO));
	close(null);
	close(out);
	free(read_file("/proc/self/status"));
	usleep(1000);
	getppid();
}

static void disturb(void)
{
	struct ring ring;

	announce("step work");
	work();
	announce("step second probes");
	must(probes("a=tracepoint:sched_switch\nb=kprobe:vfs_read\nc=kretprobe:vfs_read\n%s",
		    "d=syscall:getppid\ne=sysret:getppid\nf=function:vfs_read\n"));
	ring = ring_on_self(sampling("c", 1, SAMPLE_BASICS | PERF_SAMPLE_CALLCHAIN), 8);
	work();
	must(ring_drain(&ring) ? 0 : -1);
	ring_close(&ring);
	announce("step module");
	must(load("swg_target", ""));
	for (int level = 0; level < NR_LEVELS; level++)
		must(FIRE(.level = level, .count = 1));
	must(unload("swg_target"));
	announce("step hotplug");
	must(set_online(1, false));
	must(set_online(1, true));
	must(pin(1));
	work();
	must(pin(0));
	must(probes("-a\n-b\n-c\n-d\n-e\n-f\n"));
}

static void try_range(const char *kind, const char *range)
{
	int first, end, accepted = 0;

	must(sscanf(range, "%d:%d", &first, &end) == 2 ? 0 : -EINVAL);
	announce(text("range %s\nstep arm", range));
	/* A kprobe is a breakpoint until the kernel makes it a jump. Try it as both. */
	optimise_kprobes(false);
	for (int i = first; i < end && names[i]; i++)
		accepted += !probes("p%d=%s:%s\n", i, kind, names[i]);
	if (accepted) {
		disturb();
		announce("step optimise");
		optimise_kprobes(true);
		usleep(200000);
		disturb();
		announce("step remove");
		must(probes("-*"));
	}
	announce(text("survived %s %d", range, accepted));
}

int main(int argc, char **argv)
{
	char *all = read_file("/tests/names");

	if (argc < 3)
		return list();
	for (int i = 0; i < MAX_NAMES - 1 && all && *all; i++)
		names[i] = strsep(&all, "\n");
	/* Refusals would flood the console. A warning is a panic, which is always shown. */
	must(write_file("/proc/sys/kernel/printk", "3"));
	must(write_file("/sys/kernel/rcu_expedited", "1"));
	must(pin(0));
	for (int i = 2; i < argc; i++)
		try_range(argv[1], argv[i]);
	return 0;
}
