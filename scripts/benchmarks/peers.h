/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs of peers.bpf.c, which swguard is compared with. */
#ifndef _BENCH_PEERS_H
#define _BENCH_PEERS_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "system.h"

struct bpf_program *peer_program(const char *name);

/* How many hits all the programs have counted so far. */
u64 peer_hits(void);

/* What a program adds to a call. It must count every hit if @counts is set, and else none. */
double cost_of_peer(const char *name, bool counts);

/* The same for two programs that keep a depth. They must count each call as it returns to 0. */
double cost_of_peer_pair(const char *entry, const char *exit);

/* The same for the program that writes two arguments to a BPF ring buffer. */
double cost_of_peer_ring(void);

#endif /* _BENCH_PEERS_H */
