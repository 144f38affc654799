// SPDX-License-Identifier: GPL-2.0

#include <glob.h>
#include <sys/resource.h>
#include <time.h>

#include "measure.h"

#define EVENT_OF_CALL	TRACING "/events/syscalls/sys_enter_"

const char *unit;
int bench_fd;
bool failed;

static long calls[BATCH];
static int hits;
static double bare;

const char *judge(bool met)
{
	if (strcmp(unit, "instructions"))
		return "";
	failed |= !met;
	return met ? "ok" : "MISSED";
}

void require(bool counted, const char *who)
{
	if (!counted)
		printf("%s did not count every hit\n", who);
	failed |= !counted;
}

void table_begin(void)
{
	printf("| %-36s | Empty | swguard | %-19s |  Cost | Ratio | %-11s |\n", "Work", "Peer",
	       "Goal");
	printf("|---|--:|--:|---|--:|--:|---|\n");
}

void table_row(const char *work, double floor, double cost, const char *peer, double peer_cost,
	       double goal)
{
	/* A cost that is 0 in truth comes out as a few thousandths, on either side of 0. */
	bool has_ratio = peer_cost >= 0.5;
	int digits = cost >= 0.5 && cost < 10;

	printf("| %-36s | %5s | %7.*f ", work, floor ? text("%.0f", floor) : "", digits,
	       cost > 0 ? cost : 0);
	printf("| %-19s | %5s ", peer,
	       *peer ? text("%.*f", digits, has_ratio ? peer_cost : 0) : "");
	printf("| %5s | %4s %-6s |\n", has_ratio ? text("%.2f", cost / peer_cost) : "",
	       goal ? text("%.2f", goal) : "",
	       goal ? judge(cost <= (has_ratio ? goal * peer_cost : 0.5)) : "");
}

/* The least of several batches is one that no tick or thread disturbed. */
static double least(double best, u64 start)
{
	double this = (double)(now_ns() - start) / BATCH;

	return best && best < this ? best : this;
}

double choose_work(long nr, int one_in)
{
	for (int i = 0; i < BATCH; i++)
		calls[i] = i % one_in ? SYS_getuid : nr;
	hits = HITS / one_in;
	bare = 0;
	bare = cost_of_call(NULL, NULL);
	return bare;
}

int hits_expected(void)
{
	return hits;
}

double cost_of_call(struct ring *to_drain, u64 *samples)
{
	double best = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		u64 start = now_ns();

		for (int i = 0; i < BATCH; i++)
			syscall(calls[i], "/usr/lib/x86_64-linux-gnu/libc.so.6", BENCH_MODE);
		best = least(best, start);
		if (to_drain)
			*samples += ring_drain(to_drain);
	}
	return best - bare;
}

double cost_of_loop(int loop)
{
	double best = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		u64 start = now_ns();
		int admitted = ioctl(bench_fd, loop, BATCH);

		best = least(best, start);
		require(admitted == BATCH, "a loop");
	}
	return loop == LOOP_EMPTY ? best : best - cost_of_loop(LOOP_EMPTY);
}

/*
 * With @idle the event must count nothing. Otherwise it must count every call of the chosen
 * number, and may also count the calls that read the clock.
 */
double cost_of_event(struct perf_event_attr attr, const char *who, bool idle)
{
	struct ring ring = ring_on_self(attr, attr.sample_period ? 256 : 0);
	u64 samples = 0, count;
	double cost = cost_of_call(attr.sample_period ? &ring : NULL, &samples);

	count = event_count(ring.fd);
	require(idle ? !count : count >= hits && count < hits + 4 * BATCHES, who);
	/* The kernel's own event takes its first sample early. */
	if (attr.sample_period)
		require(samples - hits / attr.sample_period <= 1, who);
	ring_close(&ring);
	return cost;
}

/* A probe on umask() is never hit, and one that has a filter or a "within" rejects every hit. */
double cost_of_probe(const char *target, u64 config1, u64 period, u64 sample_type)
{
	bool filtered = strstr(target, " if ") || strstr(target, " within ");
	bool unmatched = strstr(target, "umask");
	struct perf_event_attr attr;
	double cost;

	must(probes("timed=%s", target));
	attr = sampling("timed", period, sample_type);
	attr.config1 = config1;
	cost = cost_of_event(attr, target, unmatched || filtered);
	require(unmatched || (filtered ? stats("timed").filtered : stats("timed").admitted) >= hits,
		"stats");
	must(probes("-timed"));
	return cost;
}

double cost_in_tracefs(const char *system_and_name)
{
	char *enable = strdup(text(TRACING "/events/%s/enable", system_and_name));
	double cost;

	must(write_file(TRACING "/trace", "%s", ""));
	must(write_file(enable, "1"));
	cost = cost_of_call(NULL, NULL);
	must(write_file(enable, "0"));
	require(file_has(TRACING "/trace", text("/%d ", hits)), enable);
	free(enable);
	return cost;
}

double cost_of_perf_filter(const char *system_and_name, const char *filter, bool passes)
{
	int fd = event_on_self(kernel_tracepoint(system_and_name));
	double cost;

	must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter));
	cost = cost_of_call(NULL, NULL);
	require(event_count(fd) == (passes ? hits : 0), "perf's filter");
	close(fd);
	return cost;
}

double cost_of_empty(int hook)
{
	double cost;

	must(ioctl(bench_fd, hook, 1));
	cost = cost_of_call(NULL, NULL);
	must(ioctl(bench_fd, hook, 0));
	return cost;
}

struct effort effort_since(struct effort before)
{
	struct timespec time;
	struct rusage usage;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	getrusage(RUSAGE_THREAD, &usage);
	return (struct effort){ time.tv_sec * 1e3 + time.tv_nsec / 1e6 - before.work,
				usage.ru_nvcsw - before.waits, now_ns() / 1e6 - before.elapsed };
}

const char *idle_function(int n)
{
	static char *names[4096];
	static int found;
	char *all, *name;

	if (!found)
		for (all = read_file(TRACING "/available_filter_functions");
		     (name = strsep(&all, "\n"));)
			if ((!strncmp(name, "__ia32_", 7) || !strncmp(name, "tcp_", 4)) &&
			    found < ARRAY_SIZE(names))
				names[found++] = name;
	return names[n % found];
}

const char *unwatched_call(int n)
{
	static glob_t events;
	const char *name;

	if (!events.gl_pathc)
		must(-glob(EVENT_OF_CALL "*", 0, NULL, &events));
	name = events.gl_pathv[n % 300] + strlen(EVENT_OF_CALL);
	return strcmp(name, "getppid") ? name : "umask";
}

struct effort have_probes(const char *kind, const char *(*nth_target)(int n), int n)
{
	static char lines[256 << 10];
	char *end = lines + sprintf(lines, "-*\n");

	for (int i = 0; i < n; i++)
		end += sprintf(end, "p%d=%s:%s\n", i, kind, nth_target(i));
	return EFFORT_OF(must(probes("%s", lines)));
}
