/* SPDX-License-Identifier: GPL-2.0 */
/* A hit is one firing of a probe. This file has what a source tells the outputs about it. */
#ifndef _SWGUARD_CORE_HIT_H
#define _SWGUARD_CORE_HIT_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>

struct swguard_probe;
struct swguard_record;
struct swguard_values;

/*
 * Every function of ours that a hit can run is either __always_inline or marked
 * __hit_path. That puts it in .kprobes.text, where the kernel allows no kprobe: a probe
 * there could fire before the guard is held, and recurse for ever. Kbuild keeps ftrace
 * out for the same reason. "make lint" checks that the section calls no other function
 * of ours. The functions that TRACE_EVENT() generates cannot be marked, and need not be,
 * because they run only under the guard.
 */
#define __hit_path	__kprobes

/**
 * struct swguard_hit - an admitted hit, as the outputs see it
 * @probe: the probe that fired
 * @level: SWGUARD_TASK to SWGUARD_NMI. The hit holds that slot of the shared guard during outputs.
 * @ip: where the hit was. This becomes the record's addr and the sample's address.
 * @frame: the stack address above which a call chain starts, so that our own frames do
 *         not show in it. Unused if @context is a struct pt_regs, and always 0 on
 *         architectures that cannot do this: see swguard_frame().
 * @context: what the kind's fill() reads the payload from; see the table
 * @value: a number that goes with @context; see the table
 * @record: the record, once an output has asked swguard_record_of() for it; NULL before
 * @values: the fields that have been fetched. It is set only for code in fields/.
 *
 * A hit that is only counted, of a probe without fields, never gets this structure. For any
 * other hit it lives on the stack, until the guard is put.
 *
 * ========== ========================== ======================= ======================
 * Kind       context                    value                   frame
 * ========== ========================== ======================= ======================
 * tracepoint [its arguments]            0                       the handler's
 * kprobe     pt_regs at the instruction 0                       0
 * kretprobe  pt_regs at the return      [what its entry saved]  0
 * syscall    the user's pt_regs         the call's number       0
 * sysret     the user's pt_regs         the call's return value 0
 * function   struct ftrace_regs         0                       ftrace's trampoline's
 * created    the caller's data, or NULL the length of that data that of swguard_emit()
 * ========== ========================== ======================= ======================
 *
 * What is in brackets is there only for a probe that has fields.
 */
struct swguard_hit {
	struct swguard_probe *probe;
	int level;
	unsigned long ip;
	unsigned long frame;
	const void *context;
	long value;
	struct swguard_record *record;
	struct swguard_values *values;
};

/* For a kind that has context_is_regs. Few of the kernel's accessors take const registers. */
static __always_inline struct pt_regs *swguard_hit_regs(const struct swguard_hit *hit)
{
	return (struct pt_regs *)hit->context;
}

#endif /* _SWGUARD_CORE_HIT_H */
