/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_SYSCALL_NAME_H
#define _SWGUARD_SOURCES_SYSCALL_NAME_H

#include "core/probe.h"

/* The number of the target "*". */
#define SWGUARD_ANY_CALL	(-1L)

int swguard_syscall_name_parse(struct swguard_target *target, char *text, const char **cause);
int swguard_syscall_name_expand(const struct swguard_kind *kind,
				const struct swguard_target *target, swguard_line_taker take,
				void *data);

/* Give take() the line KIND:CALL for each call that matches the glob with the prefix before it. */
int swguard_syscall_names_expand(const char *kind, const char *prefix, const char *glob,
				 swguard_line_taker take, void *data);

#endif /* _SWGUARD_SOURCES_SYSCALL_NAME_H */
