/* SPDX-License-Identifier: GPL-2.0 */
/* How each architecture gets from a system call to the function that takes the user's registers. */
#ifndef _SWGUARD_COMPAT_WRAPPERS_H
#define _SWGUARD_COMPAT_WRAPPERS_H

#include "compat.h"

/*
 * SWGUARD_WRAPPER_PREFIX begins the name of a native call's wrapper.
 *
 * A wrapper can also serve a 32-bit call, which nearly always has another number. On arm64,
 * swguard_wrapper_is_in_twin() tells the remaining ones from the native call.
 *
 * On x86 a hit need not ask. Only a call without arguments shares its wrapper, under a second name
 * that begins with SWGUARD_WRAPPER_TWIN_PREFIX, and none of those has the same number in both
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

/* The user's registers are the wrapper's argument, but are not worth saving all registers for. */
#define SWGUARD_WRAPPER_FTRACE_FLAGS	(SWGUARD_FTRACE_FLAGS & ~SWGUARD_FTRACE_ARGS)

#ifdef CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS
#define swguard_wrapper_regs(fregs)	((struct pt_regs *)swguard_ftrace_argument(fregs, 0))
#else
#define swguard_wrapper_regs(fregs)	current_pt_regs()
#endif

#endif /* _SWGUARD_COMPAT_WRAPPERS_H */
