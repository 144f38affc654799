/* SPDX-License-Identifier: GPL-2.0 */
/* Running the sweeps of swg_sweeps.ko, on the caller's CPU. */
#ifndef _SELFTEST_SWEEPS_H
#define _SELFTEST_SWEEPS_H

#include "sources.h"
#include "sweeps_abi.h"

#define SWEEP_TIMEOUT	"/sys/module/swguard_kunit/parameters/sweep_timeout_ms"

#define for_each_strike(strike, strikes)				\
	for (unsigned int strike = 1; strike <= (strikes); strike <<= 1)	\
		if ((strikes) & strike)

/* The module is loaded until the program ends. */
void sweeps_load(void);
int sweeps_ioctl(unsigned long command, void *arg);

struct swg_sweep sweep(struct swg_sweep request);
#define SWEEP(...)	sweep((struct swg_sweep){ __VA_ARGS__ })

/* The strikes that this kernel and machine have, judged without asking the sweep. */
unsigned int strikes_available(void);

/* Whether an address is in the function of this name. */
bool is_in_function(u64 ip, const char *name);

#endif /* _SELFTEST_SWEEPS_H */
