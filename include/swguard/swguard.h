/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What swguard.ko offers other modules: the guard that every probe emits
 * through, its scratch buffers, software events and probes of their own, and a
 * view of their own guards.
 * The rules for a holder are in <swguard/guard.h>.
 *
 * Each get and the put is an exported function, and also a macro that does the usual case inline.
 */
#ifndef _SWGUARD_SWGUARD_H
#define _SWGUARD_SWGUARD_H

#include <linux/err.h>
#include <linux/types.h>
#include <swguard/field.h>
#include <swguard/guard.h>
#include <swguard/inline.h>
#include <swguard/record.h>

#define SWGUARD_SCRATCH_SIZE	2048

struct swguard_probe;

/**
 * struct swguard_counts - a probe's row of the file "stats"
 * @admitted: the hits that were counted, by level
 * @refused: those that the guard refused
 * @missed: those that the kernel dropped, or whose filter could not be evaluated
 * @unsampled: the samples that were due, and were withheld
 * @filtered: the hits that the filter rejected
 */
struct swguard_counts {
	u64 admitted[SWGUARD_NR_LEVELS], refused, missed, unsampled, filtered;
};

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
 * swguard_get_recursion_context_for() - take the slot of the shared guard in a probe's name
 * @probe: a created probe
 *
 * As swguard_get_recursion_context(), but a refusal of this call counts as a refused hit of
 * @probe, and the file "recursions" names @probe as the holder. An admitted call counts nothing:
 * the swguard_emit_held() that follows is the hit.
 *
 * Context: Any. Disables preemption if it admits.
 * Return: The rctx, 0 to 3; or -1, with nothing to put, if the slot is held.
 */
int swguard_get_recursion_context_for(struct swguard_probe *probe);

/**
 * swguard_put_recursion_context() - free the slot
 * @rctx: what swguard_get_recursion_context() or swguard_get_recursion_context_for() returned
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
 * swguard_probe_create_typed() - make a software event whose data has named fields
 * @name: as for swguard_probe_create()
 * @fields: where each field is in the emitted data, from SWGUARD_FIELD(). The array is copied.
 * @nr_fields: 1 to 64
 *
 * The probe's hits also show in the trace event swguard:NAME_hit, which has these fields. A number
 * that the emitted data is too short for reads as zero, and a text ends where the data does.
 *
 * Context: Process context. May sleep.
 * Return: As for swguard_probe_create(). Also -EINVAL for a wrong field, -E2BIG for too many fields
 *         or one that ends past SWGUARD_DATA_MAX, and -EBUSY if a destroyed probe of this name had
 *         other fields, and its trace event is still in use. The log has the reason.
 */
struct swguard_probe *swguard_probe_create_typed(const char *name,
						 const struct swguard_field *fields,
						 size_t nr_fields);

/**
 * swguard_probe_attach() - add a probe, as a line of the file "probes" does
 * @line: a line that adds exactly one probe. Without NAME=, a default name that is taken gets
 *        a number.
 *
 * Only swguard_probe_destroy() can remove the probe. It cannot be given to the functions that emit.
 *
 * Context: Process context. May sleep.
 * Return: The probe, or an ERR_PTR() with the error that a write of the line would get. The log has
 *         the reason.
 */
struct swguard_probe *swguard_probe_attach(const char *line);

/**
 * swguard_probe_read() - read a probe's counts, over all CPUs
 * @probe: a created or an attached probe; NULL and ERR_PTR() values have counted nothing
 * @counts: what has happened since the probe was returned to its module
 *
 * This allocates nothing and calls no locking function, so a probe on those does not count it.
 *
 * Context: Task level. Does not sleep.
 */
void swguard_probe_read(const struct swguard_probe *probe, struct swguard_counts *counts);

/**
 * swguard_probe_destroy() - remove a created or an attached probe
 * @probe: the probe, which the caller no longer uses; NULL and ERR_PTR() values are ignored
 *
 * A guard that is held in the probe's name stays held until its put, by an unknown holder.
 * perf events that are open on it keep their counts. The probe's trace event stays for as
 * long as it is in use, and a module's new probe with the same name and fields takes it over.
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

/**
 * swguard_get_watched() - swguard_get() on the caller's own guard, as a hit of a probe
 * @guard: the guard
 * @probe: a created probe
 *
 * The get counts as an admitted or a refused hit of @probe, without data, in stats and in perf.
 * A refusal gets its holder and its stack in the file "recursions". The hold blocks no other
 * probe, and no other probe can make this get fail. Put with swguard_put().
 *
 * Context: As for swguard_get().
 * Return: As for swguard_get().
 */
int swguard_get_watched(struct swguard __percpu *guard, struct swguard_probe *probe);

static __always_inline int __swguard_get_shared(unsigned long ip)
{
	int rctx = -1;

	/* Only the exported function knows whether a built-in swguard has started. */
	if (!IS_BUILTIN(CONFIG_SWGUARD))
		rctx = __swguard_get_if_usual(&__swguard_shared, ip | __SWGUARD_TOKEN_IS_CODE,
					      false);
	return likely(rctx >= 0) ? rctx : swguard_get_recursion_context();
}

static __always_inline int __swguard_get_shared_for(struct swguard_probe *probe)
{
	int rctx = __swguard_get_if_usual(&__swguard_shared, (unsigned long)probe, false);

	return likely(rctx >= 0) ? rctx : swguard_get_recursion_context_for(probe);
}

static __always_inline int __swguard_get_watched(struct swguard __percpu *guard,
						 struct swguard_probe *probe)
{
	int rctx = __swguard_get_if_usual(guard, (unsigned long)probe, true);

	return likely(rctx >= 0) ? rctx : swguard_get_watched(guard, probe);
}

static __always_inline void __swguard_put_shared(int rctx)
{
	/* Spelled out so that the checks of the common level are against constants. */
	if (likely(rctx == SWGUARD_TASK) ? !__swguard_try_put(&__swguard_shared, SWGUARD_TASK) :
					   !__swguard_try_put(&__swguard_shared, rctx))
		return;
	swguard_put_recursion_context(rctx);
}

#ifdef __SWGUARD_TRACKED
#define swguard_get_recursion_context() \
	__SWGUARD_TRACKED(&__swguard_shared, __swguard_get_shared(_THIS_IP_))
#define swguard_get_recursion_context_for(probe) \
	__SWGUARD_TRACKED(&__swguard_shared, __swguard_get_shared_for(probe))
#else
#define swguard_get_recursion_context()			__swguard_get_shared(_THIS_IP_)
#define swguard_get_recursion_context_for(probe)	__swguard_get_shared_for(probe)
#endif
#define swguard_put_recursion_context(rctx)		__swguard_put_shared(rctx)

#else /* grafted into the tree, and switched off */

static inline int swguard_get_recursion_context(void) { return -1; }
static inline int swguard_get_recursion_context_for(struct swguard_probe *probe) { return -1; }
static inline void swguard_put_recursion_context(int rctx) { }
static inline void *swguard_scratch(int rctx) { return NULL; }
static inline struct swguard_probe *swguard_probe_create(const char *name) { return NULL; }
static inline struct swguard_probe *swguard_probe_attach(const char *line) { return NULL; }
static inline void swguard_probe_destroy(struct swguard_probe *probe) { }

static inline void swguard_probe_read(const struct swguard_probe *probe,
				      struct swguard_counts *counts)
{
	*counts = (struct swguard_counts){ };
}

static inline struct swguard_probe *
swguard_probe_create_typed(const char *name, const struct swguard_field *fields, size_t nr_fields)
{
	return NULL;
}

/* Nothing watches, but the caller's guard still guards. */
static inline int swguard_get_watched(struct swguard __percpu *guard, struct swguard_probe *probe)
{
	return (swguard_get)(guard);
}

#define __swguard_get_watched(guard, probe)	((swguard_get_watched)(guard, probe))

static inline bool swguard_emit(struct swguard_probe *probe, const void *data, size_t size)
{
	return false;
}

static inline void swguard_emit_held(struct swguard_probe *probe, int rctx,
				     const void *data, size_t size)
{
}

#endif

#ifdef __SWGUARD_TRACKED
#define swguard_get_watched(guard, probe) \
	__SWGUARD_TRACKED(guard, __swguard_get_watched(__guard, probe))
#else
#define swguard_get_watched(guard, probe)	__swguard_get_watched(guard, probe)
#endif

#endif /* _SWGUARD_SWGUARD_H */
