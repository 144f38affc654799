// SPDX-License-Identifier: GPL-2.0
/* Where an A64 instruction goes on to, given the registers before it. */

#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <asm/insn.h>

#include "next_arm64.h"

#define RT	GENMASK(4, 0)
#define RN	GENMASK(9, 5)

/* No loop of the kernel's has more instructions between its exclusive load and store. */
#define EXCLUSIVE_MAX	8

static u32 __no_sanitize_address swguard_instruction_at(unsigned long ip)
{
	return le32_to_cpu(*(__le32 *)ip);
}

static bool swguard_condition_holds(unsigned int condition, u64 pstate)
{
	bool n = pstate & PSR_N_BIT, z = pstate & PSR_Z_BIT, c = pstate & PSR_C_BIT,
	     v = pstate & PSR_V_BIT;
	const bool holds[] = { z, c, n, v, c && !z, n == v, n == v && !z };

	/* Each odd condition is the opposite of the one before it. The last two always hold. */
	return condition / 2 >= ARRAY_SIZE(holds) || holds[condition / 2] != (condition & 1);
}

/* Where a conditional branch leads, or 0 for any other instruction. */
static unsigned long swguard_conditional_target(u32 insn, unsigned long ip)
{
	if (aarch64_insn_is_bcond(insn) || aarch64_insn_is_cbz(insn) || aarch64_insn_is_cbnz(insn))
		return ip + sign_extend64(insn >> 5, 18) * AARCH64_INSN_SIZE;
	if (aarch64_insn_is_tbz(insn) || aarch64_insn_is_tbnz(insn))
		return ip + sign_extend64(insn >> 5, 13) * AARCH64_INSN_SIZE;
	return 0;
}

static bool swguard_branch_is_taken(u32 insn, const struct pt_regs *regs)
{
	u64 value = pt_regs_read_reg(regs, FIELD_GET(RT, insn));
	bool wide = insn & BIT(31), if_not_zero = insn & BIT(24);

	if (aarch64_insn_is_bcond(insn))
		return swguard_condition_holds(insn & 0xf, regs->pstate);
	if (aarch64_insn_is_tbz(insn) || aarch64_insn_is_tbnz(insn))
		value &= BIT_ULL(32 * wide + FIELD_GET(GENMASK(23, 19), insn));
	else if (!wide)
		value = (u32)value;
	return !!value == if_not_zero;
}

/*
 * An exception between an exclusive load and its store makes the store fail, so such a loop cannot
 * be stepped, and counts as one instruction. A branch that leaves it early leads to its end.
 */
static unsigned long swguard_exclusive_end(unsigned long load)
{
	unsigned long ip = load, early_exit = 0;
	u32 insn;

	while ((ip += AARCH64_INSN_SIZE) <= load + EXCLUSIVE_MAX * AARCH64_INSN_SIZE) {
		insn = swguard_instruction_at(ip);
		if (aarch64_insn_is_store_ex(insn))
			return early_exit ?: ip + AARCH64_INSN_SIZE;
		if (aarch64_insn_is_load_ex(insn) || aarch64_insn_is_ret(insn))
			break;
		early_exit = early_exit ?: swguard_conditional_target(insn, ip);
	}
	return load + AARCH64_INSN_SIZE;
}

/* The acquiring load and the releasing store share the encoding group, and have bit 23 set. */
static bool swguard_is_exclusive_load(u32 insn)
{
	return aarch64_insn_is_load_ex(insn) && !(insn & BIT(23));
}

unsigned long swguard_next_instruction(const struct pt_regs *regs)
{
	u32 insn = swguard_instruction_at(regs->pc);
	unsigned long target = swguard_conditional_target(insn, regs->pc);

	if (target && swguard_branch_is_taken(insn, regs))
		return target;
	if (aarch64_insn_is_b(insn) || aarch64_insn_is_bl(insn))
		return regs->pc + sign_extend64(insn, 25) * AARCH64_INSN_SIZE;
	if (aarch64_insn_is_br(insn) || aarch64_insn_is_blr(insn) || aarch64_insn_is_ret(insn))
		return pt_regs_read_reg(regs, FIELD_GET(RN, insn));
	if (swguard_is_exclusive_load(insn))
		return swguard_exclusive_end(regs->pc);
	return regs->pc + AARCH64_INSN_SIZE;
}
