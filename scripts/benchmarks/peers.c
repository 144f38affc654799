// SPDX-License-Identifier: GPL-2.0

#include "measure.h"
#include "peers.h"

static struct bpf_object *loaded_peers(void)
{
	static struct bpf_object *peers;

	if (!peers) {
		peers = bpf_object__open("/tests/peers.bpf.o");
		must(peers ? bpf_object__load(peers) : -1);
	}
	return peers;
}

static int peer_map(const char *name)
{
	return bpf_object__find_map_fd_by_name(loaded_peers(), name);
}

struct bpf_program *peer_program(const char *name)
{
	return bpf_object__find_program_by_name(loaded_peers(), name);
}

u64 peer_hits(void)
{
	u64 values[64] = { }, sum = 0;

	must(bpf_map_lookup_elem(peer_map("hits"), &(int){ 0 }, values));
	for (int cpu = 0; cpu < 64; cpu++)
		sum += values[cpu];
	return sum;
}

static double cost_while_attached(const char *name)
{
	struct bpf_link *link = bpf_program__attach(peer_program(name));
	double cost;

	must(link ? 0 : -1);
	cost = cost_of_call(NULL, NULL);
	bpf_link__destroy(link);
	sleep(1);	/* a trampoline is taken down later */
	return cost;
}

double cost_of_peer(const char *name, bool counts)
{
	u64 before = peer_hits();
	double cost = cost_while_attached(name);

	require(counts ? peer_hits() - before >= hits_expected() : peer_hits() == before, name);
	return cost;
}

double cost_of_peer_pair(const char *entry, const char *exit)
{
	struct bpf_link *link = bpf_program__attach(peer_program(entry));
	double cost;

	must(link ? 0 : -1);
	cost = cost_of_peer(exit, true);
	bpf_link__destroy(link);
	sleep(1);
	return cost;
}

static int take_record(void *ctx, void *record, size_t size)
{
	return 0;
}

double cost_of_peer_ring(void)
{
	double cost = cost_while_attached("to_ring");
	struct ring_buffer *ring = ring_buffer__new(peer_map("ring"), take_record, NULL, NULL);

	require(ring && ring_buffer__consume(ring) == hits_expected(), "BPF's ring buffer");
	ring_buffer__free(ring);
	return cost;
}
