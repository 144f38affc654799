/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_LAST_LINE_H
#define _SWGUARD_CONTROL_LAST_LINE_H

#include <linux/fs.h>

bool swguard_write_is_last(struct file *file, size_t count, loff_t written, bool continues_line);

#endif /* _SWGUARD_CONTROL_LAST_LINE_H */
