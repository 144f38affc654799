// SPDX-License-Identifier: GPL-2.0
/* Parsing the target of a syscall: or sysret: probe, which names a call or gives its number. */

#include <linux/bitmap.h>
#include <linux/ctype.h>

#include "arch/syscall.h"
#include "borrowed/syscall_metadata.h"
#include "compat/glob.h"
#include "core/cause.h"
#include "sources/syntax.h"
#include "sources/syscall_name.h"

/*
 * compat/Kbuild generates this table. The names in <asm/unistd.h> come first. The names of the
 * functions in the kernel's table of calls follow. tracefs uses those, and a few of them differ
 * from the first set, such as newfstat and umount.
 */
static const struct swguard_call {
	const char *name;
	long nr;
	bool is_function;
} calls[] = {
#define SYSCALL_NAME(name)		{ #name, __NR_##name },
#define SYSCALL_FUNCTION(name, nr)	{ #name, nr, true },
#include "syscall_names.h"
};

int swguard_syscall_name_parse(struct swguard_target *target, char *text, const char **cause)
{
	const struct swguard_call *call;

	if (!strcmp(text, "*")) {
		target->number = SWGUARD_ANY_CALL;
		return 0;
	}
	if (isdigit(text[0]) || text[0] == '-') {
		if (swguard_syntax_number(text, &target->number) || target->number >= NR_syscalls)
			return swguard_fail(cause, -EINVAL, "no system call has this number");
		return 0;
	}
	text += str_has_prefix(text, "sys_");
	if (swguard_syntax_is_glob(text)) {
		target->form = SWGUARD_TO_EXPAND;
		target->symbol = text;
		return 0;
	}
	for (call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		if (!strcmp(text, call->name) && call->nr < NR_syscalls) {
			target->number = call->nr;
			return 0;
		}
	}
	return swguard_fail(cause, -ENOENT, "no such system call");
}

/* Returns the name of a call's function, without "sys_"; or NULL if the table has none. */
const char *swguard_syscall_name_function(long nr)
{
	size_t i = ARRAY_SIZE(calls);

	while (i--)
		if (calls[i].nr == nr && calls[i].is_function)
			return calls[i].name;
	return NULL;
}

static int swguard_syscall_name_visit(const struct swguard_target *target, long nr,
				      swguard_callee_visitor visit, void *data)
{
	const char *function = swguard_syscall_name_function(nr);
	struct swguard_callee callee = {
		.name = function ?: target->text, .first = nr, .last = nr
	};
	const struct syscall_metadata *metadata;
	char event[SWGUARD_NAME_MAX + 1];

	scnprintf(event, sizeof(event), "sys_enter_%s", callee.name);
	metadata = swguard_syscall_metadata(event);
	if (metadata)
		callee.arguments = (struct swguard_call_arguments){
			true, metadata->nb_args, metadata->args, metadata->types
		};
	return metadata || target->number != SWGUARD_ANY_CALL ? visit(&callee, data) : 0;
}

int swguard_syscall_name_each_callee(const struct swguard_target *target, struct module *only,
				     swguard_callee_visitor visit, void *data)
{
	int err = 0;
	long nr;

	if (target->number != SWGUARD_ANY_CALL)
		return swguard_syscall_name_visit(target, target->number, visit, data);
	for (nr = 0; nr < NR_syscalls && !err; nr++)
		if (swguard_syscall_name_function(nr))
			err = swguard_syscall_name_visit(target, nr, visit, data);
	return err;
}

/* A call of another ABI is none of those. */
unsigned long __hit_path swguard_syscall_name_callee(const struct swguard_hit *hit)
{
	return swguard_in_foreign_syscall() ? ULONG_MAX :
					      (int)syscall_get_nr(current, swguard_hit_regs(hit));
}

int swguard_syscall_name_each(const char *kind, const char *prefix, const char *glob,
			      swguard_add_line_fn add_line, void *data)
{
	DECLARE_BITMAP(taken, NR_syscalls) = { };
	const struct swguard_call *call;
	char text[SWGUARD_NAME_MAX + 1];
	int err;

	for (call = calls; call < calls + ARRAY_SIZE(calls); call++) {
		scnprintf(text, sizeof(text), "%s%s", prefix, call->name);
		/* A call that matches under both of its names gets one probe. */
		if (call->nr >= NR_syscalls || !swguard_glob_match(glob, text) ||
		    __test_and_set_bit(call->nr, taken))
			continue;
		scnprintf(text, sizeof(text), "%s:%s", kind, call->name);
		err = add_line(text, data);
		if (err)
			return err;
	}
	return 0;
}

int swguard_syscall_name_expand(const struct swguard_kind *kind,
				const struct swguard_target *target, swguard_add_line_fn add_line,
				void *data)
{
	return swguard_syscall_name_each(kind->name, "", target->symbol, add_line, data);
}
