// SPDX-License-Identifier: GPL-2.0
/*
 * What the kinds that use kprobes share: finding the addresses that a target means, checking
 * each, and arming a probe there. We pass kprobes an address, because given a name
 * register_kprobe() takes the first function that has it, and lets an offset run past its end.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch/text.h"
#include "core/cause.h"
#include "core/module_list.h"
#include "core/symbols.h"
#include "sources/address.h"
#include "sources/call_site.h"
#include "sources/callees.h"
#include "sources/copies.h"
#include "sources/kprobe_site.h"
#include "sources/off_switches.h"
#include "sources/syntax.h"

#define NOT_CODE	"no function that stays in memory is there: it is data, or code that is freed"
#define PAST_END	"the offset is past the end of the function, which has %lu bytes"
#define ONE_REFUSED	"the name is not unique, and one of its %d functions is refused: %s"

static bool swguard_kprobe_site_is_symbol(const char *text)
{
	const char *c = text;

	/* Compilers add suffixes such as .isra.0 to the names of functions. */
	while (isalnum(*c) || (*c && strchr("_.$", *c)))
		c++;
	return !*c && c != text && !isdigit(*text);
}

int swguard_kprobe_site_parse(struct swguard_target *target, char *text, const char **cause)
{
	unsigned long address;
	int err;

	if (!strncasecmp(text, "0x", 2) && !strchr(text, ':')) {
		target->form = SWGUARD_BY_ADDRESS;
		if (kstrtoul(text, 16, &address))
			return swguard_fail(cause, -EINVAL, "the address is not a 0x number");
		target->number = address;
		return 0;
	}
	err = swguard_syntax_module(target, &text, cause);
	if (err)
		return err;
	target->symbol = strsep(&text, "+");
	if (text && swguard_syntax_number(text, &target->number))
		return swguard_fail(cause, -EINVAL, "the offset is not a decimal or 0x number");
	if (!swguard_kprobe_site_is_symbol(target->symbol))
		return swguard_fail(cause, -EINVAL, "the target is not the name of a symbol");
	if (!strcmp(target->symbol, "_text") || !strcmp(target->symbol, "_stext"))
		target->form = SWGUARD_BY_ADDRESS;
	return 0;
}

/* The state of one swguard_kprobe_site_attach(). */
struct swguard_kprobe_search {
	struct swguard_probe *probe;
	swguard_kprobe_register_fn register_site;
	const char **cause;
	unsigned long address;	/* if not 0, other functions of the same name are skipped */
	unsigned int added;	/* hooks */
};

static int swguard_kprobe_site_explain(int err, const char **cause)
{
	switch (err) {
	case -ENOENT:
		return swguard_fail(cause, err, "its module is being unloaded");
	case -EILSEQ:
		return swguard_fail(cause, err, "no instruction starts at this offset");
	default:
		return swguard_fail(cause, err, "kprobes does not allow a probe here");
	}
}

/* The kprobe is registered disabled, so that a write that fails has patched no code. */
int swguard_kprobe_site_add(struct swguard_probe *probe, const struct swguard_kprobe_place *place,
			    unsigned long addr, swguard_kprobe_register_fn register_site,
			    const char **cause)
{
	struct module *mod = place->symbol->mod;
	struct swguard_kprobe_site *site;
	int err;

	site = swguard_hook_alloc(sizeof(*site), probe, mod, mod && within_module_init(addr, mod));
	if (!site)
		return -ENOMEM;
	site->hook.uses_kprobe = true;
	site->on_ftrace = place->on_ftrace;
	site->followed.start = place->symbol->start;
	site->followed.size = place->symbol->size;
	err = swguard_off_switches_get(site->on_ftrace, cause);
	if (err) {
		kfree(site);
		return err;
	}
	site->kprobe.addr = (kprobe_opcode_t *)addr;
	site->kprobe.flags = KPROBE_FLAG_DISABLED;
	err = register_site(site);
	if (err) {
		swguard_off_switches_put(site->on_ftrace);
		kfree(site);
		return swguard_kprobe_site_explain(err, cause);
	}
	swguard_hook_add(&site->hook);
	return 0;
}

/* The kernel has no call that arms several kprobes with one change to ftrace. */
int swguard_kprobe_site_start(struct swguard_probe *probe, const char **cause)
{
	struct swguard_kprobe_site *site;
	int err;

	list_for_each_entry(site, &probe->hooks, hook.node) {
		if (!kprobe_disabled(&site->kprobe))
			continue;
		if (fatal_signal_pending(current))
			return swguard_fail(cause, -EINTR, "the caller was killed");
		err = enable_kprobe(&site->kprobe);
		if (err)
			return swguard_fail(cause, err, "kprobes cannot arm the probe");
		cond_resched();
	}
	return 0;
}

int swguard_kprobe_site_judge(struct swguard_kprobe_place *place, unsigned long offset,
			      const char **cause)
{
	unsigned long call_site = 0;
	const char *hazard;

	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE) && swguard_call_site_find(place->symbol, &call_site))
		return -ENOMEM;
	place->traceable = call_site;
	place->on_ftrace = call_site && swguard_kprobe_uses_ftrace(place->symbol->start, offset);
	hazard = swguard_hazard(place);
	return hazard ? swguard_fail(cause, -EINVAL, hazard) : 0;
}

/* Check the place in one copy of the function, and register a kprobe there. */
static int swguard_kprobe_site_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_kprobe_search *search = data;
	struct swguard_probe *probe = search->probe;
	struct swguard_kprobe_place place = {
		.symbol = symbol,
		.given_name = search->address ? symbol->name : probe->target.symbol,
		.on_return = probe->kind->hooks_returns,
	};
	unsigned long offset = search->address ? search->address - symbol->start :
						 probe->target.number;
	int err;

	if (search->address && offset >= symbol->size)
		return 0;
	if (offset && offset >= symbol->size)
		return swguard_fail(search->cause, -EINVAL, swguard_cause(PAST_END, symbol->size));
	if (place.on_return && offset > SWGUARD_LANDING_PAD)
		return swguard_fail(search->cause, -EINVAL,
				    "a kretprobe needs the address at which a function starts");
	if (probe->target.needs.entry && offset > SWGUARD_LANDING_PAD)
		return swguard_fail(search->cause, -EINVAL,
				    "an argument, $argN or $caller is known only at a function's entry: use %REG here");

	err = swguard_kprobe_site_judge(&place, offset, search->cause) ?:
	      swguard_kprobe_site_add(probe, &place, symbol->start + offset, search->register_site,
				      search->cause);
	if (err)
		return err;
	search->added++;
	if (!place.traceable && IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		pr_notice("probe %s: arming %s, which ftrace cannot trace and tracefs would refuse\n",
			  probe->name, symbol->name);
	return 0;
}

/*
 * Find the function at the address, and then search for it by name. The search finds only the code
 * of vmlinux and of modules, so an address in a BPF program or a trampoline is refused.
 */
static int swguard_kprobe_site_attach_address(struct swguard_kprobe_search *search)
{
	static struct swguard_symbol symbol;	/* under swguard_registry_mutex */
	int err = 0;

	search->address = swguard_address_of(&search->probe->target);
	if (swguard_symbol_at(search->address, &symbol))
		err = swguard_symbols_each(NULL, symbol.name, swguard_kprobe_site_visit, search);
	return err ?: search->added ? 0 : swguard_fail(search->cause, -EINVAL, NOT_CODE);
}

/* Say why no function of vmlinux or of any module has the name. */
static int swguard_kprobe_site_no_function(const char *name, const char **cause)
{
	const char *hazard = swguard_hazard_by_name(name);

	if (hazard)
		return swguard_fail(cause, -EINVAL, hazard);
	if (swguard_symbol_find(name))
		return swguard_fail(cause, -EINVAL, NOT_CODE);
	return swguard_fail(cause, -ENOENT, "no such symbol");
}

int swguard_kprobe_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register_fn register_site, const char **cause)
{
	struct swguard_kprobe_search search = {
		.probe = probe, .register_site = register_site, .cause = cause
	};
	const struct swguard_target *target = &probe->target;
	int copies, err;

	if (target->form == SWGUARD_BY_ADDRESS)
		return swguard_kprobe_site_attach_address(&search);
	/* Counting looks the name up a second time, which is slow. So count only where needed. */
	copies = target->number ? swguard_copies_count(only, target->symbol) : 0;
	if (copies < 0)
		return copies;
	if (copies > 1 || (copies && !list_empty(&probe->hooks)))
		return swguard_fail(cause, -EADDRNOTAVAIL,
				    "the name is not unique, so an offset is ambiguous: give MODULE: or an address");

	err = swguard_copies_each(only, target->symbol, swguard_kprobe_site_visit, &search, false);
	if (!err && !search.added)
		return only ? swguard_fail(cause, -ENOENT, "no such symbol in this module") :
			      swguard_kprobe_site_no_function(target->symbol, cause);
	copies = err == -EINVAL ? swguard_copies_count(only, target->symbol) : 0;
	if (copies <= 1)
		return err;
	return swguard_fail(cause, -EADDRNOTAVAIL, swguard_cause(ONE_REFUSED, copies, *cause));
}

int swguard_kprobe_site_each_callee(const struct swguard_target *target, struct module *only,
				    swguard_callee_visitor visit, void *data)
{
	if (target->form == SWGUARD_BY_ADDRESS)
		return swguard_callees_at(swguard_address_of(target), visit, data);
	return swguard_callees_named(target->symbol, only, false, visit, data);
}

void swguard_kprobe_site_detach(struct list_head *hooks)
{
	struct kprobe *batch[SWGUARD_KPROBE_BATCH];
	struct swguard_kprobe_site *site;
	int n = 0;

	list_for_each_entry(site, hooks, hook.node)
		batch[n++] = &site->kprobe;
	unregister_kprobes(batch, n);
	list_for_each_entry(site, hooks, hook.node)
		swguard_off_switches_put(site->on_ftrace);
}

u64 swguard_kprobe_site_missed(struct swguard_hook *hook)
{
	return READ_ONCE(container_of(hook, struct swguard_kprobe_site, hook)->kprobe.nmissed);
}
