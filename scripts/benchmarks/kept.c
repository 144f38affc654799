// SPDX-License-Identifier: GPL-2.0
/* What each keeps of one tracepoint, when interrupts and NMIs land inside its handler. */

#include "measure.h"
#include "peers.h"
#include "reports.h"

static u64 workload(void)
{
	struct swg_noise noise = { .min_ns = 30000, .spread_ns = 20000, .flags = NOISE_NMI };
	u64 before = fired_total();

	must(target_ioctl(SWG_NOISE, &noise));
	must(FIRE(.count = 500000));
	noise_stop();
	return fired_total() - before;
}

static void row(const char *who, u64 fired, u64 kept, u64 reported)
{
	printf("| %-22s | %6llu | %6llu | %13llu | %13llu |\n", who, fired, kept, reported,
	       fired - kept - reported);
}

void report_kept(void)
{
	struct bpf_prog_info info = { };
	__u32 size = sizeof(info);
	struct bpf_link *link;
	u64 fired, before;
	int fd;

	must(load("swg_target", ""));
	printf("\nWith interrupts and NMIs landing inside task-level handlers:\n\n");
	printf("| Who                    |  Fired |   Kept | Lost, said so | Lost silently |\n");
	printf("|---|--:|--:|--:|--:|\n");

	must(probes("tp=tracepoint:swg_tick"));
	fd = must(event_open(counting("tp", 0), -1, 0));
	fired = workload();
	row("swguard", fired, event_count(fd), stats("tp").refused + stats("tp").missed);
	require(event_count(fd) + stats("tp").refused == fired, "swguard");
	close(fd);
	must(probes("-tp"));

	fd = must(event_open(kernel_tracepoint("swg/swg_tick"), -1, 0));
	fired = workload();
	row("perf event", fired, event_count(fd), 0);
	close(fd);

	link = bpf_program__attach(peer_program("tracepoint"));
	must(link ? 0 : -1);
	before = peer_hits();
	fired = workload();
	must(bpf_obj_get_info_by_fd(bpf_program__fd(peer_program("tracepoint")), &info, &size));
	row("BPF tracepoint program", fired, peer_hits() - before, info.recursion_misses);
	bpf_link__destroy(link);
}
