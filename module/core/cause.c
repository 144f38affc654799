// SPDX-License-Identifier: GPL-2.0
/* The buffers for causes that are not string literals. */

#include <linux/kernel.h>

#include "core/cause.h"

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
