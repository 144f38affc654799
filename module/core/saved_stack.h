/* SPDX-License-Identifier: GPL-2.0 */
/* Code addresses that are kept for the files "recursions" and "reentries". */
#ifndef _SWGUARD_CORE_SAVED_STACK_H
#define _SWGUARD_CORE_SAVED_STACK_H

#include <linux/module.h>
#include <linux/seq_file.h>

/* In place of an address whose module has been unloaded. No code is there. */
#define SWGUARD_CODE_UNLOADED	2UL

/* Code is about to be freed. Its addresses would be symbolised as whatever is loaded there. */
static inline void swguard_saved_stack_forget(unsigned long *frames, unsigned int count,
					      struct module *mod, bool only_init)
{
	for (; count; count--, frames++) {
		unsigned long old = READ_ONCE(*frames);

		/* A hit may be writing the frame, so replace only what has been looked at. */
		if (only_init ? within_module_init(old, mod) : within_module(old, mod))
			cmpxchg(frames, old, SWGUARD_CODE_UNLOADED);
	}
}

/* Print a line for each address. */
static inline void swguard_saved_stack_show(struct seq_file *m, const char *indent,
					    const unsigned long *frames, unsigned int count)
{
	for (; count; count--, frames++)
		if (*frames == SWGUARD_CODE_UNLOADED)
			seq_printf(m, "%s[unloaded]\n", indent);
		else
			seq_printf(m, "%s%pS\n", indent, (void *)*frames);
}

#endif /* _SWGUARD_CORE_SAVED_STACK_H */
