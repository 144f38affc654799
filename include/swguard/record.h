/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* What a sample of a swguard event carries in PERF_SAMPLE_RAW. For user space too. */
#ifndef _SWGUARD_RECORD_H
#define _SWGUARD_RECORD_H

#include <linux/types.h>

#define SWGUARD_RECORD_VERSION	1
#define SWGUARD_RECORD_ARGS	6
#define SWGUARD_DATA_MAX	1024

/* Values of swguard_record.kind. */
#define SWGUARD_KIND_CREATED	0
#define SWGUARD_KIND_TRACEPOINT	1
#define SWGUARD_KIND_KPROBE	2
#define SWGUARD_KIND_KRETPROBE	3
#define SWGUARD_KIND_SYSCALL	4
#define SWGUARD_KIND_SYSRET	5
#define SWGUARD_KIND_FUNCTION	6
#define SWGUARD_KIND_REENTRY	7

/* Bits of swguard_record.flags. */
#define SWGUARD_RECORD_CUT	0x1	/* the data was longer than SWGUARD_DATA_MAX */
#define SWGUARD_RECORD_COMPAT	0x2	/* a 32-bit system call, with its own ABI's number */

/**
 * struct swguard_record - one hit
 * @reserved: room for a trace entry, whose size and contents depend on the kernel
 * @version: SWGUARD_RECORD_VERSION
 * @kind: SWGUARD_KIND_*, which selects the payload
 * @level: 0 task, 1 softirq, 2 hardirq, 3 NMI
 * @flags: SWGUARD_RECORD_* bits
 * @probe: the probe's id, as in the PMU's events/NAME
 * @size: how many bytes of payload follow @addr; a tracepoint has none
 * @addr: where the hit was: the probed instruction or function, the address
 *        returned to, the user address of a system call, or the caller of a
 *        tracepoint or of swguard_emit()
 * @syscall: a system call's number and arguments
 * @sysret: a system call's number and result
 * @args: the argument registers of a kprobe, a function or a re-entry
 * @retval: a kretprobe's return value
 * @data: what a created probe's owner emitted
 *
 * A record ends with its payload and up to 7 zero bytes, so it is usually
 * shorter than this structure. perf aligns it to 4 bytes only: copy it out.
 */
struct swguard_record {
	__u8 reserved[16];
	__u16 version;
	__u8 kind;
	__u8 level;
	__u32 flags;
	__u32 probe;
	__u32 size;
	__u64 addr;
	union {
		struct {
			__s64 nr;
			__u64 args[SWGUARD_RECORD_ARGS];
		} syscall;
		struct {
			__s64 nr;
			__s64 ret;
		} sysret;
		__u64 args[SWGUARD_RECORD_ARGS];
		__u64 retval;
		__u8 data[SWGUARD_DATA_MAX];
	};
};

#endif /* _SWGUARD_RECORD_H */
