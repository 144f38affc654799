// SPDX-License-Identifier: GPL-2.0
/*
 * Makes its token from the CPU that it was on before it disabled preemption.
 *
 * Design: token
 */

#define GET_CPU()	({ int __cpu = raw_smp_processor_id(); PIN(); __cpu; })
#include "sound_token.c"
