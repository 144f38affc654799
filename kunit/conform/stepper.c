// SPDX-License-Identifier: GPL-2.0
/* The two ways to step that stepper.h describes. */

#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "stepper.h"

static stepper_fn step_fn;
static void *step_data;

/* Returns whether stepping goes on. */
static bool __maybe_unused stepper_step(struct pt_regs *regs, bool irqs_on)
{
	stepper_fn fn = READ_ONCE(step_fn);

	if (fn && fn(step_data, instruction_pointer(regs), irqs_on))
		return true;
	WRITE_ONCE(step_fn, NULL);
	return false;
}

void stepper_stop(void)
{
	WRITE_ONCE(step_fn, NULL);
}

#if defined(CONFIG_X86_64)

#include <asm/debugreg.h>

/*
 * The CPU clears the trap flag when it takes an interrupt, and restores it on the way back. So
 * every step that arrives here is the caller's, even after a context switch.
 */
static int stepper_trap(struct notifier_block *block, unsigned long event, void *data)
{
	struct die_args *args = data;

	if (event != DIE_DEBUG || user_mode(args->regs) || !(*(unsigned long *)args->err & DR_STEP))
		return NOTIFY_DONE;
	if (!stepper_step(args->regs, args->regs->flags & X86_EFLAGS_IF))
		args->regs->flags &= ~X86_EFLAGS_TF;
	return NOTIFY_STOP;
}

static struct notifier_block notifier = { .notifier_call = stepper_trap, .priority = INT_MAX };

const char *stepper_init(struct module *code)
{
	register_die_notifier(&notifier);
	return NULL;
}

void stepper_uninit(void)
{
	unregister_die_notifier(&notifier);
}

void stepper_start(stepper_fn fn, void *data)
{
	step_data = data;
	step_fn = fn;
	asm volatile("pushfq; orq %0, (%%rsp); popfq" : : "i" (X86_EFLAGS_TF) : "memory", "cc");
}

#elif defined(CONFIG_ARM64) && defined(CONFIG_KPROBES)

#define INSTRUCTION	4

static struct kprobe *kprobes, **armed;
static unsigned int nr_armed;
static struct task_struct *step_task;
static unsigned int step_level;

/* Interrupts and other tasks run the probed code too. A kprobe keeps the level that it stops. */
static unsigned int stepper_level(void)
{
	return in_nmi() | hardirq_count() | in_serving_softirq();
}

static int stepper_trap(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (current == step_task && stepper_level() == step_level)
		stepper_step(regs, interrupts_enabled(regs));
	return 0;
}

/* How many instructions a symbol has, or 0 if it is no function that the module keeps. */
static size_t stepper_length(struct module *code, const struct elf64_sym *symbol)
{
	if (ELF_ST_TYPE(symbol->st_info) != STT_FUNC || !within_module_core(symbol->st_value, code))
		return 0;
	return DIV_ROUND_UP(symbol->st_size, INSTRUCTION);
}

/* The kernel refuses a few instructions, such as those of an exclusive load and store. */
static void stepper_arm(unsigned long start, size_t instructions)
{
	size_t i;

	for (i = 0; i < instructions; i++) {
		armed[nr_armed] = &kprobes[nr_armed];
		kprobes[nr_armed] = (struct kprobe){
			.addr = (kprobe_opcode_t *)(start + i * INSTRUCTION),
			.pre_handler = stepper_trap,
		};
		nr_armed += !register_kprobe(armed[nr_armed]);
	}
}

const char *stepper_init(struct module *code)
{
	const struct mod_kallsyms *symbols = rcu_dereference_raw(code->kallsyms);
	const struct elf64_sym *symbol, *end = symbols->symtab + symbols->num_symtab;
	size_t instructions = 0;

	for (symbol = symbols->symtab; symbol < end; symbol++)
		instructions += stepper_length(code, symbol);
	kprobes = kvcalloc(instructions, sizeof(*kprobes), GFP_KERNEL);
	armed = kvcalloc(instructions, sizeof(*armed), GFP_KERNEL);
	for (symbol = symbols->symtab; kprobes && armed && symbol < end; symbol++)
		stepper_arm(symbol->st_value, stepper_length(code, symbol));
	if (nr_armed)
		return NULL;
	stepper_uninit();
	return "no kprobe can be put on the guard";
}

void stepper_uninit(void)
{
	unregister_kprobes(armed, nr_armed);
	nr_armed = 0;
	kvfree(armed);
	kvfree(kprobes);
}

void stepper_start(stepper_fn fn, void *data)
{
	step_data = data;
	step_task = current;
	step_level = stepper_level();
	barrier();
	WRITE_ONCE(step_fn, fn);
}

#else

const char *stepper_init(struct module *code)
{
	return "stepping needs x86-64, or arm64 with kprobes";
}

void stepper_uninit(void)
{
}

void stepper_start(stepper_fn fn, void *data)
{
}

#endif
