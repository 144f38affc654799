// SPDX-License-Identifier: GPL-2.0
/* Compiles "p->PATH" for a pointer to any struct of vmlinux, with the code that a write runs. */

#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/modules.h"
#include "core/registry.h"
#include "fields/parse.h"
#include "fields/path_parse.h"
#include "layout_abi.h"
#include "types/catalog.h"

static struct dentry *file;

static const struct swguard_kind kind = { .nr_args = 1, .argument_base = SWGUARD_BASE_SAVED };
static const struct swguard_lookups lookups;

static int swg_compile(struct swg_question *question, const struct swguard_signature *signature)
{
	static char text[sizeof("f=p->") + sizeof(question->path)];
	struct swguard_target target = SWGUARD_NO_TARGET;
	const struct swguard_scope scope = { &kind, &target, &lookups, signature, "" };
	static struct swguard_operand operand;
	const struct swguard_fetch *fetch;
	struct swguard_draft *draft;
	const char *wrong, *cause;

	scnprintf(text, sizeof(text), "f=p->%.*s", (int)sizeof(question->path), question->path);
	target.tail = text + strlen("f=");
	if (swguard_path_parse(swguard_draft_begin(&scope), &operand))
		return -ENOENT;
	question->declared = (struct swg_place){
		operand.bit, operand.width ?: 8ULL * operand.type.size, operand.type.is_signed
	};
	question->read = question->declared;
	if (operand.type.sort != SWGUARD_CTYPE_INTEGER || operand.type.size > sizeof(u64))
		return 0;

	target.tail = text;
	draft = swguard_fields_parse(&scope, &wrong, &cause);
	if (IS_ERR(draft))
		return PTR_ERR(draft);
	fetch = draft->fields;
	question->read = (struct swg_place){
		8ULL * fetch->offsets[0] + fetch->shift, hweight64(fetch->bits), !!fetch->sign
	};
	if (fetch->depth != 1 || fetch->shift + hweight64(fetch->bits) > 8 * fetch->width)
		return -ERANGE;
	return 0;
}

/* Declare "void f(TYPE *p)" in a BTF file of our own, as a module would. */
static int swg_ask_of(struct swg_question *question, const struct swguard_btf *vmlinux, u32 id)
{
	const u32 pointer = vmlinux->first_id + vmlinux->nr_types;
	const struct {
		struct btf_header header;
		struct btf_type pointer, proto;
		struct btf_param param;
		char strings[4];
	} own = {
		{ BTF_MAGIC, BTF_VERSION, .hdr_len = sizeof(struct btf_header), .type_len = 32,
		  .str_off = 32, .str_len = sizeof("p") },
		{ .info = BTF_KIND_PTR << 24, .type = id },
		{ .info = BTF_KIND_FUNC_PROTO << 24 | 1 },
		{ vmlinux->strings_size, pointer }, "p"
	};
	struct swguard_btf btf;
	struct swguard_signature signature = { .btf = &btf };
	int err = swguard_btf_init(&btf, &own, sizeof(own), vmlinux);

	if (err)
		return err;
	swguard_signature_set_proto(&signature, pointer + 1);
	err = swg_compile(question, &signature);
	swguard_btf_uninit(&btf);
	return err;
}

/* Several structs can have the tag. pahole shows only one of those that look alike. */
static int swg_ask(struct swg_question *question, const struct swguard_btf *vmlinux)
{
	struct swguard_name tag = { question->tag, strnlen(question->tag, sizeof(question->tag)) };
	unsigned long kinds = question->is_typedef ? BIT(BTF_KIND_TYPEDEF) :
						     BIT(BTF_KIND_STRUCT) | BIT(BTF_KIND_UNION);
	int err = -ENOENT;
	u32 id = 0, seen = 0;

	while (err == -ENOENT && (id = swguard_btf_find(vmlinux, tag, kinds, id)))
		if ((!question->size || swguard_ctype_of(vmlinux, id).size == question->size) &&
		    seen++ >= question->nth)
			err = swg_ask_of(question, vmlinux, id);
	return err;
}

static long swg_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	const size_t size = SWG_QUESTIONS * sizeof(struct swg_question);
	struct swg_question *questions = vmemdup_user((void __user *)arg, size);
	const struct swguard_btf *vmlinux;
	int err, i;

	if (IS_ERR(questions))
		return PTR_ERR(questions);
	mutex_lock(&swguard_registry_mutex);
	vmlinux = swguard_catalog_get(NULL);
	err = PTR_ERR_OR_ZERO(vmlinux);
	for (i = 0; !err && i < SWG_QUESTIONS && *questions[i].tag; i++) {
		questions[i].err = swg_ask(&questions[i], vmlinux);
		cond_resched();
	}
	swguard_catalog_release();
	mutex_unlock(&swguard_registry_mutex);
	if (!err && copy_to_user((void __user *)arg, questions, size))
		err = -EFAULT;
	kvfree(questions);
	return err;
}

static const struct file_operations swg_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = swg_ioctl,
};

static int __init swg_layout_init(void)
{
	file = debugfs_create_file_unsafe("swg_layout", 0600, NULL, NULL, &swg_fops);
	return PTR_ERR_OR_ZERO(file);
}

static void __exit swg_layout_exit(void)
{
	debugfs_remove(file);
}

module_init(swg_layout_init);
module_exit(swg_layout_exit);

SWGUARD_IMPORT_INTERNAL();
MODULE_DESCRIPTION("Tells where swguard finds the members of structs, for its selftests");
MODULE_LICENSE("GPL");
