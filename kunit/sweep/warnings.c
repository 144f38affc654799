// SPDX-License-Identifier: GPL-2.0
/*
 * Finding a sweep's warnings in the kernel's log.
 *
 * WARN(), lockdep and the sanitizers have no notifier in common. But each report has a title, and
 * then a line that names the task. The "console" tracepoint would not do: on some kernels, a probe
 * on it makes every printk() in an NMI warn.
 */

#include <linux/string.h>

#include "compat/test.h"
#include "thread.h"
#include "warnings.h"

/* Only one sweep runs at a time. Older kernels drop a line that does not fit. */
static SWGUARD_DEFINE_LOG_READER(reader);
static char line[2048];
static bool after_title;

static bool swguard_warnings_is_title(size_t len)
{
	return strnstr(line, "WARNING:", len) || strnstr(line, "BUG:", len) ||
	       strnstr(line, "UBSAN:", len);
}

bool swguard_warnings_read(void)
{
	bool found = false;
	size_t len;

	while (kmsg_dump_get_line(&reader, false, line, sizeof(line), &len)) {
		after_title |= swguard_warnings_is_title(len);
		if (after_title && strnstr(line, " Comm: ", len)) {
			found |= !!strnstr(line, " Comm: " SWGUARD_THREAD_PREFIX, len);
			after_title = false;
		}
	}
	return found;
}
