// SPDX-License-Identifier: GPL-2.0
/* Counts in the mmap page, through the example's reader. */

#include <pthread.h>

#include "fixtures.h"
#include "live_reader.h"

FIXTURE_EACH()

TEST_F(each, is_in_the_page_after_every_hit)
{
	int fd = event_on_self(counting(PROBE, LIVE));
	struct ring ring, refusals = ring_on_self(counting(PROBE, LIVE | REFUSED), 0);
	u64 hits = 5;

	HIT(TASK, 5);
	ring = ring_map(fd, 0, 0);
	EXPECT_EQ(0, ring.page->index);
	for_each_level(level) {
		for (int i = 0; i < 20; i++) {
			EXPECT_EQ(hits, live_read(ring.page));
			HIT(level, 1);
			hits++;
		}
	}
	EXPECT_EQ(event_count(fd), live_read(ring.page));
	must(FIRE(.count = 3, .flags = FIRE_RECURSE));
	EXPECT_EQ(SOURCE->levels > 1 ? 3 : 0, live_read(refusals.page));
}

struct watcher {
	struct perf_event_mmap_page *page;
	u64 changes, decreases;
	bool stop;
};

static void *watch(void *data)
{
	struct watcher *watcher = data;
	u64 last = 0, now;

	pin(1);
	while (!__atomic_load_n(&watcher->stop, __ATOMIC_RELAXED)) {
		for (int i = 0; i < 1000; i++, last = now) {
			now = live_read(watcher->page);
			watcher->decreases += now < last;
			__atomic_add_fetch(&watcher->changes, now != last, __ATOMIC_RELAXED);
		}
		usleep(100);
	}
	return NULL;
}

TEST_F(each, never_decreases_while_levels_nest)
{
	struct ring ring = ring_map(must(event_open(counting(PROBE, LIVE), -1, 0)), 0, 0);
	struct watcher watcher = { .page = ring.page };
	u64 last = 0, now;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, watch, &watcher));
	noise_start();
	while (__atomic_load_n(&watcher.changes, __ATOMIC_RELAXED) < 20) {
		HIT(TASK, 50);
		now = live_read(ring.page);
		EXPECT_LE(last + 50, now);
		last = now;
	}
	noise_stop();
	__atomic_store_n(&watcher.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	EXPECT_EQ(0, watcher.decreases);
	now = live_read(ring.page);
	EXPECT_EQ(event_count(ring.fd), now);
}

TEST(an_event_sent_to_anothers_buffer_keeps_off_its_page)
{
	struct ring ring = ring_on_self(counting("sc", LIVE), 1);
	int guest = event_on_self(counting("client", LIVE));

	must(ioctl(guest, PERF_EVENT_IOC_SET_OUTPUT, ring.fd));
	hit(&sources[SWGUARD_KIND_SYSCALL], TASK, 3);
	hit(CLIENT, TASK, 10);
	EXPECT_EQ(3, live_read(ring.page));
	EXPECT_EQ(10, event_count(guest));
}

SELFTEST_MAIN(sources_add)
