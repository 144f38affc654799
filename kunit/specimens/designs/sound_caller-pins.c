// SPDX-License-Identifier: GPL-2.0
/*
 * Insists that its caller has disabled preemption.
 *
 * Design: caller-pins
 */

#define PIN()		lockdep_assert_preemption_disabled()
#define UNPIN()		lockdep_assert_preemption_disabled()
#include "../specimen.h"
