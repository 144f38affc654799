// SPDX-License-Identifier: GPL-2.0
/* The rule "resched" in motion: an interrupt wakes a real-time task at each instruction. */

#include <swguard/kunit.h>

#include "../contract/thread.h"
#include "resched.h"

struct resched {
	const struct contract_guard *guard;
	struct contract_result *result;
	struct contract_thread rival;
	bool lost, lost_once;
};

static void setup(void *data)
{
	contract_thread_give_way();
}

static void get_and_put(void *data)
{
	struct resched *resched = data;
	const struct contract_guard *guard = resched->guard;
	int rctx;

	if (guard->design.caller_pins)
		preempt_disable();
	rctx = guard->get();
	if (rctx >= 0)
		guard->put(rctx);
	if (guard->design.caller_pins)
		preempt_enable();
	resched->lost = contract_thread_is_overdue(&resched->rival);
}

static void wake_rival(void *data)
{
	struct resched *resched = data;

	contract_thread_wake(&resched->rival);
}

static bool check(void *data)
{
	struct resched *resched = data;

	sched_set_normal(current, 0);
	contract_thread_wait(&resched->rival);
	resched->lost_once |= resched->lost;
	return !resched->lost;
}

/* Any other trouble in the sweep is for the rules in motion to find. */
static void sweep(void *data)
{
	struct resched *resched = data;
	const struct swguard_sweep request = { setup, get_and_put, wake_rival, check, resched,
					       SWGUARD_STRIKE_HARDIRQ };
	struct contract_result *result = resched->result;
	struct swguard_sweep_result found;

	if (contract_thread_start_rival(&resched->rival, NULL, NULL))
		return;
	swguard_sweep(&request, &found);
	contract_thread_stop_rival(&resched->rival);
	if (!found.trial || !resched->lost_once)
		return;
	result->verdict = VERDICT_BROKEN;
	scnprintf(result->seen, sizeof(result->seen),
		  "a real-time task had not run after the put, when an interrupt woke it at %pS",
		  (void *)found.ip);
}

void resched_sweep(const struct contract_guard *guard, struct contract_result *result)
{
	struct resched resched = { guard, result };

	/* The rival has to be on the CPU from which the sweep is called. */
	contract_thread_call(sweep, &resched);
}
