// SPDX-License-Identifier: GPL-2.0
/*
 * Finding every function that has a given name. The kernel's own search stops at the first.
 *
 * A module carries its symbol table. vmlinux's text has to be walked one symbol at a time, which is
 * slow. So that is done once, for the first probe that needs it, and leaves an index from the hash
 * of a name to addresses. Where several names share an address, the walk sees only the first:
 * sources/copies.c makes up for that.
 */

#include <linux/ctype.h>
#include <linux/elf.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "arch/text.h"
#include "compat/glob.h"
#include "compat/modules.h"
#include "core/module_list.h"
#include "core/suite_exports.h"
#include "core/symbols.h"

/* Each bucket is a list of pages, because the size of the index is not known until it is built. */
struct swguard_index_page {
	struct hlist_node node;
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

#define INITIALS	3
#define INITIALS_MASK	0x7ffU

/* Under swguard_registry_mutex. More buckets would waste more pages than they save time. */
static DEFINE_HASHTABLE(index_pages, 5);
static unsigned long text_start, text_end;

/* Returns the address of any one name, or 0. kprobes seldom accepts byte 1, which saves a wait. */
unsigned long swguard_symbol_find(const char *name)
{
	unsigned long addr = swguard_symbol_look_up(name, 1);

	return addr ? addr - 1 : 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_symbol_find);

/*
 * Hash a name up to its first dot, so that NAME and a clone such as NAME.isra.0 hash alike. The low
 * bits come from its first few characters alone, by which a glob rules out most names.
 */
static u32 swguard_index_hash(const char *name)
{
	size_t len = strchrnul(name, '.') - name;

	return (full_name_hash(NULL, name, len) & ~INITIALS_MASK) |
	       (len < INITIALS ? 0 : (name[0] * 1021 + name[1] * 31 + name[2]) & INITIALS_MASK);
}

static int swguard_index_add(const struct swguard_symbol *symbol)
{
	u32 hash = swguard_index_hash(symbol->name);
	struct swguard_index_page *page;

	/* The padding before each function has a symbol of its own, which is never a target. */
	if (str_has_prefix(symbol->name, "__pfx_") || str_has_prefix(symbol->name, "__cfi_"))
		return 0;
	hash_for_each_possible(index_pages, page, node, hash)
		break;
	if (!page || page->used == ENTRIES_PER_PAGE) {
		page = kzalloc(PAGE_SIZE, GFP_KERNEL);
		if (!page)
			return -ENOMEM;
		hash_add(index_pages, &page->node, hash);
		cond_resched();
	}
	page->entries[page->used].hash = hash;
	page->entries[page->used++].offset = symbol->start - INDEX_ORIGIN;
	return 0;
}

void swguard_symbols_uninit(void)
{
	struct swguard_index_page *page;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(index_pages, bucket, next, page, node)
		kfree(page);
	hash_init(index_pages);
}

/*
 * _stext is not exported, so start from a function that is, and walk both ways. Does nothing if the
 * index exists. @symbol is only working space, as the structure is too big to have two.
 */
static int swguard_index_build(struct swguard_symbol *symbol)
{
	unsigned long etext;
	int err = 0;

	if (!hash_empty(index_pages) || !swguard_symbol_at(INDEX_ORIGIN, symbol))
		return 0;
	/* The first of the read-only data can share the address of _etext, and hide that name. */
	etext = swguard_symbol_look_up("_etext", 0) ?: ULONG_MAX;
	text_start = symbol->start;
	text_end = symbol->start;
	while (!err && swguard_symbol_at(text_start - 1, symbol)) {
		text_start = symbol->start;
		/* Half of all symbols are padding, and are not worth looking up. */
		if (swguard_is_padding(text_start - SWGUARD_PADDING))
			text_start -= SWGUARD_PADDING;
		err = swguard_index_add(symbol);
	}
	while (!err && text_end < etext && swguard_symbol_at(text_end, symbol) &&
	       strcmp(symbol->name, "_etext")) {
		text_end = symbol->start + symbol->size;
		if (swguard_is_padding(text_end))
			text_end += SWGUARD_PADDING;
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

/* A search of vmlinux, for the names whose hash has the bits @hash under @mask. */
struct swguard_index_search {
	const char *glob;
	u32 hash, mask;
	swguard_symbol_visitor visit;
	void *data;
	struct swguard_symbol *symbol;
};

static int swguard_index_search(const struct swguard_index_page *page,
				const struct swguard_index_search *search)
{
	const typeof(*page->entries) *entry = page->entries, *end = entry + page->used;
	const u32 hash = search->hash, mask = search->mask;
	int err;

	for (; entry < end; entry++) {
		if (likely((entry->hash & mask) != hash) ||
		    !swguard_symbol_at(INDEX_ORIGIN + entry->offset, search->symbol) ||
		    !swguard_glob_match(search->glob, search->symbol->name))
			continue;
		err = search->visit(search->symbol, search->data);
		if (err)
			return err;
	}
	return 0;
}

static int swguard_symbols_each_in_vmlinux(const char *glob, swguard_symbol_visitor visit,
					   void *data, struct swguard_symbol *symbol)
{
	struct swguard_index_search search = {
		glob, swguard_index_hash(glob), U32_MAX, visit, data, symbol
	};
	size_t literal = strcspn(glob, ".*?[\\");
	int err = swguard_index_build(symbol), bucket;
	struct swguard_index_page *page;

	if (!glob[literal] || glob[literal] == '.') {
		hash_for_each_possible(index_pages, page, node, search.hash)
			err = err ?: swguard_index_search(page, &search);
		return err;
	}
	search.mask = literal < INITIALS ? 0 : INITIALS_MASK;
	search.hash &= search.mask;
	hash_for_each(index_pages, bucket, page, node) {
		err = err ?: swguard_index_search(page, &search);
		cond_resched();
	}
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
	 * kernel frees that table only after our MODULE_STATE_LIVE notifier has returned, and the
	 * notifier waits for swguard_registry_mutex, which we hold.
	 */
	const struct mod_kallsyms *table = READ_ONCE(mod->state) == MODULE_STATE_COMING ?
					   rcu_dereference_raw(mod->kallsyms) : &mod->core_kallsyms;
	/* Each new probe comes here for each module, so what precedes a wildcard is tried first. */
	const size_t literal = strcspn(glob, "*?[\\");
	unsigned int i;

	for (i = 1; i < table->num_symtab; i++) {
		typeof(table->symtab) elf = &table->symtab[i];
		const char *name = table->strtab + elf->st_name;
		size_t same = 0;
		bool is_function;

		while (name[same] == glob[same] && same < literal)
			same++;
		if (same < literal || elf->st_shndx == SHN_UNDEF ||
		    !swguard_glob_match(glob + same, name + same))
			continue;
		is_function = swguard_elf_is_function(table, i);
		if (!is_function && tolower(swguard_elf_letter(table, i)) != 't')
			continue;
		symbol->start = kallsyms_symbol_value(elf);
		symbol->size = elf->st_size;
		symbol->mod = mod;
		symbol->is_label = !is_function;
		strscpy(symbol->name, name, sizeof(symbol->name));
		err = visit(symbol, data);
		if (err)
			break;
	}
#endif
	return err;
}

/* Call visit() for each function that matches the glob. A wildcard among its initials is slow. */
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

int swguard_symbols_found(const struct swguard_symbol *symbol, void *unused)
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
 * Returns the name of a copy that the compiler made of the function, such as NAME.isra.0, or NULL.
 * The name is in a static buffer, which the next call overwrites.
 */
const char *swguard_symbols_find_clone(struct module *only, const char *name)
{
	static char glob[KSYM_NAME_LEN + sizeof(".*")], clone[KSYM_NAME_LEN];

	scnprintf(glob, sizeof(glob), "%s.*", name);
	if (swguard_symbols_each(only, glob, swguard_symbols_copy_clone_name, clone) > 0)
		return clone;
	return NULL;
}
