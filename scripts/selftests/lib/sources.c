// SPDX-License-Identifier: GPL-2.0

#include "sources.h"

const char * const level_names[NR_LEVELS] = { "task", "softirq", "hardirq", "nmi" };

struct source sources[NR_SOURCES] = {
	{ "client", NULL, SWGUARD_KIND_CREATED, NR_LEVELS },
	{ "tp", "tracepoint:swg:swg_tick", SWGUARD_KIND_TRACEPOINT, NR_LEVELS },
	{ "kp", "kprobe:swg_target", SWGUARD_KIND_KPROBE, NR_LEVELS },
	{ "krp", "kretprobe:swg_target", SWGUARD_KIND_KRETPROBE, NR_LEVELS },
	{ "sc", "syscall:getppid", SWGUARD_KIND_SYSCALL, 1 },
	{ "sr", "sysret:getppid", SWGUARD_KIND_SYSRET, 1 },
	{ "fn", "function:swg_inner", SWGUARD_KIND_FUNCTION, NR_LEVELS },
};

static void __attribute__((constructor)) fit_sources_to_the_kernel(void)
{
	if (kernel_lacks("KRETPROBE_IN_NMI"))
		sources[SWGUARD_KIND_KRETPROBE].levels = NMI;
}

static const char * const modules[] = { "swguard_kunit", "swguard", "swg_target", "swg_client" };
#define NR_MODULES	4

bool stats_parse(const char *line, struct stats *row)
{
	if (sscanf(line, "%*s %llu %llu %llu %llu %llu %llu %llu %llu", &row->level[0],
		   &row->level[1], &row->level[2], &row->level[3], &row->refused, &row->missed,
		   &row->unsampled, &row->filtered) != 8)
		return false;
	row->admitted = row->level[0] + row->level[1] + row->level[2] + row->level[3];
	return true;
}

struct stats stats(const char *name)
{
	char *content = read_file(STATS),
	     *line = content ? strstr(content, text("\n%s ", name)) : NULL;
	struct stats row = { };

	must(line && stats_parse(line, &row) ? 0 : -ENOENT);
	free(content);
	return row;
}

struct stats stats_since(const char *name, struct stats before)
{
	struct stats row = stats(name);

	for (int level = 0; level < NR_LEVELS; level++)
		row.level[level] -= before.level[level];
	row.refused -= before.refused;
	row.missed -= before.missed;
	row.unsampled -= before.unsampled;
	row.filtered -= before.filtered;
	row.admitted -= before.admitted;
	return row;
}

u64 recursions_total(const char *refused)
{
	char *content = read_file(RECURSIONS), *rest = content, *line, name[64];
	u64 total = 0, count;

	while ((line = strsep(&rest, "\n")))
		if (*line != '\t' && sscanf(line, "%*s %63s %llu", name, &count) == 2 &&
		    !strncmp(name, refused, strlen(refused)))
			total += count;
	free(content);
	return total;
}

u64 refused_total(void)
{
	char *content = read_file(STATS), *rest = content, *line;
	struct stats row;
	u64 total = 0;

	while ((line = strsep(&rest, "\n")))
		if (stats_parse(line, &row))
			total += row.refused;
	free(content);
	return total;
}

const char *source_unavailable(const struct source *source)
{
	static int lacking = -1;

	if (source->kind != SWGUARD_KIND_TRACEPOINT)
		return NULL;
	if (lacking < 0)
		lacking = has_kcfi() && kernel_lacks("PROBESTUB");
	return lacking ? "the kernel has kCFI, and no probestubs" : NULL;
}

bool tracepoint_is_in_reach(const char *name)
{
	static const char *traceable;

	if (!traceable)
		traceable = has_kcfi() ? read_file(TRACING "/available_filter_functions") : "";
	return !*traceable || strstr(traceable, text("\n__probestub_%s\n", name)) ||
	       strstr(traceable, text("\n__probestub_%s [", name));
}

/* A compiler can inline irq_work_single() into its caller, and keep a copy that nothing calls. */
const char *irq_work_runner(void)
{
	bool called;

	must(probes("runner=kprobe:irq_work_single"));
	must(hit(CLIENT, HARDIRQ, 1));
	called = stats("runner").admitted;
	must(probes("-runner"));
	return called ? "irq_work_single" : "irq_work_run";
}

void modules_load(void)
{
	for (int i = 0; i < NR_MODULES; i++)
		if (access(text("/sys/module/%s", modules[i]), F_OK))
			must(load(modules[i], ""));
}

void modules_unload(void)
{
	for (int i = NR_MODULES - 1; i > 0; i--)
		if (!access(text("/sys/module/%s", modules[i]), F_OK))
			must(unload(modules[i]));
}

void sources_add(void)
{
	char lines[512] = "";

	modules_load();
	for_each_source(source)
		if (source->target && !source_unavailable(source))
			strcat(lines, text("%s=%s\n", source->name, source->target));
	must(probes("%s", lines));
}

void probes_reset(void)
{
	modules_load();
	/* A probe cannot be removed while its trace event is on. */
	write_file(TRACING "/events/swguard/enable", "0");
	must(probes("-*"));
}

int target_ioctl(unsigned long command, void *arg)
{
	int fd = must(open(TARGET, O_RDONLY));
	int result = ioctl(fd, command, arg);

	if (result < 0)
		result = -errno;
	close(fd);
	return result;
}

int fire(struct swg_fire request)
{
	return target_ioctl(SWG_FIRE, &request);
}

int hit(const struct source *source, int level, int count)
{
	if (source->levels > 1)
		return FIRE(.level = level, .count = count, .size = 16);
	for (int i = 0; i < count; i++)
		syscall(SYS_getppid, 0L, (long)i, 16L, 0L, 4L, 5L);
	return 0;
}

struct swg_totals totals(void)
{
	struct swg_totals result;

	must(target_ioctl(SWG_TOTALS, &result));
	return result;
}

u64 fired_total(void)
{
	struct swg_totals now = totals();

	return now.fired[0] + now.fired[1] + now.fired[2] + now.fired[3];
}

void noise_start(void)
{
	struct swg_noise noise = {
		.min_ns = 500000, .spread_ns = 500000, .flags = NOISE_NMI, .size = 16
	};

	must(target_ioctl(SWG_NOISE, &noise));
}

void noise_stop(void)
{
	must(target_ioctl(SWG_NOISE, &(struct swg_noise){ }));
}

bool data_is_whole(const struct swguard_record *record)
{
	for (unsigned int i = 0; i < record->size; i++)
		if (record->data[i] != swg_data_byte(record->data[0], record->level, i))
			return false;
	return true;
}
