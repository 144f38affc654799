/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_NAME_H
#define _SWGUARD_SOURCES_SYSCALL_NAME_H

#include "core/probe.h"

/* The target.number of syscall:* and sysret:*. */
#define SWGUARD_ANY_CALL	(-1L)

int swguard_syscall_name_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_syscall_name_expand(const struct swguard_kind *kind,
				const struct swguard_target *target, swguard_add_line_fn add_line,
				void *data);
const char *swguard_syscall_name_function(long nr);
int swguard_syscall_name_each_callee(const struct swguard_target *target, struct module *only,
				     swguard_callee_visitor visit, void *data);
unsigned long swguard_syscall_name_callee(const struct swguard_hit *hit);

/* Call add_line() with "KIND:CALL" for each call whose name, after the prefix, matches the glob. */
int swguard_syscall_name_each(const char *kind, const char *prefix, const char *glob,
			      swguard_add_line_fn add_line, void *data);

#endif /* _SWGUARD_SOURCES_SYSCALL_NAME_H */
