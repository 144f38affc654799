/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An errno is too little to tell a user what is wrong with a probe. So a function that can fail
 * takes a "const char **cause", and points it at a sentence for the log.
 */
#ifndef _SWGUARD_CORE_CAUSE_H
#define _SWGUARD_CORE_CAUSE_H

#include <linux/compiler.h>

/* Room for two sentences, or for one sentence and the name of a symbol. Longer causes are cut. */
#define SWGUARD_CAUSE_MAX	256

/* Set the cause and return the error, in one expression. */
static inline int swguard_fail(const char **cause, int err, const char *why)
{
	*cause = why;
	return err;
}

/*
 * Format a cause into a static buffer. The caller holds swguard_registry_mutex. There are two
 * buffers, used in turn, so the previous cause may be one of the arguments.
 */
__printf(1, 2) const char *swguard_cause(const char *fmt, ...);

/* As swguard_fail(), but the cause begins with the first word of @at, which is what is wrong. */
int swguard_fail_at(const char **cause, int err, const char *at, const char *why);

#endif /* _SWGUARD_CORE_CAUSE_H */
