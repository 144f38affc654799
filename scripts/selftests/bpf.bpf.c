// SPDX-License-Identifier: GPL-2.0
/* The BPF side of bpf.c. */

#include <linux/bpf.h>
#include <linux/bpf_perf_event.h>
#include <bpf/bpf_helpers.h>

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 64);
	__type(key, __u32);
	__type(value, __u32);
} events SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} last_reading SEC(".maps");

/* Hits by cgroup id for on_switch, and samples by period for on_sample. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 64);
	__type(key, __u64);
	__type(value, __u64);
} sums SEC(".maps");

static void add(__u64 key, __u64 amount)
{
	__u64 zero = 0, *sum = bpf_map_lookup_elem(&sums, &key);

	/* An update takes a lock, of which lockdep warns in an NMI. A task adds each key first. */
	if (!sum) {
		bpf_map_update_elem(&sums, &key, &zero, BPF_NOEXIST);
		sum = bpf_map_lookup_elem(&sums, &key);
	}
	if (sum)
		__sync_fetch_and_add(sum, amount);
}

static void charge_cgroup(__u64 count)
{
	__u32 zero = 0;
	__u64 *last = bpf_map_lookup_elem(&last_reading, &zero);

	if (!last || count == *last)
		return;
	add(bpf_get_current_cgroup_id(), count - *last);
	*last = count;
}

SEC("raw_tp/sched_switch")
int on_switch(void *ctx)
{
	struct bpf_perf_event_value now;

	if (!bpf_perf_event_read_value(&events, BPF_F_CURRENT_CPU, &now, sizeof(now)))
		charge_cgroup(now.counter);
	return 0;
}

/* Some 6.12 stable kernels offer no program the helper above, and only its older form. */
SEC("raw_tp/sched_switch")
int on_switch_old(void *ctx)
{
	__s64 count = bpf_perf_event_read(&events, BPF_F_CURRENT_CPU);

	if (count >= 0)
		charge_cgroup(count);
	return 0;
}

SEC("perf_event")
int on_sample(struct bpf_perf_event_data *ctx)
{
	add(ctx->sample_period, 1);
	return 1;	/* and let perf output it */
}

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 22);
} records SEC(".maps");

SEC("perf_event")
int wake_a_reader(struct bpf_perf_event_data *ctx)
{
	__u64 one = 1;

	bpf_ringbuf_output(&records, &one, sizeof(one), BPF_RB_FORCE_WAKEUP);
	return 0;
}

#define UNUSED_CALL	12345

/* Unlike an event's program, this one runs outside perf's recursion context. */
SEC("raw_tp/sys_enter")
int output(struct bpf_raw_tracepoint_args *call)
{
	__u64 nr = call->args[1];

	if (nr == UNUSED_CALL)
		bpf_perf_event_output(call, &events, BPF_F_CURRENT_CPU, &nr, sizeof(nr));
	return 0;
}

/* The entry of a probe with the fields "a=$arg2:u32 b=$arg3:u32". */
struct entry {
	__u64 common;
	__u32 a, b;
};

SEC("tracepoint/swguard/own_hit")
int on_fields(struct entry *entry)
{
	add(entry->a, entry->b);
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
