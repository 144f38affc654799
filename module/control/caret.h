/* SPDX-License-Identifier: GPL-2.0 */
/* Both functions return an offset in the line, for the caret of the file "error_log". */
#ifndef _SWGUARD_CONTROL_CARET_H
#define _SWGUARD_CONTROL_CARET_H

#include "control/parse.h"

size_t swguard_caret_in_line(const struct swguard_command *command, const char *line, size_t len);
size_t swguard_caret_in_listing(const char *line, const struct swguard_probe *probe, int err,
				const char *cause);

#endif /* _SWGUARD_CONTROL_CARET_H */
