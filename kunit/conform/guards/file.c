// SPDX-License-Identifier: GPL-2.0
/* Somebody's own guard, which scripts/conform has copied to candidate.h beside this file. */

#include <linux/hardirq.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "candidate.h"
#include "module.h"
