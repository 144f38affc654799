// SPDX-License-Identifier: GPL-2.0
/* Usage: bench instructions|ns [PARTS]. The method is in docs/performance.md. */

#include "measure.h"

const char *unit;
int bench_fd;
static bool failed;
static struct bpf_object *peers;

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
			syscall(SYS_getppid);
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

struct bpf_program *peer_program(const char *name)
{
	if (!peers) {
		peers = bpf_object__open("/tests/peers.bpf.o");
		must(peers ? bpf_object__load(peers) : -1);
	}
	return bpf_object__find_program_by_name(peers, name);
}

u64 peer_hits(void)
{
	u64 values[64] = { }, sum = 0;

	must(bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(peers, "hits"), &(int){ 0 },
				 values));
	for (int cpu = 0; cpu < 64; cpu++)
		sum += values[cpu];
	return sum;
}

int main(int argc, char **argv)
{
	static const struct { const char *name; void (*report)(void); } parts[] = {
		{ "costs", report_costs }, { "growth", report_growth }, { "kept", report_kept },
		{ "cpus", report_cpus },
	};

	setlinebuf(stdout);
	unit = argv[1];
	must(pin(0));
	report_load();
	must(load("swg_bench", ""));
	bench_fd = must(open("/sys/kernel/debug/swg_bench", O_RDONLY));
	for (int i = 0; i < 4; i++)
		if (argc < 3 || strstr(argv[2], parts[i].name))
			parts[i].report();
	return failed;
}
