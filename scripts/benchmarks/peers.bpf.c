// SPDX-License-Identifier: GPL-2.0
/* The BPF peers: each is one per-CPU array increment. */

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define NR_GETPPID	110

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} hits SEC(".maps");

static __always_inline int count(void)
{
	__u32 zero = 0;
	__u64 *value = bpf_map_lookup_elem(&hits, &zero);

	if (value)
		++*value;
	return 0;
}

SEC("raw_tp/sys_enter")
int raw_tracepoint(struct bpf_raw_tracepoint_args *ctx)
{
	return ctx->args[1] == NR_GETPPID ? count() : 0;
}

SEC("raw_tp/sys_enter")
int any_call(void *ctx)
{
	return count();
}

SEC("kprobe/__do_sys_getppid")
int kprobe(void *ctx)
{
	return count();
}

SEC("kretprobe/__do_sys_getppid")
int kretprobe(void *ctx)
{
	return count();
}

SEC("fentry/__do_sys_getppid")
int fentry(void *ctx)
{
	return count();
}

SEC("tp/swg/swg_tick")
int tracepoint(void *ctx)
{
	return count();
}

char LICENSE[] SEC("license") = "GPL";
