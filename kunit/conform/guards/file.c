// SPDX-License-Identifier: GPL-2.0
/* Somebody's own guard, which scripts/conform has copied to candidate.h beside this file. */

#include <linux/hardirq.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "../conform.h"
#include "candidate.h"

static const struct contract_guard conform_guard = { guard_get, guard_put };

CONFORM_MODULE(&conform_guard);
