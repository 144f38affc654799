/* SPDX-License-Identifier: GPL-2.0 */
/* The ioctls of swg_bench.ko. */
#ifndef _SWG_BENCH_ABI_H
#define _SWG_BENCH_ABI_H

/* The name that ftrace and BTF know __x64_sys_getppid() by. */
#define BENCH_FUNCTION	"__do_sys_getppid"

/* The second argument of each measured call. access() refuses it before it reads the path. */
#define BENCH_MODE	0x100

enum {
	/* Loop arg times, and return how many gets or emits were admitted. */
	LOOP_EMPTY = 0x7300, LOOP_GUARD, LOOP_SCOPED, LOOP_WATCHED, LOOP_SHARED, LOOP_SHARED_FOR,
	LOOP_EXPORTS, LOOP_FTRACE, LOOP_EMIT, LOOP_REFUSED, LOOP_REENTER,
	/* Hook getppid with a callback that does nothing; or, with an arg of 0, unhook it. */
	HOOK_SYSCALL, HOOK_KPROBE, HOOK_KRETPROBE, HOOK_FUNCTION,
	/* Create or destroy probes until there are arg of them. */
	CREATE_PROBES,
};

#endif /* _SWG_BENCH_ABI_H */
