/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the calling convention of each architecture puts a function's arguments.
 *
 * A word is an argument register or a long on the stack. The registers are numbered from 0, and the
 * stack continues from them, as for regs_get_kernel_argument() on x86.
 */
#ifndef _SWGUARD_ARCH_ABI_H
#define _SWGUARD_ARCH_ABI_H

#include <linux/kernel.h>

#define SWGUARD_ARGUMENT_REGISTERS	(IS_ENABLED(CONFIG_ARM64) ? 8 : 6)

/* The registers and the words of stack that earlier arguments have taken. */
struct swguard_abi {
	unsigned int registers, stack;
	bool is_lost;	/* we cannot tell where any later argument is */
};

/**
 * struct swguard_abi_value - what the convention asks of an argument or a result
 * @size: its size in bytes
 * @is_integer: it is no struct, and so is aligned to its size
 * @is_misaligned: it is a packed struct that has a member out of line
 */
struct swguard_abi_value {
	u32 size;
	bool is_integer, is_misaligned;
};

/* Whether a value is kept out of the registers. */
static inline bool swguard_abi_is_in_memory(struct swguard_abi_value value)
{
	return value.size > 2 * sizeof(long) || (IS_ENABLED(CONFIG_X86_64) && value.is_misaligned);
}

/* x86 passes the address for such a result as a hidden first argument, and arm64 in x8. */
static inline struct swguard_abi swguard_abi_begin(struct swguard_abi_value result)
{
	bool hidden = swguard_abi_is_in_memory(result) && !IS_ENABLED(CONFIG_ARM64);

	return (struct swguard_abi){ hidden, 0, hidden && !IS_ENABLED(CONFIG_X86_64) };
}

/* Whether the argument's word has the address of a copy that the caller has made. */
static inline bool swguard_abi_is_by_reference(struct swguard_abi_value value)
{
	return IS_ENABLED(CONFIG_ARM64) && swguard_abi_is_in_memory(value);
}

/* Returns the first word of the next argument, or -1 if that is not known. */
static inline int swguard_abi_place(struct swguard_abi *abi, struct swguard_abi_value value)
{
	bool by_reference = swguard_abi_is_by_reference(value);
	unsigned int words = by_reference ? 1 : DIV_ROUND_UP_ULL(value.size, sizeof(long));
	unsigned int align = value.is_integer && words == 2 ? 2 : 1;

	/* On other architectures we know only that a long takes one word. */
	abi->is_lost |= words > U8_MAX ||
			(words != 1 && !IS_ENABLED(CONFIG_X86_64) && !IS_ENABLED(CONFIG_ARM64));
	if (abi->is_lost)
		return -1;
	if (IS_ENABLED(CONFIG_ARM64))
		abi->registers = ALIGN(abi->registers, align);
	if ((by_reference || !swguard_abi_is_in_memory(value)) &&
	    abi->registers + words <= SWGUARD_ARGUMENT_REGISTERS) {
		abi->registers += words;
		return abi->registers - words;
	}
	/* x86-64 gives the registers that are left to later arguments, and arm64 does not. */
	if (IS_ENABLED(CONFIG_ARM64))
		abi->registers = SWGUARD_ARGUMENT_REGISTERS;
	abi->stack = ALIGN(abi->stack, align) + words;
	return SWGUARD_ARGUMENT_REGISTERS + abi->stack - words;
}

#endif /* _SWGUARD_ARCH_ABI_H */
