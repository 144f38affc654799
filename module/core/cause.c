// SPDX-License-Identifier: GPL-2.0
/* The buffers for causes that are not string literals. */

#include <linux/kernel.h>
#include <linux/string.h>

#include "core/cause.h"

/* Enough to recognise a word by, with room left for the reason. */
#define QUOTED_MAX	64

const char *swguard_cause(const char *fmt, ...)
{
	static char texts[2][SWGUARD_CAUSE_MAX];
	static unsigned int turn;
	char *text = texts[turn++ % 2];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, SWGUARD_CAUSE_MAX, fmt, args);
	va_end(args);
	return text;
}

int swguard_fail_at(const char **cause, int err, const char *at, const char *why)
{
	int len = min_t(size_t, strcspn(at, " "), QUOTED_MAX);

	if (!len)
		return swguard_fail(cause, err, swguard_cause("at the end: %s", why));
	return swguard_fail(cause, err, swguard_cause("at %.*s: %s", len, at, why));
}
