/* SPDX-License-Identifier: GPL-2.0 */
/*
 * RACE(subject, level, strikes) for each subject of sweeps/races.c. Each of its strikes breaks it,
 * unless it is sound. The includer defines RACE().
 */

RACE(counter, 0, BY_ANY)
RACE(counter_unmasked, 0, BY_HARDIRQ)
RACE(counter_in_nmi, 0, BY_NMI)
RACE(stack_in_softirq, 0, BY_SOFTIRQ)
RACE(ring_publish, 0, BY_HARDIRQ | BY_NMI | BY_CPU)
RACE(ring_reserve, 0, BY_SOFTIRQ | BY_NMI)
RACE(seqcount_reader, 0, BY_HARDIRQ | BY_CPU)
RACE(lock_dropped, 0, BY_HARDIRQ | BY_CPU)
RACE(lock_unmasked, 0, BY_HARDIRQ)
RACE(percpu_pair, 0, BY_MIGRATE)
RACE(percpu_buffer, 0, BY_PREEMPT)
RACE(last_reference, 0, BY_PREEMPT | BY_CPU)
RACE(lazy_init, 0, BY_PREEMPT | BY_MIGRATE)
RACE(grace_period, 0, BY_CPU)
RACE(lost_wakeup, 1, BY_HARDIRQ)
RACE(torn_pair, 2, BY_NMI)
