/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture passes a system call's number and arguments, and names its wrappers. */
#ifndef _SWGUARD_ARCH_SYSCALL_H
#define _SWGUARD_ARCH_SYSCALL_H

#include <linux/compat.h>
#include <asm/unistd.h>
#if defined(CONFIG_X86_64) && defined(CONFIG_IA32_EMULATION)
#include <asm/unistd_32_ia32.h>
#endif

#include "compat/base.h"
#include "compat/ftrace.h"

/* Whether a system-call number in the native range belongs to another ABI. */
#if defined(CONFIG_X86_64) && defined(CONFIG_COMPAT)
#define swguard_in_foreign_syscall()	in_ia32_syscall()	/* x32 is out of range */
#else
#define swguard_in_foreign_syscall()	in_compat_syscall()
#endif

/* Whether sys_enter and sys_exit see the call's number as an int, which is narrower than a long. */
#if (defined(CONFIG_X86_64) && defined(CONFIG_GENERIC_ENTRY)) || defined(CONFIG_ARM64)
#define SWGUARD_SYSCALL_NR_IS_NARROW	1
#else
#define SWGUARD_SYSCALL_NR_IS_NARROW	0
#endif

static inline bool swguard_syscall_is_sigreturn(long nr)
{
#ifdef __NR_sigreturn
	if (nr == __NR_sigreturn)
		return true;
#endif
	return nr == __NR_rt_sigreturn;
}

/*
 * Whether a system call that is returning has replaced the registers that held its arguments. An
 * exec that succeeds does so, and so does a sigreturn, which returns as call number -1.
 */
static __always_inline bool swguard_syscall_lost_args(long nr, long ret)
{
#if defined(CONFIG_X86_64) && defined(CONFIG_IA32_EMULATION)
	if (in_ia32_syscall())
		return nr < 0 || (!ret && nr == __NR_ia32_execve);
#endif
	return nr < 0 || (!ret && (nr == __NR_execve || nr == __NR_execveat));
}

/* Where argument n, from 0, of a native call is in the user's struct pt_regs; or -EINVAL. */
static __always_inline int swguard_native_call_offset(unsigned int n)
{
#if defined(CONFIG_X86_64)
	static const u8 offsets[] = {
		offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),
		offsetof(struct pt_regs, dx), offsetof(struct pt_regs, r10),
		offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9),
	};

	return offsets[n];
#elif defined(CONFIG_ARM64)
	return n ? offsetof(struct pt_regs, regs[n]) : offsetof(struct pt_regs, orig_x0);
#else
	return -EINVAL;
#endif
}

/* Argument n of the current call, in any ABI. An array would cost each hit a stack canary. */
static __always_inline unsigned long swguard_call_argument(struct pt_regs *regs, unsigned int n)
{
#if defined(CONFIG_X86_64)
	static const u8 ia32[] = {
		offsetof(struct pt_regs, bx), offsetof(struct pt_regs, cx),
		offsetof(struct pt_regs, dx), offsetof(struct pt_regs, si),
		offsetof(struct pt_regs, di), offsetof(struct pt_regs, bp),
	};
	int offset = swguard_in_foreign_syscall() ? ia32[n] : swguard_native_call_offset(n);

	return *(unsigned long *)((void *)regs + offset);
#elif defined(CONFIG_ARM64)
	return *(unsigned long *)((void *)regs + swguard_native_call_offset(n));
#else
	unsigned long args[6];

	syscall_get_arguments(current, regs, args);
	return args[n];
#endif
}

/*
 * SWGUARD_WRAPPER_PREFIX begins the name of a native call's wrapper.
 *
 * A wrapper can also serve a 32-bit call, which nearly always has another number. On arm64,
 * swguard_wrapper_is_in_twin() tells the remaining ones from the native call.
 *
 * On x86 a hit need not check. Only a call without arguments shares its wrapper, under a second
 * name that begins with SWGUARD_WRAPPER_TWIN_PREFIX, and none of those has the same number in both
 * ABIs. A later kernel could add one, but only from SWGUARD_FIRST_COMMON_CALL upwards.
 */
#ifdef CONFIG_ARM64
#define SWGUARD_WRAPPER_PREFIX		"__arm64_sys_"
#define SWGUARD_WRAPPER_TWIN_PREFIX	SWGUARD_WRAPPER_PREFIX
#define SWGUARD_FIRST_COMMON_CALL	LONG_MAX
#define swguard_wrapper_is_in_twin()	in_compat_syscall()
#else
#define SWGUARD_WRAPPER_PREFIX		"__x64_sys_"
#define SWGUARD_WRAPPER_TWIN_PREFIX	"__ia32_sys_"
#define SWGUARD_FIRST_COMMON_CALL	424
#define swguard_wrapper_is_in_twin()	false
#endif

/*
 * kprobes finds a wrapper by its name. Link-time optimisation can inline a wrapper into the
 * kernel's switch of calls, and leave a copy that ftrace can trace and nothing calls.
 */
#define SWGUARD_CAN_HOOK_WRAPPERS						\
	((IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64)) &&		\
	 IS_ENABLED(CONFIG_DYNAMIC_FTRACE) && IS_ENABLED(CONFIG_KPROBES) &&	\
	 !IS_ENABLED(CONFIG_LTO))

#if SWGUARD_FTRACE_HAS_ARGS
#define swguard_wrapper_regs(fregs)	((struct pt_regs *)swguard_ftrace_argument(fregs, 0))
#else
#define swguard_wrapper_regs(...)	current_pt_regs()
#endif

/* Whether a new child passes the tracepoint sys_exit on its way out of fork(). */
#define SWGUARD_CHILD_HAS_SYS_EXIT	(!IS_ENABLED(CONFIG_ARM64))

#endif /* _SWGUARD_ARCH_SYSCALL_H */
