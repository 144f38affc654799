// SPDX-License-Identifier: GPL-2.0

#include "nest.h"

#define SLEEPERS	"/sys/module/swg_nest/parameters/sleepers"

static pid_t loader;

static void nest_unload(void)
{
	if (getpid() == loader)
		unload("swg_nest");
}

void nest_load(void)
{
	modules_load();
	if (access("/sys/module/swg_nest", F_OK))
		must(load("swg_nest", ""));
	if (!loader) {
		loader = getpid();
		atexit(nest_unload);
	}
}

static int play_in_child(void *script)
{
	return play("%s", (const char *)script) != 0;
}

pid_t play_until_asleep(const char *script)
{
	long before = read_number(SLEEPERS);
	pid_t child = spawn(play_in_child, (void *)script);

	while (read_number(SLEEPERS) == before)
		must(has_ended(child) ? -ECHILD : usleep(1000));
	return child;
}

int play_the_rest(pid_t child)
{
	must(play("w"));
	return reap(child);
}

int highest_followed_level(void)
{
	return kernel_lacks("KRETPROBE_IN_NMI") || play("3") ? HARDIRQ : NMI;
}

const char *reentry_rows(void)
{
	char *rest = read_file(REENTRIES), *line, *rows;
	size_t size;
	FILE *out = open_memstream(&rows, &size);

	strsep(&rest, "\n");
	while ((line = strsep(&rest, "\n")) && *line) {
		if (*line == '\t')
			continue;
		for (int column = 0; column < 6; column++, line = NULL)
			fprintf(out, "%s%c", strtok(line, " ") ?: "",
				column == 2 ? '/' : column == 5 ? '\n' : ' ');
	}
	fclose(out);
	return rows;
}
