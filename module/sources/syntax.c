// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/module.h>

#include "core/cause.h"
#include "core/word.h"
#include "sources/syntax.h"

/* Read a number that is not negative: hexadecimal after 0x, or else decimal, and never octal. */
int swguard_syntax_number(const char *text, long *number)
{
	int n;

	if (!isdigit(text[0]) || kstrtoint(text, strncasecmp(text, "0x", 2) ? 10 : 16, &n))
		return -EINVAL;
	*number = n;
	return 0;
}

/* If *text begins with "MODULE:", set target->module, and move *text past the colon. */
int swguard_syntax_module(struct swguard_target *target, char **text, const char **cause)
{
	char *module;
	size_t len;

	if (!strchr(*text, ':'))
		return 0;
	module = strsep(text, ":");
	/* The kernel spells the name of snd-pcm.ko as snd_pcm. */
	strreplace(module, '-', '_');
	len = swguard_word_length(module);
	if (module[len] || !len || len >= MODULE_NAME_LEN)
		return swguard_fail(cause, -EINVAL, "expected a module's name before the colon");
	if (!IS_ENABLED(CONFIG_MODULES))
		return swguard_fail(cause, -EOPNOTSUPP, "the kernel has no CONFIG_MODULES");
	target->module = module;
	return 0;
}

/* Parse [MODULE:]GLOB. ftrace would take a leading ! for "all but", and a digit for an index. */
int swguard_syntax_functions(struct swguard_target *target, char *text, const char **cause)
{
	int err = swguard_syntax_module(target, &text, cause);
	const char *c = text;

	if (err)
		return err;
	while (*c && (isalnum(*c) || strchr("_.$*?[]!-", *c)))
		c++;
	if (*c || c == text || text[0] == '!' || isdigit(text[0]))
		return swguard_fail(cause, -EINVAL,
				    "the target is not a function's name, or a glob");
	target->symbol = text;
	return 0;
}
