// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading swguard_kunit.ko. */

#include <linux/module.h>

#include "../sweep/trouble.h"
#include "../sweep/watchdog.h"
#include "nmi.h"

/* Two NMIs can arrive as one, so both users are asked. */
static bool swguard_kunit_in_nmi(struct pt_regs *regs)
{
	bool for_watchdog = swguard_watchdog_in_nmi(regs);

	return swguard_run_at_in_nmi() || for_watchdog;
}

static int __init swguard_kunit_init(void)
{
	int err = swguard_nmi_init(swguard_kunit_in_nmi);

	if (err)
		return err;
	swguard_trouble_init();
	swguard_stepper_init();
	return 0;
}

static void __exit swguard_kunit_exit(void)
{
	swguard_stepper_uninit();
	swguard_trouble_uninit();
	swguard_nmi_uninit();
}

module_init(swguard_kunit_init);
module_exit(swguard_kunit_exit);

MODULE_DESCRIPTION("Run a test's function in a real interrupt, or at every instruction of another");
MODULE_LICENSE("GPL");
