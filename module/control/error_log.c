// SPDX-License-Identifier: GPL-2.0
/* Saying why a line was refused: in the kernel's log, and in the file "error_log". */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mutex.h>
#include <linux/sched/clock.h>

#include "control/error_log.h"
#include "core/cause.h"
#include "core/escape.h"
#include "core/limits.h"

/* As many as tracefs's error_log keeps. */
#define ERRORS_MAX	8

/* How much of a line the kernel's log quotes. With its cause, it has to fit one line of the log. */
#define QUOTED_MAX	256

#define COMMAND		"  Command: "

/* One refused line. Both texts are escaped. */
struct swguard_error {
	u64 ns;		/* on the clock of the kernel's log */
	size_t column;	/* how many characters come before the wrong word */
	char cause[SWGUARD_CAUSE_MAX];
	char line[SWGUARD_LINE_MAX + 1];
};

static DEFINE_MUTEX(errors_mutex);	/* protects the two below */
static struct swguard_error errors[ERRORS_MAX];
static unsigned int nr_errors;

/* Copy as much of a user's text as fits, escaped, and a NUL. Returns its length in characters. */
static size_t swguard_error_escape(char *to, size_t size, const char *text, size_t len)
{
	size_t characters = 0, n, taken;
	char escaped[SWGUARD_ESCAPE_MAX];

	for (; len; text += taken, len -= taken, to += n, size -= n) {
		/* A tab would put the caret out of line. */
		n = swguard_escape(escaped, *text == '\t' ? " " : text, len, &taken);
		if (n >= size)
			break;
		memcpy(to, escaped, n);
		characters += n == taken ? 1 : n;
	}
	*to = '\0';
	return characters;
}

void swguard_error_print(const char *text, size_t len, const char *cause)
{
	char quoted[QUOTED_MAX + 1], why[SWGUARD_CAUSE_MAX];

	swguard_error_escape(quoted, sizeof(quoted), text, len);
	swguard_error_escape(why, sizeof(why), cause, strlen(cause));
	pr_err("\"%s\": %s\n", quoted, why);
}

void swguard_error_log_add(const char *line, size_t len, size_t at, const char *cause)
{
	struct swguard_error *error;

	swguard_error_print(line, len, cause);
	mutex_lock(&errors_mutex);
	error = &errors[nr_errors++ % ERRORS_MAX];
	error->ns = local_clock();
	error->column = swguard_error_escape(error->line, sizeof(error->line), line, at);
	swguard_error_escape(error->line, sizeof(error->line), line, len);
	swguard_error_escape(error->cause, sizeof(error->cause), cause, strlen(cause));
	mutex_unlock(&errors_mutex);
}

int swguard_error_log_show(struct seq_file *m, void *unused)
{
	unsigned int i;

	mutex_lock(&errors_mutex);
	for (i = nr_errors - min_t(unsigned int, nr_errors, ERRORS_MAX); i < nr_errors; i++) {
		const struct swguard_error *error = &errors[i % ERRORS_MAX];
		u64 seconds = error->ns;
		u32 ns = do_div(seconds, NSEC_PER_SEC);

		seq_printf(m, "[%5llu.%06lu] " KBUILD_MODNAME ": error: %s\n" COMMAND "%s\n%*s^\n",
			   seconds, ns / NSEC_PER_USEC, error->cause, error->line,
			   (int)(strlen(COMMAND) + error->column), "");
	}
	mutex_unlock(&errors_mutex);
	return 0;
}

void swguard_error_log_clear(void)
{
	mutex_lock(&errors_mutex);
	nr_errors = 0;
	mutex_unlock(&errors_mutex);
}
