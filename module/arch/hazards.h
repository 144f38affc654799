/* SPDX-License-Identifier: GPL-2.0 */
/* Each architecture's names in the classes of sources/hazard.c. Every list ends with a comma. */
#ifndef _SWGUARD_ARCH_HAZARDS_H
#define _SWGUARD_ARCH_HAZARDS_H

#if defined(CONFIG_X86)

/* Thunks, the stubs that paravirt and static calls patch in, and labels of assembly routines. */
#define SWGUARD_ARCH_NOT_FUNCTIONS							\
	"__x86_*thunk*", "__indirect_thunk_*", "*_return_thunk", "*_untrain_ret",	\
	"*_safe_ret", "__static_call_return*", "__raw_callee_save_*", ".*",		\
	"*_user_handle_exception", "bad_get_user*", "bad_put_user*",			\
	"ibt_selftest*", "xen_entry_*", "xen_iret", "xenpv_restore_*", "*_trampoline_entry",

#define SWGUARD_ARCH_KPROBES_CALLS

#define SWGUARD_ARCH_SWITCHING								\
	"__switch_to_asm", "rewind_stack_*",

/*
 * A breakpoint needs the IDT, the TSS and the per-CPU segment. These run before a CPU that starts
 * or resumes has them, after one that stops has lost them, or from a copy at another address. The
 * list includes the functions that load those three.
 */
#define SWGUARD_ARCH_BRING_UP								\
	"*startup_64*", "*startup_32*", "start_cpu0", "soft_restart_cpu", "verify_cpu",	\
	"start_secondary", "*cpu_bringup*", "pvh_start_xen", "vc_boot_ghcb",		\
	"do_vc_no_ghcb", "sev_verify_cbit", "sev_es_play_dead", "asm_acpi_mp_play_dead",\
	"early_setup_idt", "*bringup_idt*", "load_ucode_*ap", "cr4_init", "cpu_init*",	\
	"load_current_idt", "load_idt", "load_*_gdt", "load_percpu_segment",		\
	"switch_to_new_gdt", "switch_gdt_and_percpu_base", "native_load_gdt",		\
	"native_load_tr_desc", "native_write_gdt_entry", "native_set_ldt",		\
	"native_write_cr?", "native_write_msr", "paravirt_write_msr",			\
	"cr4_set_bits*", "cr4_update_irqsoff", "setup_ghcb", "snp_register_*ghcb*",	\
	"*cc_platform_has", "wakeup_long64", "do_suspend_lowlevel",			\
	"*restore_processor_state", "memset", "__memset", "memset_erms", "memset_orig",	\
	"restore_registers", "restore_image", "core_restore_code", "relocate_*",	\
	"identity_mapped", "virtual_mapped", "swap_pages", "sme_encrypt_execute",	\
	"__enc_copy", "__efi64_thunk",

#define SWGUARD_ARCH_ODD_RETURNS

#elif defined(CONFIG_ARM64)

#define SWGUARD_ARCH_NOT_FUNCTIONS							\
	"ftrace_common*", "$*",

/*
 * arm64 traces interrupt flags on its way to and from a breakpoint. That unwinds the stack, and
 * uses per-CPU operations that re-enable preemption.
 */
#ifdef CONFIG_TRACE_IRQFLAGS
#define SWGUARD_ARCH_KPROBES_CALLS							\
	"memset", "__memset", "__pi_memset", "preempt_schedule_notrace",
#else
#define SWGUARD_ARCH_KPROBES_CALLS
#endif

#define SWGUARD_ARCH_SWITCHING								\
	"cpu_switch_to", "call_on_irq_stack",

#define SWGUARD_ARCH_BRING_UP								\
	"secondary_*", "__secondary_*", "__cpu_setup", "__enable_mmu", "set_cpu_boot_mode_flag", \
	"cpu_resume*", "_cpu_resume", "cpu_do_resume", "cpu_soft_restart", "arm64_relocate_*",

#define SWGUARD_ARCH_ODD_RETURNS							\
	"__cpu_suspend_enter",

#else

#define SWGUARD_ARCH_NOT_FUNCTIONS
#define SWGUARD_ARCH_KPROBES_CALLS
#define SWGUARD_ARCH_SWITCHING
#define SWGUARD_ARCH_BRING_UP
#define SWGUARD_ARCH_ODD_RETURNS

#endif

#endif /* _SWGUARD_ARCH_HAZARDS_H */
