// SPDX-License-Identifier: GPL-2.0
/* A twin whose probestub IBT may seal, as on kernels from 6.13 that do not exempt those. */

#include <linux/module.h>
#include <linux/tracepoint.h>

#include "compat/tracepoint.h"

#undef CFI_NOSEAL
#define CFI_NOSEAL(...)

#undef TRACE_SYSTEM
#define TRACE_SYSTEM swg_sealed
#include "twin.h"
