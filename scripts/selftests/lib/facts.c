// SPDX-License-Identifier: GPL-2.0

#include "facts.h"

const char * const fact_targets[NR_SOURCES] = {
	[SWGUARD_KIND_TRACEPOINT] = "tracepoint:swg_show",
	[SWGUARD_KIND_KPROBE] = "kprobe:swg_show_facts",
	[SWGUARD_KIND_KRETPROBE] = "kretprobe:swg_show_facts",
	[SWGUARD_KIND_SYSCALL] = "syscall:getppid",
	[SWGUARD_KIND_SYSRET] = "sysret:getppid",
	[SWGUARD_KIND_FUNCTION] = "function:swg_show_facts",
};

int show(const struct source *source, struct swg_facts facts)
{
	if (source->levels > 1)
		return target_ioctl(SWG_SHOW, &facts);
	facts.self = (uintptr_t)&facts;
	syscall(SYS_getppid, &facts, 2L, 3L, 4L, 5L, 6L);
	return 0;
}

/* The kernel's symbols tell, so a swguard that wrongly makes no event cannot skip the tests. */
bool has_own_events(void)
{
	static int has = -1;

	if (has < 0)
		has = !!symbol_find("__ksymtab_trace_add_event_call");
	return has;
}

/* That counting went together with the fault handlers of kprobes. */
bool faults_count_as_misses(const struct source *source)
{
	return (source->kind == SWGUARD_KIND_KPROBE || source->kind == SWGUARD_KIND_KRETPROBE) &&
	       symbol_find("aggr_fault_handler");
}

const char *event_file(const char *probe, const char *file)
{
	return text(TRACING "/events/swguard/%s_hit/%s", probe, file);
}

struct perf_event_attr own_event(const char *probe, u64 sample_type)
{
	struct perf_event_attr attr = kernel_tracepoint(text("swguard/%s_hit", probe));

	attr.sample_period = !!sample_type;
	attr.sample_type = sample_type;
	return attr;
}

bool own_event_exists(const char *probe)
{
	return !access(event_file(probe, "format"), F_OK);
}

bool own_event_goes(const char *probe)
{
	for (int i = 0; i < 600 && own_event_exists(probe); i++)
		usleep(100000);
	return !own_event_exists(probe);
}

void trace_start(const char *probe)
{
	must(write_file(event_file(probe, "enable"), "1"));
	free(trace_take());
}

char *trace_take(void)
{
	int pipe = must(open(TRACING "/trace_pipe", O_RDONLY | O_NONBLOCK));
	FILE *in = fdopen(pipe, "r"), *out;
	char *line = NULL, *all, *event;
	size_t size, len;

	out = open_memstream(&all, &len);
	while (getline(&line, &size, in) > 0) {
		event = strstr(line, "_hit: ");
		fputs(event ? event + strlen("_hit: ") : line, out);
	}
	free(line);
	fclose(in);
	fclose(out);
	return all;
}

const char *traced(void)
{
	char *line = trace_take(), *end = strstr(line, " level=");

	if (end && occurrences(line, "\n") == 1)
		*end = '\0';
	return line;
}

const char *next_line(char **lines)
{
	char *line = strsep(lines, "\n"), *end = line ? strstr(line, " level=") : NULL;

	if (!end)
		return "";
	*end = '\0';
	return line;
}
