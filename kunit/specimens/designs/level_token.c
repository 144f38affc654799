// SPDX-License-Identifier: GPL-2.0
/*
 * Takes disabled bottom halves for a softirq, which its token does not show.
 *
 * Design: token
 */

#define IN_SOFTIRQ()	in_softirq()
#include "../specimen.h"
