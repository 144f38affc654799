// SPDX-License-Identifier: GPL-2.0
/* The probes file: the listing, and whole lines out of writes that may cut them. */

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/attach.h"
#include "control/transaction.h"
#include "control/probes_file.h"
#include "control/module_notifier.h"
#include "core/registry.h"
#include "sources/off_switches.h"

#define WRITE_MAX	SZ_256K
#define BOM_SIZE	3

/* The end of the last write, if that was not the end of a line. */
struct swguard_control {
	struct mutex mutex;	/* for writers that share the file */
	size_t len;
	char tail[BOM_SIZE + SWGUARD_LINE_MAX];
};

static struct swguard_control *control_of(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static void swguard_control_show_state(struct seq_file *m, struct swguard_probe *probe)
{
	if (swguard_attach_is_waiting(probe))
		seq_printf(m, "# %s is waiting for module %s\n", probe->name, probe->target.module);
	else if (list_empty(&probe->hooks))
		seq_printf(m, "# %s is %s\n", probe->name, probe->state);
	else if (swguard_switches_have_stopped(probe))
		seq_printf(m, "# %s is off: kprobes are disabled in debugfs\n", probe->name);
}

int swguard_control_show(struct seq_file *m, void *unused)
{
	struct swguard_probe *probe;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	swguard_modules_settle();
	swguard_for_each_probe(probe) {
		if (swguard_probe_is_created(probe)) {
			seq_printf(m, "# %s was created by a module\n", probe->name);
			continue;
		}
		seq_printf(m, "%s=%s:%s\n", probe->name, probe->kind->name, probe->target.text);
		swguard_control_show_state(m, probe);
	}
	mutex_unlock(&swguard_registry_mutex);
	return 0;
}
EXPORT_SYMBOL_FOR_KUNIT(swguard_control_show);

int swguard_control_open(struct file *file)
{
	struct swguard_control *control = kzalloc(sizeof(*control), GFP_KERNEL);
	int err;

	if (!control)
		return -ENOMEM;
	mutex_init(&control->mutex);
	err = single_open(file, swguard_control_show, control);
	if (err)
		kfree(control);
	return err;
}

static int swguard_control_apply(const char *text, size_t len)
{
	struct swguard_refusal refusal;
	int err = swguard_change_apply(text, len, SWGUARD_LINE_ENDS, &refusal);

	if (err)
		swguard_change_log(refusal.text, refusal.len, refusal.cause);
	return err;
}

/* Apply the whole lines of the text, and keep the rest. */
static int swguard_control_consume(struct swguard_control *control, const char *text, size_t len)
{
	size_t whole = len;
	int err;

	while (whole && !(text[whole - 1] && strchr(SWGUARD_LINE_ENDS, text[whole - 1])))
		whole--;
	/* No ending can save a line this long, so let the parser refuse it now. */
	if (len - whole > sizeof(control->tail))
		whole = len;
	err = swguard_control_apply(text, whole);
	if (!err) {
		control->len = len - whole;
		memcpy(control->tail, text + whole, control->len);
	}
	return err;
}

ssize_t swguard_control_write(struct file *file, const char __user *buf, size_t count, loff_t *pos)
{
	struct swguard_control *control = control_of(file);
	char *text = NULL;
	size_t kept;
	int err;

	if (mutex_lock_killable(&control->mutex))
		return -EINTR;
	/* A failed write drops the cut line too: its first half must not pass for a probe. */
	kept = control->len;
	control->len = 0;
	if (count > WRITE_MAX) {
		char start[32];

		if (!copy_from_user(start, buf, sizeof(start)))
			swguard_change_log(start, sizeof(start),
					   "the write is longer than 256 KiB");
		err = -E2BIG;
		goto out;
	}
	text = kvmalloc(kept + count, GFP_KERNEL);
	if (!text) {
		err = -ENOMEM;
	} else if (copy_from_user(text + kept, buf, count)) {
		err = -EFAULT;
	} else {
		memcpy(text, control->tail, kept);
		err = swguard_control_consume(control, text, kept + count);
	}
out:
	mutex_unlock(&control->mutex);
	kvfree(text);
	return err ?: count;
}

/* PF_SIGNALED would also be true of the other threads of a process that calls exit(). */
static bool swguard_control_writer_was_killed(void)
{
	return (current->flags & PF_EXITING) && (current->signal->group_exit_code & 0x7f);
}

static int swguard_control_finish(struct swguard_control *control)
{
	int err = 0;

	mutex_lock(&control->mutex);
	/* A writer that a signal has killed never got to finish its line. */
	if (control->len && !swguard_control_writer_was_killed())
		err = swguard_control_apply(control->tail, control->len);
	control->len = 0;
	mutex_unlock(&control->mutex);
	return err;
}

/* Only flush can fail a close(). It runs for each copy of the descriptor, so wait for the last. */
int swguard_control_flush(struct file *file, fl_owner_t id)
{
	return file_count(file) > 1 ? 0 : swguard_control_finish(control_of(file));
}

int swguard_control_release(struct inode *inode, struct file *file)
{
	struct swguard_control *control = control_of(file);

	/* Two closes at once can each take the other for the last. */
	swguard_control_finish(control);
	kfree(control);
	return single_release(inode, file);
}
