/* SPDX-License-Identifier: GPL-2.0 */
/* The BPF programs of peers.bpf.c, which swguard is compared with. */
#ifndef _BENCH_PEERS_H
#define _BENCH_PEERS_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "system.h"

/* The first call loads all the programs. */
struct bpf_program *peer_program(const char *name);

/* How many hits all the programs have counted so far. */
u64 peer_hits(void);

#endif /* _BENCH_PEERS_H */
