// SPDX-License-Identifier: GPL-2.0

#include <linux/module.h>

#include "compat/tracepoint.h"

#undef TRACE_SYSTEM
#define TRACE_SYSTEM swg_b
#include "twin.h"
