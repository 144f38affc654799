/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What swguard.ko offers other modules: the guard that every probe emits
 * through, its scratch buffers, and software events of their own.
 * The rules for a holder are in <swguard/guard.h>.
 */
#ifndef _SWGUARD_SWGUARD_H
#define _SWGUARD_SWGUARD_H

#include <linux/err.h>
#include <linux/types.h>
#include <swguard/guard.h>
#include <swguard/record.h>

#define SWGUARD_SCRATCH_SIZE	2048

struct swguard_probe;

#if !defined(CONFIG_SWGUARD_IN_TREE) || IS_REACHABLE(CONFIG_SWGUARD)

/**
 * swguard_get_recursion_context() - take the current level's slot of the shared guard
 *
 * Every probe is refused at this level of this CPU until the put. A refusal of
 * this call counts in the [direct] row of stats.
 *
 * Context: Any. Disables preemption if it admits.
 * Return: The rctx, 0 to 3; or -1, with nothing to put, if the slot is held, or
 *         if swguard is built into the kernel and its late_initcall has not run yet.
 */
int swguard_get_recursion_context(void);

/**
 * swguard_put_recursion_context() - free the slot
 * @rctx: what swguard_get_recursion_context() returned
 *
 * A wrong put warns once and does nothing.
 *
 * Context: That of the get. Restores preemption.
 */
void swguard_put_recursion_context(int rctx);

/**
 * swguard_scratch() - find the holder's buffer
 * @rctx: the slot that the caller holds
 *
 * Context: Between get and put. What the buffer holds is not kept past the put.
 * Return: SWGUARD_SCRATCH_SIZE bytes, aligned to 8, that no interrupt touches.
 */
void *swguard_scratch(int rctx);

/**
 * swguard_probe_create() - make a software event that shows in stats and in perf
 * @name: a C identifier of at most 63 characters; it is folded to lower case
 *
 * Context: Process context. May sleep.
 * Return: The probe, or an ERR_PTR(): -EINVAL or -ENAMETOOLONG for the name,
 *         -EEXIST, -ENOSPC at the limit of probes, -ENOMEM, -EINTR if the
 *         calling task has been killed, or -ENODEV if swguard is built into the
 *         kernel and its late_initcall has not run yet, or has failed.
 */
struct swguard_probe *swguard_probe_create(const char *name);

/**
 * swguard_probe_destroy() - remove a created probe
 * @probe: the probe, which the caller no longer emits through; NULL and
 *         ERR_PTR() values are ignored
 *
 * perf events that are open on it keep their counts.
 *
 * Context: Process context. May sleep.
 */
void swguard_probe_destroy(struct swguard_probe *probe);

/**
 * swguard_emit() - get, emit one hit, and put
 * @probe: a created probe
 * @data: the payload, or NULL
 * @size: its length; what is past SWGUARD_DATA_MAX is cut, and marked so
 *
 * Context: Any.
 * Return: False if the guard refused the hit.
 */
bool swguard_emit(struct swguard_probe *probe, const void *data, size_t size);

/**
 * swguard_emit_held() - emit one hit from inside a hold
 * @probe: a created probe
 * @rctx: the slot that the caller holds
 * @data: the payload, or NULL; it may lie in the scratch buffer, which is left as it was
 * @size: as for swguard_emit()
 *
 * Context: Between get and put.
 */
void swguard_emit_held(struct swguard_probe *probe, int rctx, const void *data, size_t size);

#else /* grafted into the tree, and switched off */

static inline int swguard_get_recursion_context(void) { return -1; }
static inline void swguard_put_recursion_context(int rctx) { }
static inline void *swguard_scratch(int rctx) { return NULL; }
static inline struct swguard_probe *swguard_probe_create(const char *name) { return NULL; }
static inline void swguard_probe_destroy(struct swguard_probe *probe) { }

static inline bool swguard_emit(struct swguard_probe *probe, const void *data, size_t size)
{
	return false;
}

static inline void swguard_emit_held(struct swguard_probe *probe, int rctx,
				     const void *data, size_t size)
{
}

#endif

#endif /* _SWGUARD_SWGUARD_H */
