// SPDX-License-Identifier: GPL-2.0
/* As in Linux in 2009: the put counts up, so each level works once. */

#define RELEASE(slot)	(++*(slot))
#include "specimen.h"
