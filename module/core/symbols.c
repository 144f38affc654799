// SPDX-License-Identifier: GPL-2.0
/*
 * Finding every function that has a given name.
 *
 * The kernel exports no search by name that goes past the first match. A module
 * carries its own symbol table. For vmlinux, sprint_symbol() gives the name and
 * size of the symbol at an address, so its text can be walked one symbol at a
 * time. That walk is slow, so it is made once, for the first probe that needs
 * it, and leaves an index from the hash of a name to addresses.
 *
 * Where several names share an address in vmlinux, the walk sees only the first.
 * sources/copies.c makes up for that.
 */

#include <linux/ctype.h>
#include <linux/elf.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "compat.h"
#include "compat/glob.h"
#include "core/module_list.h"
#include "core/suite_exports.h"
#include "core/symbols.h"

/* The index is a list of single pages, because its final size is not known until it is built. */
struct swguard_index_page {
	struct list_head node;
	unsigned int used;
	struct {
		u32 hash;
		s32 offset;	/* from INDEX_ORIGIN */
	} entries[];
};

#define ENTRIES_PER_PAGE \
	((PAGE_SIZE - sizeof(struct swguard_index_page)) / \
	 sizeof_field(struct swguard_index_page, entries[0]))

/* Offsets count from here, and the walk starts here. Any exported function of vmlinux would do. */
#define INDEX_ORIGIN	((unsigned long)sprint_symbol)

/* Under swguard_registry_mutex. */
static LIST_HEAD(index_pages);
static unsigned long text_start, text_end;

bool swguard_symbol_at(unsigned long addr, struct swguard_symbol *symbol)
{
	unsigned long offset;
	char *plus;

	/* This prints NAME+0xOFFSET/0xSIZE, or only a number if no symbol covers the address. */
	sprint_symbol(symbol->name, addr);
	plus = strchr(symbol->name, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &symbol->size) != 2)
		return false;
	*plus = '\0';
	symbol->start = addr - offset;
	symbol->mod = NULL;
	symbol->is_label = false;
	return symbol->size;
}

/*
 * Returns the address of NAME+OFFSET, or 0 if there is no such name. This is for the names that
 * the index does not have. register_kprobe() looks the name up, and fills in kprobe.addr even
 * if it then refuses the place. The kprobe is never armed.
 */
unsigned long swguard_symbol_look_up(const char *name, unsigned int offset)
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

/* The same without an offset. Byte 1 is seldom a place that kprobes takes, which saves a wait. */
unsigned long swguard_symbol_find(const char *name)
{
	unsigned long addr = swguard_symbol_look_up(name, 1);

	return addr ? addr - 1 : 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_symbol_find);

/* Hash a name up to its first dot, so that NAME and a clone such as NAME.isra.0 hash alike. */
static u32 swguard_index_hash(const char *name)
{
	return full_name_hash(NULL, name, strchrnul(name, '.') - name);
}

static int swguard_index_add(const struct swguard_symbol *symbol)
{
	struct swguard_index_page *page;

	/* The padding before each function has a symbol of its own, which is never a target. */
	if (str_has_prefix(symbol->name, "__pfx_") || str_has_prefix(symbol->name, "__cfi_"))
		return 0;
	page = list_first_entry_or_null(&index_pages, struct swguard_index_page, node);
	if (!page || page->used == ENTRIES_PER_PAGE) {
		page = kzalloc(PAGE_SIZE, GFP_KERNEL);
		if (!page)
			return -ENOMEM;
		list_add(&page->node, &index_pages);
		cond_resched();
	}
	page->entries[page->used].hash = swguard_index_hash(symbol->name);
	page->entries[page->used++].offset = symbol->start - INDEX_ORIGIN;
	return 0;
}

void swguard_symbols_uninit(void)
{
	struct swguard_index_page *page, *next;

	list_for_each_entry_safe(page, next, &index_pages, node)
		kfree(page);
	INIT_LIST_HEAD(&index_pages);
}

/*
 * _stext is not exported, so start from a function that is, and walk both ways. Does nothing if
 * the index exists. @symbol is only working space, as the structure is too big to have two.
 */
static int swguard_index_build(struct swguard_symbol *symbol)
{
	unsigned long etext;
	int err = 0;

	if (!list_empty(&index_pages) || !swguard_symbol_at(INDEX_ORIGIN, symbol))
		return 0;
	/* The first of the read-only data can share the address of _etext, and hide that name. */
	etext = swguard_symbol_look_up("_etext", 0) ?: ULONG_MAX;
	text_start = symbol->start;
	text_end = symbol->start;
	while (!err && swguard_symbol_at(text_start - 1, symbol)) {
		text_start = symbol->start;
		err = swguard_index_add(symbol);
	}
	while (!err && text_end < etext && swguard_symbol_at(text_end, symbol) &&
	       strcmp(symbol->name, "_etext")) {
		text_end += symbol->size;
		err = swguard_index_add(symbol);
	}
	if (err)
		swguard_symbols_uninit();
	return err;
}

bool swguard_symbols_in_vmlinux_text(unsigned long addr)
{
	return addr >= text_start && addr < text_end;
}

static int swguard_symbols_each_in_vmlinux(const char *glob, swguard_symbol_visitor visit,
					   void *data, struct swguard_symbol *symbol)
{
	u32 hash = swguard_index_hash(glob);
	struct swguard_index_page *page;
	int err = swguard_index_build(symbol);
	unsigned int i;

	list_for_each_entry(page, &index_pages, node)
		for (i = 0; i < page->used && !err; i++)
			if (page->entries[i].hash == hash &&
			    swguard_symbol_at(INDEX_ORIGIN + page->entries[i].offset, symbol) &&
			    swguard_glob_match(glob, symbol->name))
				err = visit(symbol, data);
	return err;
}

static int swguard_symbols_each_in_module(struct module *mod, const char *glob,
					  swguard_symbol_visitor visit, void *data,
					  struct swguard_symbol *symbol)
{
	int err = 0;
#if defined(CONFIG_MODULES) && defined(CONFIG_KALLSYMS)
	/*
	 * While a module is MODULE_STATE_COMING, mod->kallsyms also covers its init code. The
	 * kernel frees that table only after our MODULE_STATE_LIVE notifier has returned, and
	 * the notifier waits for swguard_registry_mutex, which we hold.
	 */
	const struct mod_kallsyms *table = READ_ONCE(mod->state) == MODULE_STATE_COMING ?
					   rcu_dereference_raw(mod->kallsyms) : &mod->core_kallsyms;
	unsigned int i;

	for (i = 1; i < table->num_symtab && !err; i++) {
		typeof(table->symtab) elf = &table->symtab[i];
		const char *name = table->strtab + elf->st_name;
		bool is_function = swguard_elf_is_function(table, i);
		bool is_code = is_function || tolower(swguard_elf_letter(table, i)) == 't';

		if (elf->st_shndx == SHN_UNDEF || !is_code || !swguard_glob_match(glob, name))
			continue;
		symbol->start = kallsyms_symbol_value(elf);
		symbol->size = elf->st_size;
		symbol->mod = mod;
		symbol->is_label = !is_function;
		strscpy(symbol->name, name, sizeof(symbol->name));
		err = visit(symbol, data);
	}
#endif
	return err;
}

/*
 * Call visit() for each function that matches the glob. In vmlinux the index is keyed by the
 * part of a name before its first dot, so a wildcard in that part matches nothing there.
 */
int swguard_symbols_each(struct module *only, const char *glob, swguard_symbol_visitor visit,
			 void *data)
{
	struct swguard_symbol symbol;
	unsigned long index;
	struct module *mod;
	int err;

	if (only)
		return swguard_symbols_each_in_module(only, glob, visit, data, &symbol);
	err = swguard_symbols_each_in_vmlinux(glob, visit, data, &symbol);
	swguard_for_each_module(index, mod)
		err = err ?: swguard_symbols_each_in_module(mod, glob, visit, data, &symbol);
	return err;
}

static int swguard_symbols_found(const struct swguard_symbol *symbol, void *unused)
{
	return 1;
}

bool swguard_symbols_module_has(struct module *mod, const char *name)
{
	return swguard_symbols_each(mod, name, swguard_symbols_found, NULL);
}

/* NAME.cold is no clone: it holds the unlikely branches of NAME, and is never called. */
static int swguard_symbols_copy_clone_name(const struct swguard_symbol *symbol, void *name)
{
	if (strstr(symbol->name, ".cold"))
		return 0;
	strscpy(name, symbol->name, KSYM_NAME_LEN);
	return 1;
}

/*
 * Returns the name of a copy that the compiler made of the function, such as
 * NAME.isra.0, or NULL. The name is in a static buffer, which the next call overwrites.
 */
const char *swguard_symbols_find_clone(struct module *only, const char *name)
{
	static char glob[KSYM_NAME_LEN + sizeof(".*")], clone[KSYM_NAME_LEN];

	scnprintf(glob, sizeof(glob), "%s.*", name);
	if (swguard_symbols_each(only, glob, swguard_symbols_copy_clone_name, clone) > 0)
		return clone;
	return NULL;
}
