/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a swguard event that was opened with "live", with no system call. */
#ifndef _SWGUARD_LIVE_READER_H
#define _SWGUARD_LIVE_READER_H

#include <linux/perf_event.h>

/* page is mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, event_fd, 0). */
static inline __u64 live_read(const struct perf_event_mmap_page *page)
{
	__u32 lock;
	__u64 count;

	do {
		lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		/* index is 0, as there is no hardware counter to add: offset is the count. */
		count = __atomic_load_n(&page->offset, __ATOMIC_ACQUIRE);
	} while (__atomic_load_n(&page->lock, __ATOMIC_RELAXED) != lock);
	return count;
}

#endif /* _SWGUARD_LIVE_READER_H */
