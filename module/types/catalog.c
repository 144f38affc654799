// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the files of /sys/kernel/btf. vmlinux's takes several megabytes, so a file is read when a
 * line first needs it, and kept only until the write ends.
 */

#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/cause.h"
#include "core/suite_exports.h"
#include "types/catalog.h"

struct swguard_catalog_file {
	struct list_head node;
	struct module *mod;
	int err;
	void *data;
	struct swguard_btf btf;
};

static LIST_HEAD(files);

/* The writer may be in a container that has no sysfs, or something else at /sys. So mount one. */
static struct file *swguard_catalog_open(const char *name)
{
	struct file_system_type *sysfs = get_fs_type("sysfs");	/* built in, so it needs no put */
	char path[sizeof("kernel/btf/") + MODULE_NAME_LEN];
	struct vfsmount *mnt;
	struct file *file;

	if (!sysfs)
		return ERR_PTR(-ENOENT);
	mnt = vfs_kern_mount(sysfs, SB_KERNMOUNT, sysfs->name, NULL);
	if (IS_ERR(mnt))
		return ERR_CAST(mnt);
	scnprintf(path, sizeof(path), "kernel/btf/%s", name);
	file = file_open_root_mnt(mnt, path, O_RDONLY, 0);
	mntput(mnt);
	return file;
}

/* sysfs gives a page at a time. */
static int swguard_catalog_read_all(struct file *file, void *data, size_t size)
{
	loff_t pos = 0;
	ssize_t len;

	while (pos < size) {
		len = kernel_read(file, data + pos, size - pos, &pos);
		if (len <= 0)
			return len ?: -EBADMSG;
		cond_resched();
	}
	return 0;
}

static int swguard_catalog_load(struct swguard_catalog_file *own, const struct swguard_btf *base)
{
	struct file *file = swguard_catalog_open(own->mod ? module_name(own->mod) : "vmlinux");
	size_t size;
	int err;

	if (IS_ERR(file))
		return PTR_ERR(file);
	size = i_size_read(file_inode(file));
	own->data = vmalloc(size);
	err = own->data ? swguard_catalog_read_all(file, own->data, size) : -ENOMEM;
	fput(file);
	return err ?: swguard_btf_init(&own->btf, own->data, size, base);
}

const struct swguard_btf *swguard_catalog_get(struct module *mod)
{
	const struct swguard_btf *base = NULL;
	struct swguard_catalog_file *own;

	if (!IS_ENABLED(CONFIG_DEBUG_INFO_BTF))
		return ERR_PTR(-ENOENT);
	list_for_each_entry(own, &files, node)
		if (own->mod == mod)
			return own->err ? ERR_PTR(own->err) : &own->btf;
	if (mod)
		base = swguard_catalog_get(NULL);
	if (IS_ERR(base))
		return base;
	own = kzalloc(sizeof(*own), GFP_KERNEL);
	if (!own)
		return ERR_PTR(-ENOMEM);
	own->mod = mod;
	own->err = swguard_catalog_load(own, base);
	list_add(&own->node, &files);
	return own->err ? ERR_PTR(own->err) : &own->btf;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_catalog_get);

const char *swguard_catalog_explain(struct module *mod, int err)
{
	if (!IS_ENABLED(CONFIG_DEBUG_INFO_BTF))
		return "a name needs BTF, and the kernel was built without CONFIG_DEBUG_INFO_BTF";
	if (err == -ENOMEM)
		return "out of memory";
	if (err != -ENOENT || !mod)
		return swguard_cause("the BTF of %s cannot be read (error %d)",
				     mod ? module_name(mod) : "vmlinux", err);
	if (!IS_ENABLED(CONFIG_DEBUG_INFO_BTF_MODULES))
		return "a name in a module needs CONFIG_DEBUG_INFO_BTF_MODULES";
	return swguard_cause("module %s has no BTF: %s", module_name(mod),
			     "it was built without the kernel's vmlinux, or the kernel has refused it");
}

void swguard_catalog_release(void)
{
	struct swguard_catalog_file *own, *next;

	list_for_each_entry_safe(own, next, &files, node) {
		swguard_btf_uninit(&own->btf);
		vfree(own->data);
		kfree(own);
	}
	INIT_LIST_HEAD(&files);
}
EXPORT_SYMBOL_FOR_SUITES(swguard_catalog_release);
