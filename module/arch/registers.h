/* SPDX-License-Identifier: GPL-2.0 */
/* Where each architecture has a function's arguments, and what its registers are named. */
#ifndef _SWGUARD_ARCH_REGISTERS_H
#define _SWGUARD_ARCH_REGISTERS_H

#include <linux/ptrace.h>
#include <linux/string.h>

/*
 * SWGUARD_FUNCTION_ARGS is how many of a function's arguments swguard_regs_argument() can find. On
 * x86 it goes on to the stack, where any limit would do.
 *
 * SWGUARD_TRACEPOINT_ARGS is how many of a tracepoint's arguments come in registers, after the
 * callback's own. It is 0 unless a variadic function gets those in the same registers.
 *
 * SWGUARD_SECOND_RESULT names the register that has the second word of a result.
 *
 * swguard_register_offset() returns the offset in struct pt_regs of a register, by the name that
 * kprobe_events takes. The kernel's regs_query_register_offset() is not exported.
 *
 * swguard_argument_offset() does the same for a function's argument n, from 0. It returns a
 * negative number if only swguard_regs_argument() can find the argument. The offset holds for
 * struct ftrace_regs too.
 */
#if defined(CONFIG_X86)

#define SWGUARD_FUNCTION_ARGS	16
#define SWGUARD_TRACEPOINT_ARGS	(IS_ENABLED(CONFIG_X86_64) ? 5 : 0)
#define SWGUARD_REGISTER_NAMES	"%ax to %dx, %si, %di, %bp, %sp, %r8 to %r15, %ip and %flags"
#define SWGUARD_SECOND_RESULT	"dx"
#define SWGUARD_REGISTER(name)	{ #name, offsetof(struct pt_regs, name) }

static inline int swguard_register_offset(const char *name)
{
	static const struct {
		const char *name;
		int offset;
	} registers[] = {
		SWGUARD_REGISTER(ax), SWGUARD_REGISTER(bx), SWGUARD_REGISTER(cx),
		SWGUARD_REGISTER(dx), SWGUARD_REGISTER(si), SWGUARD_REGISTER(di),
		SWGUARD_REGISTER(bp), SWGUARD_REGISTER(sp), SWGUARD_REGISTER(ip),
		SWGUARD_REGISTER(flags), SWGUARD_REGISTER(orig_ax),
#ifdef CONFIG_X86_64
		SWGUARD_REGISTER(cs), SWGUARD_REGISTER(ss),
		SWGUARD_REGISTER(r8), SWGUARD_REGISTER(r9), SWGUARD_REGISTER(r10),
		SWGUARD_REGISTER(r11), SWGUARD_REGISTER(r12), SWGUARD_REGISTER(r13),
		SWGUARD_REGISTER(r14), SWGUARD_REGISTER(r15),
#endif
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		if (!strcmp(name, registers[i].name))
			return registers[i].offset;
	return -EINVAL;
}

static inline int swguard_argument_offset(unsigned int n)
{
	static const char * const names[] = { "di", "si", "dx", "cx", "r8", "r9" };

	if (!IS_ENABLED(CONFIG_X86_64) || n >= ARRAY_SIZE(names))
		return -EINVAL;
	return swguard_register_offset(names[n]);
}

#elif defined(CONFIG_ARM64)

#define SWGUARD_FUNCTION_ARGS	8
#define SWGUARD_TRACEPOINT_ARGS	7
#define SWGUARD_REGISTER_NAMES	"%x0 to %x30, %lr, %sp, %pc and %pstate"
#define SWGUARD_SECOND_RESULT	"x1"

static inline int swguard_register_offset(const char *name)
{
	/* These are x30 and the three members that follow it in struct pt_regs. */
	static const char * const last[] = { "lr", "sp", "pc", "pstate" };
	int n = match_string(last, ARRAY_SIZE(last), name);

	if (n >= 0)
		n += 30;
	else if (*name != 'x' || kstrtoint(name + 1, 10, &n) || n < 0 || n > 30)
		return -EINVAL;
	return offsetof(struct pt_regs, regs) + n * sizeof(u64);
}

static inline int swguard_argument_offset(unsigned int n)
{
	return offsetof(struct pt_regs, regs) + n * sizeof(u64);
}

#else

#define SWGUARD_FUNCTION_ARGS	(IS_ENABLED(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API) ? 4 : 0)
#define SWGUARD_TRACEPOINT_ARGS	0
#define SWGUARD_REGISTER_NAMES	"not known to swguard on this architecture"
#define SWGUARD_SECOND_RESULT	""

static inline int swguard_register_offset(const char *name)
{
	return -EINVAL;
}

static inline int swguard_argument_offset(unsigned int n)
{
	return -EINVAL;
}

#endif

/* BPF allows a tracepoint 12 arguments, and a struct can take two words. */
#define SWGUARD_TRACEPOINT_WORDS	(SWGUARD_TRACEPOINT_ARGS ? 16 : 0)

#define SWGUARD_FUNCTION_ARGS_WHY	"no later argument is looked for on the stack"

#endif /* _SWGUARD_ARCH_REGISTERS_H */
