// SPDX-License-Identifier: GPL-2.0
/*
 * The file "probes". A read lists the probes. A write is carried out as one transaction, except for
 * a line that may not have ended yet, which waits for the next write or the last close.
 */

#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "control/attach.h"
#include "control/error_log.h"
#include "control/last_line.h"
#include "control/module_notifier.h"
#include "control/parse.h"
#include "control/probes_file.h"
#include "control/transaction.h"
#include "core/registry.h"
#include "core/suite_exports.h"
#include "sources/off_switches.h"

/* One write can define as many probes as there can be, each on a line of the greatest length. */
#define WRITE_MAX	(SWGUARD_PROBES_MAX * SWGUARD_LINE_MAX)

/* A UTF-8 byte-order mark does not count towards the length of its line. */
#define BOM_SIZE	3

/* The state of one open file. */
struct swguard_probes_writer {
	struct mutex mutex;	/* serialises tasks that write through the same open file */
	loff_t written;		/* by all writes so far */
	size_t len;		/* of tail, or 0 if the last write ended with a whole line */
	/* The start of a line whose ending has not been written yet. */
	char tail[BOM_SIZE + SWGUARD_LINE_MAX];
};

static struct swguard_probes_writer *writer_of(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

/* If @part, which is the probe of this name or its scope, keeps it from counting, say why. */
static bool swguard_probes_file_show_state(struct seq_file *m, const char *name,
					   const struct swguard_probe *part)
{
	if (swguard_attach_is_waiting(part))
		seq_printf(m, "# %s is waiting for module %s\n", name, part->target.module);
	else if (list_empty(&part->hooks))
		seq_printf(m, "# %s is %s\n", name, part->why_unhooked);
	else if (swguard_off_switches_have_stopped(part))
		seq_printf(m, "# %s is off: kprobes are disabled in debugfs\n", name);
	else
		return false;
	return true;
}

int swguard_probes_file_show(struct seq_file *m, void *unused)
{
	static char line[SWGUARD_LINE_MAX + 1];	/* under swguard_registry_mutex */
	struct swguard_probe *probe;

	if (mutex_lock_killable(&swguard_registry_mutex))
		return -EINTR;
	swguard_notifier_refresh_globs();
	swguard_for_each_probe(probe) {
		if (swguard_probe_is_created(probe)) {
			seq_printf(m, "# %s was created by a module\n", probe->name);
			continue;
		}
		swguard_parse_list(line, sizeof(line), probe->name, probe->kind, &probe->target);
		if (swguard_probe_is_owned(probe))
			seq_printf(m, "# %s was attached by a module: ", probe->name);
		seq_printf(m, "%s\n", line);
		if (!swguard_probes_file_show_state(m, probe->name, probe) && probe->scope)
			swguard_probes_file_show_state(m, probe->name, probe->scope);
	}
	mutex_unlock(&swguard_registry_mutex);
	return 0;
}
EXPORT_SYMBOL_FOR_SUITES(swguard_probes_file_show);

int swguard_probes_file_open(struct file *file)
{
	struct swguard_probes_writer *writer = kzalloc(sizeof(*writer), GFP_KERNEL);
	int err;

	if (!writer)
		return -ENOMEM;
	mutex_init(&writer->mutex);
	err = single_open(file, swguard_probes_file_show, writer);
	if (err)
		kfree(writer);
	return err;
}

/* Carry out the whole lines of @kept bytes and a write of @count, and keep the rest in the tail. */
static int swguard_probes_file_consume(struct file *file, const char *text, size_t kept,
				       size_t count)
{
	struct swguard_probes_writer *writer = writer_of(file);
	size_t len = kept + count, whole = len;
	int err;

	writer->written += count;
	while (whole && !(text[whole - 1] && strchr(SWGUARD_LINE_ENDS, text[whole - 1])))
		whole--;
	/* A line that does not fit is too long, however it ends, so have the parser reject it. */
	if (len - whole > sizeof(writer->tail) ||
	    (whole < len && count && swguard_write_is_last(file, count, writer->written, kept)))
		whole = len;
	err = swguard_transaction_apply(text, whole, SWGUARD_LINE_ENDS);
	if (!err) {
		writer->len = len - whole;
		memcpy(writer->tail, text + whole, writer->len);
	}
	return err;
}

ssize_t swguard_probes_file_write(struct file *file, const char __user *buf, size_t count,
				  loff_t *pos)
{
	struct swguard_probes_writer *writer = writer_of(file);
	char *text = NULL;
	size_t kept;
	int err;

	if (mutex_lock_killable(&writer->mutex))
		return -EINTR;
	/*
	 * If this write fails, the kept start of a line is dropped too, or close() would apply it.
	 */
	kept = writer->len;
	writer->len = 0;
	if (count > WRITE_MAX) {
		char start[32];

		if (!copy_from_user(start, buf, sizeof(start)))
			swguard_error_log_add(start, sizeof(start), 0,
					      "the write is longer than 4 MiB");
		err = -E2BIG;
		goto out;
	}
	text = kvmalloc(kept + count, GFP_KERNEL);
	if (!text) {
		err = -ENOMEM;
	} else if (copy_from_user(text + kept, buf, count)) {
		err = -EFAULT;
	} else {
		memcpy(text, writer->tail, kept);
		err = swguard_probes_file_consume(file, text, kept, count);
	}
out:
	mutex_unlock(&writer->mutex);
	kvfree(text);
	return err ?: count;
}

/*
 * Whether the file is being closed because a signal has killed the process. PF_SIGNALED cannot
 * tell, as it is also set in the other threads of a process that calls exit(). The low 7 bits of an
 * exit code are the number of the fatal signal.
 */
static bool swguard_probes_file_writer_was_killed(void)
{
	return (current->flags & PF_EXITING) && (current->signal->group_exit_code & 0x7f);
}

/* Carry out a last line that has no ending. */
static int swguard_probes_file_finish(struct swguard_probes_writer *writer)
{
	int err = 0;

	mutex_lock(&writer->mutex);
	/* A writer that a signal has killed never got to finish its line. */
	if (writer->len && !swguard_probes_file_writer_was_killed())
		err = swguard_transaction_apply(writer->tail, writer->len, SWGUARD_LINE_ENDS);
	writer->len = 0;
	mutex_unlock(&writer->mutex);
	return err;
}

/*
 * close() returns the error of ->flush(), but not that of ->release(). ->flush() runs for every
 * copy of the descriptor, so do nothing until the last copy is closed.
 */
int swguard_probes_file_flush(struct file *file, fl_owner_t id)
{
	return file_count(file) > 1 ? 0 : swguard_probes_file_finish(writer_of(file));
}

int swguard_probes_file_release(struct inode *inode, struct file *file)
{
	struct swguard_probes_writer *writer = writer_of(file);

	/*
	 * If the last two descriptors were closed at once, each ->flush() may have seen the other.
	 */
	swguard_probes_file_finish(writer);
	kfree(writer);
	return single_release(inode, file);
}
