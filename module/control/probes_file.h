/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_PROBES_FILE_H
#define _SWGUARD_CONTROL_PROBES_FILE_H

#include <linux/fs.h>
#include <linux/seq_file.h>

int swguard_probes_file_show(struct seq_file *m, void *unused);
int swguard_probes_file_open(struct file *file);
ssize_t swguard_probes_file_write(struct file *file, const char __user *buf, size_t count,
				  loff_t *pos);
int swguard_probes_file_flush(struct file *file, fl_owner_t id);
int swguard_probes_file_release(struct inode *inode, struct file *file);

#endif /* _SWGUARD_CONTROL_PROBES_FILE_H */
