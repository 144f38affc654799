// SPDX-License-Identifier: GPL-2.0
/* Keeping a line that has an address from probing the wrong code once the kernel has moved. */

#include "control/place.h"
#include "core/cause.h"
#include "core/module_list.h"
#include "sources/address.h"
#include "sources/copies.h"

#define MOVED	"the name was made for another place: the code has moved since the list was saved"

/* Whether the name has the form of an address's default name, KIND_SYMBOL_0xOFFSET. */
static bool swguard_place_names_an_address(const struct swguard_command *command)
{
	size_t kind = str_has_prefix(command->name, command->kind->name);
	const char *offset = strrchr(command->name, '_');

	return kind && command->name[kind] == '_' && offset > command->name + kind &&
	       str_has_prefix(offset, "_0x") && !offset[3 + strspn(offset + 3, "0123456789abcdef")];
}

static bool swguard_place_has_default_name(const struct swguard_command *command,
					   const struct swguard_target *target)
{
	char name[SWGUARD_NAME_MAX + 1];
	const char *ignored;

	return !swguard_parse_default_name(name, command->kind, target, &ignored) &&
	       !strcmp(name, command->name);
}

struct swguard_place_search {
	unsigned long offset, address;
	unsigned int copies;
};

static int swguard_place_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_place_search *search = data;

	search->copies++;
	search->address = search->offset >= symbol->size ? symbol->start + search->offset : 0;
	return 0;
}

/* In kprobe_events an offset may lead into a later function. Then sets *address, and else 0. */
static int swguard_place_overshoot(const struct swguard_command *command, unsigned long *address)
{
	const struct swguard_target *target = &command->target;
	struct swguard_place_search search = { target->number };
	struct module *only;
	int err;

	*address = 0;
	if (!command->translated || target->form != SWGUARD_BY_NAME || !target->number)
		return 0;
	only = *target->module ? swguard_module_list_find(target->module) : NULL;
	if (*target->module && !only)
		return 0;
	err = swguard_copies_each(only, target->symbol, swguard_place_visit, &search, false);
	if (search.copies == 1)
		*address = search.address;
	return err;
}

/*
 * Replace a bare address, or an offset that overshoots, by a target that names the same place. If
 * no function is there, the target stays, and attaching the probe will refuse it. Returns -EINVAL
 * if the probe's name shows that the address once meant other code.
 */
int swguard_place_settle(struct swguard_command *command, const char **cause)
{
	static char text[SWGUARD_TARGET_MAX + 1];	/* under swguard_registry_mutex */
	struct swguard_target *target = &command->target, bare = SWGUARD_NO_TARGET;
	unsigned long overshoot;
	int err = swguard_place_overshoot(command, &overshoot);

	if (err || (!overshoot && target->form != SWGUARD_BY_ADDRESS))
		return err;
	bare.form = SWGUARD_BY_ADDRESS;
	bare.number = overshoot ?: swguard_address_of(target);
	command->wrong = target->text;
	if (bare.number && swguard_place_names_an_address(command) &&
	    !swguard_place_has_default_name(command, &bare) &&
	    !swguard_place_has_default_name(command, target))
		return swguard_fail(cause, -EINVAL, MOVED);

	err = *target->symbol && !overshoot ? -ENOENT :
	      swguard_address_describe(text, bare.number, command->kind->retval_base);
	if (err == -ENOMEM)
		return swguard_fail(cause, err, "out of memory");
	if (!err) {
		target->text = text;
		target->module = "";
		target->form = SWGUARD_BY_NAME;
		target->number = 0;
		strscpy(command->pieces, text, sizeof(command->pieces));
		err = command->kind->parse(target, command->pieces, cause);
		if (err)
			return err;
	}
	command->wrong = command->clean;
	if (swguard_parse_list(NULL, 0, command->name, command->kind, target) > SWGUARD_LINE_MAX)
		return swguard_fail(cause, -E2BIG,
				    "with a name for its address, the line is longer than 4096 bytes");
	return 0;
}
