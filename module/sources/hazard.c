// SPDX-License-Identifier: GPL-2.0
/*
 * The places where the kernel accepts a k(ret)probe, and then does not survive it.
 *
 * tracefs avoids these places by refusing every function that ftrace cannot trace. That also
 * refuses thousands of harmless functions, such as strlen(), so we refuse only known classes of
 * places. A class is recognised from the kernel's layout where that is possible, and otherwise by a
 * family of names. "make survey" probes all other places on real kernels.
 */

#include "arch/hazards.h"
#include "compat/glob.h"
#include "compat/kprobes.h"
#include "compat/uaccess.h"
#include "sources/hazard.h"

#define NOT_A_FUNCTION	"this is no function, but a label, a stub or a template that the kernel copies or patches"

/* With a reschedule due and interrupts off, that recurses until the stack overflows. */
#define PREEMPTS	"the probe's own handler calls this, as it enables preemption"

/* Flags of a class: which sorts of probe are fatal there, and where its names count. */
#define WITH_FTRACE	BIT(0)	/* a probe that runs from ftrace's call site */
#define WITH_BREAKPOINT	BIT(1)	/* any other probe */
#define WITH_RETURN	BIT(2)	/* a kretprobe of either sort */
#define IN_MODULES	BIT(3)	/* also in a module; otherwise the names are vmlinux's */
#define WITH_ANY	(WITH_FTRACE | WITH_BREAKPOINT)

#define NAMES(...)	((const char * const []){ __VA_ARGS__, NULL })

static const struct swguard_hazard_class {
	unsigned int flags;
	const char *why;
	const char * const *names;	/* with * and ?; a clone's suffix is ignored */
} classes[] = {
	{
		WITH_ANY | IN_MODULES, NOT_A_FUNCTION,
		NAMES("__pfx_*", "__cfi_*", "__SCT__*")
	}, {
		WITH_BREAKPOINT, NOT_A_FUNCTION,
		NAMES(SWGUARD_ARCH_NOT_FUNCTIONS
		      "_text", "_stext", "_etext", "__*_text_start", "__*_text_end",
		      "ftrace_caller*", "ftrace_regs_call*", "ftrace_call", "ftrace_graph_call*",
		      "ftrace_epilogue", "ftrace_stub*", "__fentry__", "_mcount",
		      "return_to_handler", "optprobe_template_*", "*kretprobe_trampoline")
	}, {
		WITH_ANY, "kprobes itself calls this function, before it looks for recursion",
		NAMES(SWGUARD_ARCH_KPROBES_CALLS
		      "__asan_*", "__hwasan_*", "__kasan_check_*", "kasan_check_*", "__msan_*",
		      "kmsan_*", "__tsan_*", "__kcsan_*", "__sanitizer_*", "rcu_is_watching*",
		      "rcu_read_lock_*", "rcu_lockdep_*", "lock_is_held*")
	}, {
		WITH_BREAKPOINT, "this is part of the machinery of return hooks",
		NAMES("objpool_push", "objpool_pop", "__objpool_try_*", "ftrace_return_to_handler",
		      "prepare_ftrace_return", "function_graph_enter*", "ftrace_graph_func")
	}, {
		WITH_BREAKPOINT, PREEMPTS, NAMES("preempt_schedule*_thunk")
	}, {
		WITH_RETURN, PREEMPTS, NAMES("*preempt_schedule_notrace")
	}, {
		WITH_BREAKPOINT, "this code changes stacks to switch tasks",
		NAMES(SWGUARD_ARCH_SWITCHING "__switch_to", "ret_from_fork*")
	}, {
		WITH_BREAKPOINT, "a CPU runs this code as it starts or stops, when it cannot trap",
		NAMES(SWGUARD_ARCH_BRING_UP "swsusp_arch_*", "machine_kexec")
	}, {
		WITH_RETURN, "this code returns in another task, or more than once",
		NAMES(SWGUARD_ARCH_ODD_RETURNS "__switch_to", "swsusp_arch_*")
	},
};

static const char *swguard_hazard_class_of(const char *name, unsigned int with, bool in_module)
{
	const struct swguard_hazard_class *class;
	const char * const *pattern;
	char stem[64];

	/*
	 * Drop a suffix such as .isra.0, but keep a leading dot. Every name in the classes fits in
	 * stem, so it does no harm that a longer name is cut.
	 */
	strscpy(stem, name, sizeof(stem));
	*strchrnul(stem + 1, '.') = '\0';
	for (class = classes; class < classes + ARRAY_SIZE(classes); class++) {
		if (!(class->flags & with) || (in_module && !(class->flags & IN_MODULES)))
			continue;
		for (pattern = class->names; *pattern; pattern++)
			if (swguard_glob_match(*pattern, stem))
				return class->why;
	}
	return NULL;
}

/* Check a name that has not been looked up yet. Only the classes with WITH_ANY can match. */
const char *swguard_hazard_by_name(const char *name)
{
	return swguard_hazard_class_of(name, WITH_FTRACE, false);
}

bool swguard_hazard_is_function(const struct swguard_symbol *symbol)
{
	return !symbol->is_label && !strstr(symbol->name, ".cold") &&
	       !swguard_hazard_class_of(symbol->name, WITH_ANY, true);
}

static bool swguard_hazard_follows_padding(unsigned long start)
{
	static struct swguard_symbol before;	/* under swguard_registry_mutex */

	return swguard_symbol_at(start - 1, &before) && str_has_prefix(before.name, "__pfx_");
}

/*
 * A module's symbol table says which symbols are labels. For vmlinux, a kernel with function
 * padding has a __pfx_ symbol before each real function, so a symbol without one is a label.
 * sprint_symbol() serves as a known function, to see whether this kernel has such padding.
 */
static bool swguard_hazard_is_label(const struct swguard_kprobe_place *place)
{
	const struct swguard_symbol *symbol = place->symbol;

	if (symbol->mod || place->traceable || strstr(symbol->name, ".cold"))
		return symbol->is_label;
	return swguard_hazard_follows_padding((unsigned long)sprint_symbol) &&
	       !swguard_hazard_follows_padding(symbol->start);
}

/*
 * To turn a breakpoint into a jump, kprobes decodes the whole function. kallsyms stretches the last
 * function of a module to the end of its page, and the decoder then reads on into the unmapped page
 * that follows.
 */
bool swguard_hazard_ends_its_mapping(const struct swguard_symbol *function)
{
	static struct swguard_symbol extent;	/* under swguard_registry_mutex */
	u8 byte;

	return IS_ENABLED(CONFIG_OPTPROBES) && function->mod &&
	       swguard_symbol_at(function->start, &extent) &&
	       copy_from_kernel_nofault(&byte, (void *)(extent.start + extent.size), 1);
}

const char *swguard_hazard(const struct swguard_kprobe_place *place)
{
	const struct swguard_symbol *symbol = place->symbol;
	unsigned int with = place->on_ftrace ? WITH_FTRACE : WITH_BREAKPOINT;
	const char *why;

	if (!SWGUARD_HIT_PATH_IS_BLACKLISTED && symbol->mod && symbol->mod == THIS_MODULE)
		return "swguard does not allow a probe in itself on this kernel";
	if (place->on_return)
		with |= WITH_RETURN;
	why = swguard_hazard_class_of(symbol->name, with, symbol->mod) ?:
	      swguard_hazard_class_of(place->given_name, with, symbol->mod);
	if (why)
		return why;
	if (swguard_hazard_is_label(place))
		return NOT_A_FUNCTION;
	if (place->on_return && strstr(symbol->name, ".cold"))
		return "a .cold part is jumped to, and has no return of its own";
	if (!place->on_ftrace && swguard_hazard_ends_its_mapping(symbol))
		return "this is the last function of its module, and kprobes would read beyond it";
	return NULL;
}
