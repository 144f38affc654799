// SPDX-License-Identifier: GPL-2.0
/*
 * Telling a list whose last line has no newline from a piece of a longer list.
 *
 * The end of a piece has to wait for the next write. A last line could wait for close(), which
 * would return its error. But a shell that redirects a command closes the file itself and ignores
 * the result, and Busybox's commands ignore it too. So there the write has to fail. The text cannot
 * tell the two apart, as nearly any wrong line is the start of a right one, but the writer can.
 */

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/poll.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "control/last_line.h"

/* No buffer of a C library or of a copying program is smaller. */
#define BUFFER_MIN	512

enum { SOURCE_NONE, SOURCE_HAS_MORE, SOURCE_ENDED };

/*
 * A file that the writer has read exactly as far as it has written is the one that it copies. Where
 * sendfile() can write to debugfs, it moves the position of its source only when it returns.
 */
static int swguard_write_judge_source(const void *written, struct file *file, unsigned int fd)
{
	loff_t size = i_size_read(file_inode(file)), pos = READ_ONCE(file->f_pos);

	if (!pos && size == *(const loff_t *)written &&
	    syscall_get_nr(current, current_pt_regs()) == __NR_sendfile)
		pos = size;
	if (!(file->f_mode & FMODE_READ) || !S_ISREG(file_inode(file)->i_mode) ||
	    pos != *(const loff_t *)written || pos > size)
		return SOURCE_NONE;
	return pos < size ? SOURCE_HAS_MORE : SOURCE_ENDED;
}

static bool swguard_write_is_stdout(struct file *file)
{
	struct file *out = fget(1);

	if (out)
		fput(out);
	return out == file;
}

/* Whether standard input is a pipe or a socket from which more can come. */
static bool swguard_write_stdin_flows(void)
{
	struct file *in = fget(0);
	umode_t mode;
	bool flows;

	if (!in)
		return false;
	mode = file_inode(in)->i_mode;
	flows = (S_ISFIFO(mode) || S_ISSOCK(mode)) &&
		(vfs_poll(in, NULL) & (EPOLLIN | EPOLLHUP)) != EPOLLHUP;
	fput(in);
	return flows;
}

/*
 * Whether a write without a newline at its end ends the list: the writer has copied a file to its
 * end, or is a command such as printf. @written includes this write. @continues_line is set if the
 * write before it ended in the middle of a line too.
 */
bool swguard_write_is_last(struct file *file, size_t count, loff_t written, bool continues_line)
{
	int source = iterate_fd(current->files, 0, swguard_write_judge_source, &written);

	if (source != SOURCE_NONE)
		return source == SOURCE_ENDED;
	return count < BUFFER_MIN && !continues_line && swguard_write_is_stdout(file) &&
	       !swguard_write_stdin_flows();
}
