// SPDX-License-Identifier: GPL-2.0
/* Somebody's own guard, which scripts/conform has copied to candidate.h beside this file. */

#include <linux/hardirq.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "../conform.h"

/* On arm64 the guard is stepped through by kprobes, which these annotations would keep out. */
#undef NOKPROBE_SYMBOL
#define NOKPROBE_SYMBOL(function)
#undef __kprobes
#define __kprobes
#undef noinstr
#define noinstr	notrace

#include "candidate.h"

static const struct contract_guard conform_guard = { guard_get, guard_put };

CONFORM_MODULE(&conform_guard);
