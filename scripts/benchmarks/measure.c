// SPDX-License-Identifier: GPL-2.0

#include "measure.h"

const char *unit;
int bench_fd;
bool failed;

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

/* The least of several batches is one that no tick or thread disturbed. */
static double least(double best, u64 start)
{
	double this = (double)(now_ns() - start) / BATCH;

	return best && best < this ? best : this;
}

double cost_of_call(struct ring *to_drain, u64 *samples)
{
	double best = 0;

	for (int batch = 0; batch < BATCHES; batch++) {
		u64 start = now_ns();

		for (int i = 0; i < BATCH; i++)
			syscall(SYS_getppid, "/usr/lib/x86_64-linux-gnu/libc.so.6");
		best = least(best, start);
		if (to_drain)
			*samples += ring_drain(to_drain);
	}
	return best;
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
	return best;
}

/*
 * With @idle the event is on another call, and must count nothing. Otherwise it must count every
 * getppid(), and may also count the calls that read the clock.
 */
double cost_of_event(struct perf_event_attr attr, const char *who, bool idle)
{
	struct ring ring = ring_on_self(attr, attr.sample_period ? 256 : 0);
	u64 samples = 0, count;
	double cost = cost_of_call(attr.sample_period ? &ring : NULL, &samples);

	count = event_count(ring.fd);
	require(idle ? !count : count >= HITS && count < HITS + 4 * BATCHES, who);
	/* The kernel's own event takes its first sample early. */
	if (attr.sample_period)
		require(samples - HITS / attr.sample_period <= 1, who);
	ring_close(&ring);
	return cost;
}

double cost_of_probe(const char *target, u64 config1, u64 period, u64 sample_type)
{
	struct perf_event_attr attr;
	double cost;

	must(probes("timed=%s", target));
	attr = sampling("timed", period, sample_type);
	attr.config1 = config1;
	cost = cost_of_event(attr, target, strstr(target, "umask"));
	require(strstr(target, "umask") || stats("timed").admitted >= HITS, "stats");
	must(probes("-timed"));
	return cost;
}
