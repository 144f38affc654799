// SPDX-License-Identifier: GPL-2.0
/*
 * Telling whether the kernel will drop an output because this CPU is in a BPF program or a map
 * operation. bpf_prog_active is not exported. So we submit a trial entry for a trace event that has
 * no perf events, and whose BPF program marks the entry.
 *
 * Assumes: trace_call_bpf() and bpf_overflow_handler() make the same test.
 * If not: such a sample is lost without counting in "unsampled".
 * Test: a_sample_that_bpf_cannot_take_counts_as_unsampled, of bpf.
 */

#include <linux/filter.h>
#include <linux/kprobes.h>
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "borrowed/bpf_busy.h"

struct swguard_trial_entry {
	struct pt_regs *regs;	/* the kernel stores this at the start of any entry */
	u32 ran;
};

static const struct bpf_insn marking[] = {
	BPF_ST_MEM(BPF_W, BPF_REG_1, offsetof(struct swguard_trial_entry, ran), 1),
	BPF_MOV64_IMM(BPF_REG_0, 0),
	BPF_EXIT_INSN(),
};

static struct bpf_prog_array *programs;
static struct trace_event_call trial_call;
static HLIST_HEAD(no_events);

/* The caller holds the guard. */
bool __kprobes swguard_bpf_is_busy(void)
{
	int rctx = perf_swevent_get_recursion_context();
	struct swguard_trial_entry trial = { };

	/* Without that context there is no output, whatever BPF is doing. */
	if (rctx < 0)
		return false;
	perf_trace_run_bpf_submit(&trial, sizeof(trial), rctx, &trial_call, 0, NULL, &no_events,
				  NULL);
	return !trial.ran;
}

int swguard_bpf_busy_init(void)
{
	struct bpf_prog *prog;
	int err = 0;

	/* An empty item ends the array. */
	programs = kzalloc(struct_size(programs, items, 2), GFP_KERNEL);
	prog = programs ? bpf_prog_alloc(bpf_prog_size(ARRAY_SIZE(marking)), 0) : NULL;
	if (!prog) {
		kfree(programs);
		return -ENOMEM;
	}
	prog->type = BPF_PROG_TYPE_TRACEPOINT;
	prog->len = ARRAY_SIZE(marking);
	memcpy(prog->insnsi, marking, sizeof(marking));
	programs->items[0].prog = bpf_prog_select_runtime(prog, &err);
	RCU_INIT_POINTER(trial_call.prog_array, programs);
	if (err)
		swguard_bpf_busy_uninit();
	return err;
}

void swguard_bpf_busy_uninit(void)
{
	bpf_prog_free(programs->items[0].prog);
	kfree(programs);
}
