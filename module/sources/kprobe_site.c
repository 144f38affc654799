// SPDX-License-Identifier: GPL-2.0
/*
 * What the kprobe and kretprobe kinds share: from a target to the addresses that
 * it means. Given a name, register_kprobe() would take the first function that
 * has it, and let an offset run on into the next.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat.h"
#include "sources/hazard.h"
#include "sources/kprobe_site.h"
#include "core/module_list.h"
#include "control/parse.h"
#include "sources/off_switches.h"
#include "core/symbols.h"
#include "sources/traceable.h"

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
	int err;

	if (!strncasecmp(text, "0x", 2) && !strchr(text, ':')) {
		target->form = SWGUARD_BY_ADDRESS;
		if (kstrtoul(text, 16, (unsigned long *)&target->number))
			return swguard_fail(cause, -EINVAL, "the address is not a 0x number");
		return 0;
	}
	err = swguard_parse_module(target, &text, cause);
	if (err)
		return err;
	target->symbol = strsep(&text, "+");
	if (text && swguard_parse_number(text, &target->number))
		return swguard_fail(cause, -EINVAL, "the offset is not a decimal or 0x number");
	if (!swguard_kprobe_site_is_symbol(target->symbol))
		return swguard_fail(cause, -EINVAL, "the target is not the name of a symbol");
	if (!*target->module &&
	    (!strcmp(target->symbol, "_text") || !strcmp(target->symbol, "_stext")))
		target->form = SWGUARD_BY_ADDRESS;
	return 0;
}

/*
 * Have kprobes look a name up, for names that the walk of symbols.c cannot see. The
 * kprobe is never armed, and has its address even if it is refused. Returns 0 if
 * there is no such name.
 */
static unsigned long swguard_kprobe_site_look_up(const char *name, unsigned int offset)
{
	struct kprobe kprobe = {
		.symbol_name = name, .offset = offset, .flags = KPROBE_FLAG_DISABLED
	};
	int err = register_kprobe(&kprobe);
	unsigned long addr = (unsigned long)kprobe.addr;

	if (!err)
		unregister_kprobe(&kprobe);
	return addr;
}

/* The same for the start of the symbol: kprobes steps over a landing pad at a function's entry. */
static bool swguard_kprobe_site_find_alias(const char *name, struct swguard_symbol *symbol)
{
	return swguard_symbol_at(swguard_kprobe_site_look_up(name, 0), symbol);
}

/* One attach. With a non-zero address, only the function that holds it is wanted. */
struct swguard_kprobe_search {
	struct swguard_probe *probe;
	swguard_kprobe_register enrol;
	const char **cause;
	unsigned long address;
	unsigned int armed;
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

/* In two steps, so that the notice comes before the first hit, and not with a refusal. */
static int swguard_kprobe_site_arm(struct swguard_kprobe_search *search,
				   const struct swguard_place *place, unsigned long addr)
{
	struct module *mod = place->symbol->mod;
	struct swguard_kprobe_site *site;
	struct kprobe *kprobe;
	int err;

	site = swguard_hook_alloc(search->probe, mod, mod && within_module_init(addr, mod));
	if (!site)
		return -ENOMEM;
	site->on_ftrace = place->on_ftrace;
	err = swguard_switches_get(site->on_ftrace, search->cause);
	if (err) {
		kfree(site);
		return err;
	}
	kprobe = search->enrol(&site->hook, addr);
	if (IS_ERR(kprobe)) {
		swguard_switches_put(site->on_ftrace);
		kfree(site);
		return swguard_kprobe_site_explain(PTR_ERR(kprobe), search->cause);
	}
	swguard_hook_add(&site->hook);
	search->armed++;

	if (!place->traceable && IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		pr_notice("probe %s: arming %s, which ftrace cannot trace and tracefs would refuse\n",
			  search->probe->name, place->symbol->name);
	err = enable_kprobe(kprobe);
	return err ? swguard_fail(search->cause, err, "kprobes cannot arm the probe") : 0;
}

static int swguard_kprobe_site_visit(const struct swguard_symbol *symbol, void *data)
{
	struct swguard_kprobe_search *search = data;
	struct swguard_probe *probe = search->probe;
	struct swguard_place place = {
		.symbol = symbol,
		.alias = search->address ? symbol->name : probe->target.symbol,
		.on_return = probe->kind->record_kind == SWGUARD_KIND_KRETPROBE,
	};
	unsigned long offset = search->address ? search->address - symbol->start :
						 probe->target.number;
	const char *hazard;

	if (search->address && offset >= symbol->size)
		return 0;
	if (offset && offset >= symbol->size)
		return swguard_fail(search->cause, -EINVAL, swguard_cause(PAST_END, symbol->size));
	if (place.on_return && offset > SWGUARD_LANDING_PAD)
		return swguard_fail(search->cause, -EINVAL,
				    "a kretprobe needs the address at which a function starts");

	place.traceable = swguard_traceable(symbol);
	if (place.traceable < 0)
		return place.traceable;
	place.on_ftrace = place.traceable && swguard_kprobe_uses_ftrace(symbol->start, offset);
	hazard = swguard_hazard(&place);
	if (hazard)
		return swguard_fail(search->cause, -EINVAL, hazard);
	return swguard_kprobe_site_arm(search, &place, symbol->start + offset);
}

static unsigned long swguard_kprobe_site_address(const struct swguard_target *target,
						 struct swguard_symbol *symbol)
{
	unsigned long base;

	if (!*target->symbol)
		return target->number;
	if (swguard_kprobe_site_find_alias(target->symbol, symbol))
		return symbol->start + target->number;
	/* Where _text lies before the first symbol that kallsyms covers, aim past it. */
	base = swguard_kprobe_site_look_up(target->symbol, SZ_1M);
	return base ? base - SZ_1M + target->number : 0;
}

/* Going by the function's name leaves out all code that has no lasting symbol, such as BPF's. */
static int swguard_kprobe_site_attach_address(struct swguard_kprobe_search *search)
{
	static struct swguard_symbol symbol;	/* under swguard_registry_mutex */
	int err = 0;

	search->address = swguard_kprobe_site_address(&search->probe->target, &symbol);
	if (swguard_symbol_at(search->address, &symbol))
		err = swguard_symbols_each(NULL, symbol.name, swguard_kprobe_site_visit, search);
	return err ?: search->armed ? 0 : swguard_fail(search->cause, -EINVAL, NOT_CODE);
}

/* No function has this as its first name. It may be another name of one in vmlinux. */
static int swguard_kprobe_site_attach_alias(struct swguard_kprobe_search *search)
{
	static struct swguard_symbol symbol;	/* under swguard_registry_mutex */
	const char *name = search->probe->target.symbol, *hazard = swguard_hazard_by_name(name);

	if (hazard)
		return swguard_fail(search->cause, -EINVAL, hazard);
	if (!swguard_kprobe_site_find_alias(name, &symbol))
		return swguard_fail(search->cause, -ENOENT, "no such symbol");
	if (!swguard_symbols_in_vmlinux_text(symbol.start))
		return swguard_fail(search->cause, -EINVAL, NOT_CODE);
	return swguard_kprobe_site_visit(&symbol, search);
}

int swguard_kprobe_site_attach(struct swguard_probe *probe, struct module *only,
			       swguard_kprobe_register enrol, const char **cause)
{
	struct swguard_kprobe_search search = { .probe = probe, .enrol = enrol, .cause = cause };
	const struct swguard_target *target = &probe->target;
	int copies, err;

	if (target->form == SWGUARD_BY_ADDRESS)
		return swguard_kprobe_site_attach_address(&search);
	copies = swguard_symbols_count(only, target->symbol);
	if (copies < 0)
		return copies;
	if (!copies && only)
		return swguard_fail(cause, -ENOENT, "no such symbol in this module");
	if (!copies)
		return swguard_kprobe_site_attach_alias(&search);

	if (target->number && (copies > 1 || !list_empty(&probe->hooks)))
		return swguard_fail(cause, -EADDRNOTAVAIL,
				    "the name is not unique, so an offset is ambiguous: give MODULE: or an address");
	err = swguard_symbols_each(only, target->symbol, swguard_kprobe_site_visit, &search);
	if (err != -EINVAL || copies == 1)
		return err;
	return swguard_fail(cause, -EADDRNOTAVAIL, swguard_cause(ONE_REFUSED, copies, *cause));
}

void swguard_kprobe_site_release(struct list_head *hooks)
{
	struct swguard_kprobe_site *site;

	list_for_each_entry(site, hooks, hook.node)
		swguard_switches_put(site->on_ftrace);
}
