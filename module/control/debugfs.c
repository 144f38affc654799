// SPDX-License-Identifier: GPL-2.0
/* The debugfs directory "swguard", and the checks on opening its files. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/seq_file.h>

#include "compat/base.h"
#include "control/debugfs.h"
#include "control/error_log.h"
#include "control/probes_file.h"
#include "control/reentries.h"
#include "control/stats.h"

struct swguard_file {
	const char *name;
	umode_t mode;
	const struct file_operations *ops;
	int (*show)(struct seq_file *m, void *unused);
	void (*truncate)(void);
};

static struct dentry *directory;

/* These files show the same sort of facts as tracefs, so they follow its lockdown rule. */
static int swguard_debugfs_may_open(void)
{
#ifdef MODULE
	/*
	 * If our init fails, the kernel frees the module even while an open file holds a reference.
	 */
	if (READ_ONCE(THIS_MODULE->state) != MODULE_STATE_LIVE)
		return -ENOENT;
#endif
	return security_locked_down(LOCKDOWN_TRACEFS);
}

static int swguard_debugfs_open_probes(struct inode *inode, struct file *file)
{
	return swguard_debugfs_may_open() ?: swguard_probes_file_open(file);
}

/* For every file but "probes". */
static int swguard_debugfs_open(struct inode *inode, struct file *file)
{
	const struct swguard_file *which = inode->i_private;
	int err = swguard_debugfs_may_open();

	if (!err && which->truncate && (file->f_mode & FMODE_WRITE) && (file->f_flags & O_TRUNC))
		which->truncate();
	return err ?: single_open(file, which->show, NULL);
}

/* As in tracefs, what is written to error_log is ignored. */
static ssize_t swguard_debugfs_write(struct file *file, const char __user *buf, size_t count,
				     loff_t *pos)
{
	const struct swguard_file *which = file_inode(file)->i_private;

	return which->truncate ? count : -EINVAL;
}

static const struct file_operations probes_ops = {
	.owner = THIS_MODULE,
	.open = swguard_debugfs_open_probes,
	.read = seq_read,
	.llseek = seq_lseek,
	.write = swguard_probes_file_write,
	.flush = swguard_probes_file_flush,
	.release = swguard_probes_file_release,
};

static const struct file_operations report_ops = {
	.owner = THIS_MODULE,
	.open = swguard_debugfs_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.write = swguard_debugfs_write,
	.release = single_release,
};

static struct swguard_file files[] = {
	{ "probes", 0600, &probes_ops },
	{ "error_log", 0600, &report_ops, swguard_error_log_show, swguard_error_log_clear },
	{ "stats", 0400, &report_ops, swguard_stats_show },
	{ "recursions", 0400, &report_ops, swguard_stats_show_recursions },
	{ "reentries", 0400, &report_ops, swguard_reentries_show },
};

/*
 * debugfs_create_file() wraps a file in a proxy that does not call ->flush(), which "probes" needs.
 * The unsafe variant is safe here: the files are removed only as swguard unloads, and an open file
 * keeps it from unloading.
 */
int swguard_debugfs_init(void)
{
	struct dentry *dir, *file;
	size_t i;
	int err;

	if (!debugfs_initialized()) {
		pr_notice("no files: debugfs is switched off\n");
		return 0;
	}
	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	err = swguard_debugfs_error(dir);
	if (err)
		return err;
	for (i = 0; i < ARRAY_SIZE(files); i++) {
		file = debugfs_create_file_unsafe(files[i].name, files[i].mode, dir, &files[i],
						  files[i].ops);
		err = swguard_debugfs_error(file);
		if (err) {
			debugfs_remove(dir);
			return err;
		}
	}
	directory = dir;
	return 0;
}

void swguard_debugfs_uninit(void)
{
	debugfs_remove(directory);
}
