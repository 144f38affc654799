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

/* Functions of a sweep that run in user space, on CPU 1. Each says whether it went right. */
struct script {
	bool (*setup)(void);
	bool (*intruder)(void);
	bool (*check)(void);
};

/* Sweep a firing. For a strike by an interrupt, the intruder is another firing. */
struct swg_sweep sweep_with(struct script script, unsigned int strike);

/* In a test case: nothing failed, and most places were struck. */
#define ASSERT_SWEPT(found)								\
do {											\
	ASSERT_EQ(0, (found).err) TH_LOG("%s", (found).message);			\
	EXPECT_EQ(0, (found).failures) TH_LOG("%s", (found).message);			\
	EXPECT_LT((found).skipped, (found).places / 4);					\
	TH_LOG("%u places, %u skipped", (found).places, (found).skipped);		\
} while (0)

/* The strikes that this kernel and machine have, judged without asking the sweep. */
unsigned int strikes_available(void);

/* Whether an address is in the function of this name. */
bool is_in_function(u64 ip, const char *name);

#endif /* _SELFTEST_SWEEPS_H */
