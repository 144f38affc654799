/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of three modules that use the same names for different things. Writing N
 * to the parameter "call" makes N calls of swg_help(), and init makes one.
 */

#include <linux/module.h>
#include <linux/objtool.h>

#include "compat/tracepoint.h"

#define CREATE_TRACE_POINTS
#include "twin_trace.h"

static int calls;

/* Called through pointers, so that the compiler neither inlines nor clones them. */
static noinline int swg_help(int n)
{
	trace_swg_twin(n);
	/* A symbol that is not a function. The compiler may emit this statement twice. */
	asm volatile(".ifndef swg_label\nswg_label:\n.endif\nnop");
	return ++calls;
}

static typeof(swg_help) *help = swg_help;

/* Jumps to swg_help(), unless the kernel is built without tail calls. */
static noinline int swg_relay(int n)
{
	return READ_ONCE(help)(n);
}

static typeof(swg_relay) *relay = swg_relay;

/* Named as gcc names the unlikely part of a function. */
static noinline __used int swg_rare(int n) __asm__("swg_relay.cold");
static int swg_rare(int n)
{
	return calls -= n;
}

/* objtool would look for the jump that leads there. */
STACK_FRAME_NON_STANDARD(swg_rare);

#if SWGUARD_KCFI
/* The function's kCFI preamble also has a name that ends in .cold. */
extern char swg_rare_preamble[] __asm__("__cfi_swg_relay.cold");
STACK_FRAME_NON_STANDARD(swg_rare_preamble);
#endif

/* Named as gcc names a specialised copy, here of a function that has no other. */
static noinline __used int swg_cloned(int n) __asm__("swg_gone.isra.0");
static int swg_cloned(int n)
{
	return calls *= n;
}

/* The same, of one that is still there. */
static noinline __used int swg_copied(int n) __asm__("swg_relay.constprop.0");
static int swg_copied(int n)
{
	return calls += 3 * n;
}

/* Two names of one function in x86's vmlinux. kallsyms gives only one of them for its address. */
static noinline __used int swg_first_name(int n) __asm__("__do_sys_getppid");
static int swg_first_name(int n)
{
	return calls += 5 * n;
}

static noinline __used int swg_second_name(int n) __asm__("__x64_sys_getppid");
static int swg_second_name(int n)
{
	return calls += 7 * n;
}

static int swg_call(const char *text, const struct kernel_param *unused)
{
	int n, err = kstrtoint(text, 0, &n);

	while (!err && n--)
		READ_ONCE(relay)(n);
	return err;
}

static const struct kernel_param_ops call_ops = { .set = swg_call };
module_param_cb(call, &call_ops, NULL, 0200);

/* Registers the tracepoint's stub, as the kernel's tracepoint events of fprobe do. */
static bool stub;
module_param(stub, bool, 0);

/* Without __used, clang would keep these only as init_module() and cleanup_module(). */
static int __init __used swg_twin_init(void)
{
	void *callback = stub ? swguard_probestub(&__tracepoint_swg_twin) : NULL;

	if (callback && tracepoint_probe_register(&__tracepoint_swg_twin, callback, &calls))
		return -ENOMEM;
	return READ_ONCE(help)(0) < 0;
}

static void __exit __used swg_twin_exit(void)
{
	void *callback = stub ? swguard_probestub(&__tracepoint_swg_twin) : NULL;

	if (callback)
		tracepoint_probe_unregister(&__tracepoint_swg_twin, callback, &calls);
	WRITE_ONCE(calls, 0);
}

module_init(swg_twin_init);
module_exit(swg_twin_exit);

MODULE_DESCRIPTION("One of three modules with the same symbols, for swguard's selftests");
MODULE_LICENSE("GPL");
