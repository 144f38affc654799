/* SPDX-License-Identifier: GPL-2.0 */
/* A hit is one firing of a probe. This file has what a source tells the outputs about it. */
#ifndef _SWGUARD_CORE_HIT_H
#define _SWGUARD_CORE_HIT_H

#include <linux/kprobes.h>
#include <linux/ktime.h>
#include <linux/ptrace.h>

struct swguard_fields;
struct swguard_probe;
struct swguard_record;
struct swguard_values;

/*
 * Every function of ours that a hit can run is either __always_inline or __hit_path. That puts it
 * in .kprobes.text, where the kernel allows no kprobe: a probe there could fire before the guard is
 * held, and recurse for ever. Kbuild keeps ftrace out for the same reason. "make lint" checks that
 * the section calls no other function of ours. The functions that TRACE_EVENT() generates cannot be
 * marked, and need not be, because they run only under the guard.
 */
#define __hit_path	__kprobes

/**
 * struct swguard_hit - a hit that holds its slot, as the filter and the outputs see it
 * @probe: the probe that fired
 * @level: SWGUARD_TASK to SWGUARD_NMI
 * @ip: where the hit was. This becomes the record's addr and the sample's address.
 * @frame: the stack address above which a call chain starts, so that our own frames do not show in
 *         it. Unused if @context is a struct pt_regs. See swguard_frame().
 * @context: where the payload and the fields are read from; see the table
 * @value: a number that goes with @context; see the table
 * @record: the record, once an output has asked swguard_record_of() for it; NULL before
 * @fields: the probe's fields, or NULL. swguard_fetch_begin() may put a variant in their place.
 * @values: the fields that have been fetched; NULL until swguard_fetch_begin()
 *
 * ========== ========================== ============================ ======================
 * Kind       context                    value                        frame
 * ========== ========================== ============================ ======================
 * tracepoint its arguments, or NULL     with arguments, its site     the handler's
 * kprobe     pt_regs at the instruction 0                            0
 * kretprobe  pt_regs at the return      the arguments saved at entry 0
 * syscall    the user's pt_regs         the call's number            0
 * sysret     the user's pt_regs         the call's return value      0
 * function   struct ftrace_regs         0                            ftrace's trampoline's
 * reentry    pt_regs at the entry       an array, by swguard_fact    0
 * created    the caller's data, or NULL the length of that data      that of swguard_emit()
 * ========== ========================== ============================ ======================
 */
struct swguard_hit {
	struct swguard_probe *probe;
	long level;
	unsigned long ip;
	unsigned long frame;
	const void *context;
	long value;
	struct swguard_record *record;
	const struct swguard_fields *fields;
	struct swguard_values *values;
};

/* The longs that the value of a reentry probe's hit points at. */
enum swguard_fact { SWGUARD_FACT_DEPTH, SWGUARD_FACT_OUTER };

/*
 * Where a fetch starts. Those up to SWGUARD_BASE_TASK_ID are fetched inline, without a slot. Those
 * up to SWGUARD_BASE_LEVEL need no struct swguard_hit.
 */
enum swguard_base {
	SWGUARD_BASE_NONE,		/* nowhere: the fetch fails */
	SWGUARD_BASE_CONTEXT,		/* a long in the context: %REG, and most $argN */
	SWGUARD_BASE_SAVED,		/* a kretprobe's $argN; $depth and $outer */
	SWGUARD_BASE_RETURN_REG,	/* a kretprobe's $retval */
	SWGUARD_BASE_VALUE,		/* a sysret's $retval */
	SWGUARD_BASE_CALL_ARG,		/* $argN of a system call of any ABI */
	SWGUARD_BASE_OLD_CALL_ARG,	/* the same at its exit, when it may have been replaced */
	SWGUARD_BASE_TASK_ID,		/* $pid and $tgid */
	SWGUARD_BASE_CURRENT,
	SWGUARD_BASE_CONSTANT,		/* \IMM, and the address of @SYM */
	SWGUARD_BASE_CPU,
	SWGUARD_BASE_LEVEL,
	SWGUARD_BASE_ARG,		/* any other $argN, from the kind's argument() */
	SWGUARD_BASE_DURATION,
	SWGUARD_BASE_FUNCTION,
	SWGUARD_BASE_CALLER,
	SWGUARD_BASE_STACK,
	SWGUARD_BASE_CALL_NUMBER,
	SWGUARD_BASE_VIRTUAL_ID,	/* $vpid and $vtgid */
	SWGUARD_BASE_TEXT,		/* the address of a string in the fields themselves */
	SWGUARD_BASE_DATA,		/* the emitted data of a typed probe */
};

/* For the operations of a kind that return the hit's ip. */
unsigned long swguard_hit_ip(const struct swguard_hit *hit);

/* This clock is safe in an NMI, but one that lands in an update can see it step back a little. */
static __always_inline u64 swguard_ns_since(u64 start)
{
	return max_t(s64, ktime_get_mono_fast_ns() - start, 0);
}

/* For a kind that has context_is_regs. Few of the kernel's accessors take const registers. */
static __always_inline struct pt_regs *swguard_hit_regs(const struct swguard_hit *hit)
{
	return (struct pt_regs *)hit->context;
}

#endif /* _SWGUARD_CORE_HIT_H */
