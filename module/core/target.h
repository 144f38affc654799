/* SPDX-License-Identifier: GPL-2.0 */
/* The TARGET of a line "[NAME=]KIND:TARGET", after the kind has parsed it. */
#ifndef _SWGUARD_CORE_TARGET_H
#define _SWGUARD_CORE_TARGET_H

/* How to read the symbol and the number of a target. */
enum swguard_form {
	SWGUARD_BY_NAME,	/* a name, and an offset or a system-call number */
	SWGUARD_BY_ADDRESS,	/* an address, or an offset from _text, _stext or a module's code */
	SWGUARD_BY_FTRACE_GLOB,	/* one probe for all that ftrace matches, in later modules too */
	SWGUARD_TO_EXPAND,	/* a glob that is replaced by a probe for each match */
};

/**
 * struct swguard_needs - what fields ask of a hook. A hook has what was asked when it was made.
 * @nr_args: how many words of arguments they may fetch
 * @undeclared_args: the highest N of an $argN that is not known to be passed, or 0
 * @timed: they fetch $duration
 * @entry: they fetch what is known only at a function's entry
 */
struct swguard_needs {
	u8 nr_args, undeclared_args;
	bool timed, entry;
};

/**
 * struct swguard_target - what a probe points at
 * @text: the target as it was written, and as it is listed
 * @module: the module that the probe is confined to, or ""
 * @system: a tracepoint's trace system, or ""
 * @symbol: the name or glob of the function or tracepoint, or ""
 * @tail: the fields and the filter, as they are listed, or ""
 * @number: an offset, an address, or the number of a system call
 * @form: how to read @symbol and @number
 * @maxactive: the N of a kretprobe's maxactive=N, or 0. It is listed, and limits nothing.
 * @needs: what the fields and the filter ask of the probe's hooks
 *
 * Two probes of one kind have the same target if @module, @symbol and @number are equal.
 */
struct swguard_target {
	const char *text, *module, *system, *symbol, *tail;
	long number;
	enum swguard_form form;
	u16 maxactive;
	struct swguard_needs needs;
};

#define SWGUARD_NO_TARGET ((struct swguard_target){ \
	.text = "", .module = "", .system = "", .symbol = "", .tail = "" \
})

#endif /* _SWGUARD_CORE_TARGET_H */
