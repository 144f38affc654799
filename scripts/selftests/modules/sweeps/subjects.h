/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWG_SUBJECTS_H
#define _SWG_SUBJECTS_H

#include <swguard/kunit.h>

#include "compat/test.h"
#include "sweeps_abi.h"

/* The functions of a sweep. Their argument is the struct swg_sweep. A list ends with no name. */
struct swg_subject {
	const char *name;
	void (*setup)(void *request);
	void (*subject)(void *request);
	void (*intruder)(void *request);
	bool (*check)(void *request);
};

extern const struct swg_subject swg_races[], swg_kernel_code[], swg_oddities[], swg_firings[];

static inline u32 parameter(void *request)
{
	return ((struct swg_sweep *)request)->parameter;
}

int swg_kernel_code_init(void);
void swg_kernel_code_uninit(void);

long swg_firing_next(void);
void swg_firing_done(bool verdict);
void swg_firing_end(const struct swg_sweep *request);

int swg_stress(const struct swg_subject *subject, struct swg_sweep *request);

#endif /* _SWG_SUBJECTS_H */
