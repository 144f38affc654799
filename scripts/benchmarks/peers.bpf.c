// SPDX-License-Identifier: GPL-2.0
/* The BPF peers: each is one per-CPU array increment, except for to_ring(). */

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define NR_GETPPID	110

/* A wrapper's argument is the user's struct pt_regs, in which si is word 13 and di is word 14. */
#define ARG1(ctx)	((ctx)[0][14])
#define ARG2(ctx)	((ctx)[0][13])

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} hits SEC(".maps");

/* There is room for every record of one measurement. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 20);
} ring SEC(".maps");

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

SEC("kprobe.multi")
int multi(void *ctx)
{
	return count();
}

SEC("fentry/__do_sys_getppid")
int fentry(void *ctx)
{
	return count();
}

SEC("fexit/__do_sys_getppid")
int fexit(void *ctx)
{
	return count();
}

SEC("fentry/__x64_sys_umask")
int fentry_elsewhere(void *ctx)
{
	return count();
}

SEC("fexit/__x64_sys_umask")
int fexit_elsewhere(void *ctx)
{
	return count();
}

SEC("fentry/__x64_sys_access")
int filter(__u64 **ctx)
{
	return (int)ARG2(ctx) == 1 ? count() : 0;
}

SEC("fentry/__x64_sys_access")
int to_ring(__u64 **ctx)
{
	__u64 *record = bpf_ringbuf_reserve(&ring, 2 * sizeof(*record), 0);

	if (!record)
		return 0;
	record[0] = ARG1(ctx);
	record[1] = ARG2(ctx);
	bpf_ringbuf_submit(record, 0);
	return 0;
}

/* libbpf finds the offsets of these members in the kernel's BTF. */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct qstr { const unsigned char *name; };
struct dentry { struct qstr d_name; };
struct path { struct dentry *dentry; };

struct file {
	struct path f_path;
	unsigned int f_flags;
};

struct mm_struct { struct file *exe_file; };

struct task_struct {
	struct mm_struct *mm;
	char comm[16];
};

#pragma clang attribute pop

static const char other[] = "bench2";

SEC("fentry/__task_pid_nr_ns")
int three_pointers(struct task_struct **ctx)
{
	return ctx[0]->mm->exe_file->f_flags == 1 ? count() : 0;
}

SEC("fentry/__task_pid_nr_ns")
int comm_in_place(struct task_struct **ctx)
{
	const char *comm = ctx[0]->comm;

#pragma unroll
	for (int i = 0; i < sizeof(other); i++)
		if (comm[i] != other[i])
			return 0;
	return count();
}

/* The verifier allows no direct load through a pointer to char. */
SEC("fentry/__task_pid_nr_ns")
int name_by_helpers(struct task_struct **ctx)
{
	char name[sizeof(other) + 1];

	if (bpf_probe_read_kernel_str(name, sizeof(name),
				      ctx[0]->mm->exe_file->f_path.dentry->d_name.name) < 0)
		return 0;
	return bpf_strncmp(name, sizeof(name), other) ? 0 : count();
}

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __u64);
} depth_in_task SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4096);
	__type(key, __u32);
	__type(value, __u64);
} depth_by_pid SEC(".maps");

static __always_inline __u64 *in_task(void)
{
	return bpf_task_storage_get(&depth_in_task, bpf_get_current_task_btf(), 0,
				    BPF_LOCAL_STORAGE_GET_F_CREATE);
}

static __always_inline __u64 *by_pid(void)
{
	__u32 pid = bpf_get_current_pid_tgid();
	__u64 *depth = bpf_map_lookup_elem(&depth_by_pid, &pid), zero = 0;

	if (depth)
		return depth;
	bpf_map_update_elem(&depth_by_pid, &pid, &zero, BPF_NOEXIST);
	return bpf_map_lookup_elem(&depth_by_pid, &pid);
}

/* A pair keeps a depth for each task. Its exit counts the calls that were no re-entry. */
#define DEPTH_PAIR(entry, exit, find)			\
SEC(#entry "/__do_sys_getppid")				\
int entry##_##find(void *ctx)				\
{							\
	__u64 *depth = find();				\
							\
	if (depth)					\
		++*depth;				\
	return 0;					\
}							\
							\
SEC(#exit "/__do_sys_getppid")				\
int exit##_##find(void *ctx)				\
{							\
	__u64 *depth = find();				\
							\
	return depth && !--*depth ? count() : 0;	\
}

DEPTH_PAIR(kprobe, kretprobe, in_task)
DEPTH_PAIR(kprobe, kretprobe, by_pid)
DEPTH_PAIR(fentry, fexit, in_task)
DEPTH_PAIR(fentry, fexit, by_pid)

SEC("tp/swg/swg_tick")
int tracepoint(void *ctx)
{
	return count();
}

char LICENSE[] SEC("license") = "GPL";
