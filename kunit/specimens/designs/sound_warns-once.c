// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a recursion for a bug in its user, and says so.
 *
 * Design: warns-once
 */

#define REFUSE(slot)	({ WARN_ON_ONCE(1); UNPIN(); })
#include "../specimen.h"
