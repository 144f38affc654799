// SPDX-License-Identifier: GPL-2.0

#include "peers.h"

static struct bpf_object *peers;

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
