/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_EXAMPLE_H
#define _SWGUARD_EXAMPLE_H

#include <linux/sched.h>
#include <swguard/guard.h>

#define EXAMPLE_WRITE_MAX	4096

/* What the auditor records of one write: on the device, and in the event swguard:example_io_hit. */
struct example_io {
	u64 bytes;
	s32 err;
	char comm[TASK_COMM_LEN];
};

/* Write to the device, from any context. Returns 0, or -EFBIG for more than EXAMPLE_WRITE_MAX. */
int example_write(size_t bytes);

/* For the tests: how many bytes the device has taken, audit records included, and the guard. */
u64 example_bytes_written(void);
DECLARE_SWGUARD(example_guard);

#endif /* _SWGUARD_EXAMPLE_H */
