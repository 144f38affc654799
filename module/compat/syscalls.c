// SPDX-License-Identifier: GPL-2.0
/*
 * Only ever preprocessed: lists the architecture's table of system calls as CALL(function, number),
 * from whichever header this kernel keeps that table in.
 */

#include <asm/unistd.h>

#undef __SYSCALL
#define __SYSCALL(nr, function)			CALL(function, nr)
#define __SYSCALL_64(nr, function, ...)		CALL(function, nr)
#define __SYSCALL_COMMON(nr, function)		CALL(function, nr)
#define __SYSCALL_NORETURN(nr, function)	CALL(function, nr)
#define __SYSCALL_WITH_COMPAT(nr, function, ...)	CALL(function, nr)

#if defined(CONFIG_X86_64)
#include <asm/syscalls_64.h>
#elif defined(CONFIG_ARM64) && __has_include("asm/syscall_table_64.h")
#include <asm/syscall_table_64.h>
#elif defined(CONFIG_ARM64)
#include <asm-generic/unistd.h>
#endif

/*
 * arm64's table says sys_personality, and a macro renames that to the name that tracefs shows. The
 * last entry for a number is taken for its wrapper.
 */
#ifdef CONFIG_ARM64
__SYSCALL(__NR_personality, sys_arm64_personality)
#endif
