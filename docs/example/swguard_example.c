// SPDX-License-Identifier: GPL-2.0
/*
 * An auditor hooks the tracepoint of a device, and logs each write to that same device. Its own
 * write fires the tracepoint again, so without a guard the first write would overflow the stack.
 *
 *	insmod swguard_example.ko
 *	cd /sys/module/swguard_example/parameters
 *	perf trace --libtraceevent_print -e swguard:example_io_hit sh -c 'echo 512 >write'
 *	cat /sys/kernel/debug/swguard/stats /sys/kernel/debug/swguard/recursions
 */

/* Have each put checked, and a forgotten put traced to its get. Drop this for speed. */
#define SWGUARD_DEBUG

#include <linux/module.h>
#include <swguard/swguard.h>

#include "swguard_example.h"

#define CREATE_TRACE_POINTS
#include "swguard_example_trace.h"

/* The device */

static atomic64_t written;

noinline int example_write(size_t bytes)
{
	int err = bytes > EXAMPLE_WRITE_MAX ? -EFBIG : 0;

	if (!err)
		atomic64_add(bytes, &written);
	trace_example_written(bytes, err);
	return err;
}
EXPORT_SYMBOL_GPL(example_write);

u64 example_bytes_written(void)
{
	return atomic64_read(&written);
}
EXPORT_SYMBOL_GPL(example_bytes_written);

static int example_write_from_user(const char *text, const struct kernel_param *param)
{
	unsigned int bytes;

	return kstrtouint(text, 0, &bytes) ?: example_write(bytes);
}

module_param_call(write, example_write_from_user, NULL, NULL, 0200);
MODULE_PARM_DESC(write, "Write this many bytes to the device");

/* The auditor */

DEFINE_SWGUARD(example_guard);
EXPORT_PER_CPU_SYMBOL_GPL(example_guard);

static const struct swguard_field fields[] = {
	SWGUARD_FIELD(struct example_io, bytes),
	SWGUARD_FIELD(struct example_io, err),
	SWGUARD_FIELD(struct example_io, comm),
};

static struct swguard_probe *audits;	/* counts the handler's calls, admitted and refused */
static struct swguard_probe *io_event;	/* carries what the handler has found */

static void example_audit(void *unused, size_t bytes, int err)
{
	struct example_io io;
	int rctx;

	rctx = swguard_get_watched(&example_guard, audits);
	if (rctx < 0)
		return;		/* this is the write below; an interrupt's write is admitted */

	memset(&io, 0, sizeof(io));	/* the padding reaches perf too */
	io.bytes = bytes;
	io.err = err;
	strscpy(io.comm, current->comm, sizeof(io.comm));
	example_write(sizeof(io));
	swguard_emit(io_event, &io, sizeof(io));

	swguard_put(&example_guard, rctx);
}

/* What the auditor might be without the guard. docs/reentry.md finds its fault. Do not copy it. */
static void example_audit_with_flag(void *unused, size_t bytes, int err)
{
	static DEFINE_PER_CPU(bool, busy);

	preempt_disable();
	if (!this_cpu_xchg(busy, true)) {
		example_write(sizeof(struct example_io));
		this_cpu_write(busy, false);
	}
	preempt_enable();
}

static bool flag;
module_param(flag, bool, 0);
MODULE_PARM_DESC(flag, "Stop the recursion with a flag, in place of the guard");

#define example_handler	(flag ? example_audit_with_flag : example_audit)

/* swguard_probe_destroy() ignores a probe that could not be created. */
static void example_destroy_probes(void)
{
	swguard_probe_destroy(io_event);
	swguard_probe_destroy(audits);
}

static int __init example_init(void)
{
	int err;

	audits = swguard_probe_create("example_audits");
	io_event = swguard_probe_create_typed("example_io", fields, ARRAY_SIZE(fields));
	err = PTR_ERR_OR_ZERO(audits) ?: PTR_ERR_OR_ZERO(io_event) ?:
	      register_trace_example_written(example_handler, NULL);
	if (err)
		example_destroy_probes();
	return err;
}

static void __exit example_exit(void)
{
	unregister_trace_example_written(example_handler, NULL);
	/* The probes may go only once no handler is running. */
	tracepoint_synchronize_unregister();
	example_destroy_probes();
}

module_init(example_init);
module_exit(example_exit);

MODULE_DESCRIPTION("An example of a tracepoint handler with a watched guard and a typed event");
MODULE_LICENSE("GPL");
