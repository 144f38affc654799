/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CORE_CALLEE_H
#define _SWGUARD_CORE_CALLEE_H

#include <linux/types.h>

/* A system call's arguments, as the kernel spells them. */
struct swguard_call_arguments {
	bool are_known;
	unsigned int count;
	const char * const *names, * const *types;
};

/**
 * struct swguard_callee - a function, tracepoint or system call that a target means
 * @name: its name. It lasts only until the visitor returns.
 * @other_name: for a function, the name that kallsyms shows for its address
 * @mod: the module that has it, or NULL
 * @first: the least value that the kind's callee() gives for its hits
 * @last: the greatest such value
 * @copies: how many functions of vmlinux, or of @mod, have this name
 * @arguments: for a system call
 */
struct swguard_callee {
	const char *name, *other_name;
	struct module *mod;
	unsigned long first, last;
	unsigned int copies;
	struct swguard_call_arguments arguments;
};

/* A visitor that returns non-zero ends the search, which then returns that value. */
typedef int (*swguard_callee_visitor)(const struct swguard_callee *callee, void *data);

#endif /* _SWGUARD_CORE_CALLEE_H */
