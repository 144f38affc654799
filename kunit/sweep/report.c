// SPDX-License-Identifier: GPL-2.0
/* A sweep's result, and its lines in the log. scripts/lib/places.sh adds source lines to those. */
#define pr_fmt(fmt) "swguard: " fmt

#include "report.h"
#include "strike.h"

#define SWEEP_OF	"sweep of %ps: "

static const char * const faults[] = {
	[SWGUARD_CHECK_FAILED] = "check() returned false",
	[SWGUARD_UNBALANCED] = "interrupts or preemption were not restored",
	[SWGUARD_WARNED] = "the kernel warned",
	[SWGUARD_HUNG] = "there was a deadlock or an endless loop",
	[SWGUARD_CRASHED] = "a thread crashed or exited",
};

int swguard_report_error(struct swguard_run *run, int err, const char *fmt, ...)
{
	struct va_format text = { fmt };
	va_list args;

	if (run->err && (run->err != -EOPNOTSUPP || err == -EOPNOTSUPP))
		return err;
	run->err = err;
	va_start(args, fmt);
	text.va = &args;
	snprintf(run->result.message, sizeof(run->result.message), SWEEP_OF "%pV",
		 run->sweep.subject, &text);
	va_end(args);
	return err;
}

static void swguard_report_keep(struct swguard_run *run, bool struck)
{
	run->first = run->trial;
	run->first.number = struck ? run->trial.number : 0;
	run->first.ip = struck ? run->trial.ip : 0;
	run->first.caller = struck ? swguard_map_in_module(&run->map, run->trial.number) : 0;
	run->result.strike = run->strike;
}

/*
 * An intruder that waits for the subject's lock runs when that is dropped, and fails as one that is
 * sent there does. The second is the place to name, so it replaces the first.
 */
static void swguard_report_failure(struct swguard_run *run)
{
	if (!run->result.failures++ ||
	    (run->first.delayed && !run->trial.delayed && run->result.strike == run->strike))
		swguard_report_keep(run, true);
}

void swguard_report_place(struct swguard_run *run)
{
	run->result.places++;
	if (!run->trial.landed)
		run->result.skipped++;
	else if (run->trial.fault)
		swguard_report_failure(run);
}

void swguard_report_undisturbed(struct swguard_run *run)
{
	if (run->trial.fault && !run->first.fault)
		swguard_report_keep(run, false);
}

/* Whether the strike of the current trial has been sent inside the subject. */
static bool swguard_report_is_struck(const struct swguard_run *run)
{
	return run->trial.number && run->trial.sent && !run->trial.sent_late;
}

/* An intruder that has not returned is the likelier culprit, whatever the runner is doing. */
static const char *swguard_report_stage(const struct swguard_trial *trial)
{
	return trial->culprit ?: trial->began && !trial->ended ? "intruder" : trial->stage;
}

static void swguard_report_trial(char *text, size_t size, const struct swguard_trial *trial,
				 unsigned int strike, bool struck, const char *what)
{
	const char *name = swguard_strike_of(strike)->name;
	size_t len = scnprintf(text, size, "%s", what);

	if (trial->fault >= SWGUARD_HUNG)
		len += scnprintf(text + len, size - len, " in %s()", swguard_report_stage(trial));
	if (!struck) {
		scnprintf(text + len, size - len, ", with no %s strike inside the subject", name);
		return;
	}
	len += scnprintf(text + len, size - len, ", after the %s strike of trial %u at %pS", name,
			 trial->number, (void *)trial->ip);
	if (trial->caller && trial->caller != trial->ip)
		scnprintf(text + len, size - len, ", under %pS", (void *)trial->caller);
}

/* The first answer stands. */
void swguard_report_blame(struct swguard_run *run)
{
	cmpxchg(&run->trial.culprit, NULL, swguard_report_stage(&run->trial));
}

void swguard_report_now(struct swguard_run *run, const char *what)
{
	char text[sizeof(run->result.message)];

	if (!run->trial.stage)
		return;
	swguard_report_blame(run);
	run->trial.caller = swguard_map_in_module(&run->map, run->trial.number);
	swguard_report_trial(text, sizeof(text), &run->trial, run->strike,
			     swguard_report_is_struck(run), what ?: faults[run->trial.fault]);
	pr_crit(SWEEP_OF "%s\n", run->sweep.subject, text);
}

/* The sweep has been cut short in the middle of run->trial. */
static void swguard_report_stop(struct swguard_run *run)
{
	char text[sizeof(run->result.message)];

	if (run->trial.fault < SWGUARD_HUNG) {
		swguard_report_error(run, -EINTR, "the caller was killed");
	} else if (swguard_report_is_struck(run)) {
		run->result.places++;
		swguard_report_failure(run);
	} else {
		swguard_report_trial(text, sizeof(text), &run->trial, run->strike, false,
				     faults[run->trial.fault]);
		swguard_report_error(run, run->trial.fault == SWGUARD_HUNG ? -ETIMEDOUT : -EFAULT,
				     "%s", text);
	}
}

void swguard_report_end(struct swguard_run *run)
{
	struct swguard_sweep_result *result = &run->result;
	const struct swguard_trial *first = &run->first;
	size_t len;

	if (run->stop)
		swguard_report_stop(run);
	if (run->err == -EOPNOTSUPP)
		pr_notice("%s\n", result->message);
	else if (run->err && !run->trial.culprit)	/* or swguard_report_now() has said it */
		pr_err("%s\n", result->message);
	if (!first->fault)
		return;

	len = scnprintf(result->message, sizeof(result->message), SWEEP_OF, run->sweep.subject);
	if (result->failures)
		len += scnprintf(result->message + len, sizeof(result->message) - len,
				 "%u of %u places failed: ", result->failures, result->places);
	swguard_report_trial(result->message + len, sizeof(result->message) - len, first,
			     result->strike, first->number, faults[first->fault]);
	result->failures = max(result->failures, 1U);
	result->trial = first->number;
	result->ip = first->ip;
	pr_err("%s\n", result->message);
}
