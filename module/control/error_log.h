/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_CONTROL_ERROR_LOG_H
#define _SWGUARD_CONTROL_ERROR_LOG_H

#include <linux/seq_file.h>

/* Tell the kernel's log why a text was refused. The text needs no NUL after it. */
void swguard_error_print(const char *text, size_t len, const char *cause);

/* The same, and keep the line for the file "error_log". Its wrong word begins at the offset @at. */
void swguard_error_log_add(const char *line, size_t len, size_t at, const char *cause);

int swguard_error_log_show(struct seq_file *m, void *unused);
void swguard_error_log_clear(void);

#endif /* _SWGUARD_CONTROL_ERROR_LOG_H */
