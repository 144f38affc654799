// SPDX-License-Identifier: GPL-2.0

#include <pthread.h>
#include <sched.h>

#include "crowd.h"

static struct {
	pthread_t threads[4000];
	int count, target, gate[2];
	long depth;
} crowd;

static void *sleep_deeply(void *unused)
{
	char byte;

	must(read(crowd.gate[0], &byte, 1));
	must(ioctl(crowd.target, SWG_SLEEP, crowd.depth));
	return NULL;
}

void crowd_gather(int count, long depth)
{
	pthread_attr_t attr;

	crowd.count = count;
	crowd.depth = depth;
	crowd.target = must(open(TARGET, O_RDONLY));
	must(pipe(crowd.gate));
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 << 10);
	for (int i = 0; i < count; i++)
		must(-pthread_create(&crowd.threads[i], &attr, sleep_deeply, NULL));
}

void crowd_enter(void)
{
	close(crowd.gate[1]);
	while (ioctl(crowd.target, SWG_SLEEPERS) < crowd.count)
		sched_yield();
}

void crowd_leave(void)
{
	must(ioctl(crowd.target, SWG_WAKE));
	for (int i = 0; i < crowd.count; i++)
		must(-pthread_join(crowd.threads[i], NULL));
	close(crowd.gate[0]);
	close(crowd.target);
}

void crowd_outrank_the_keeper(void)
{
	struct sched_param highest = { 99 };
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	must(pin(0));
	must(sched_setscheduler(0, SCHED_FIFO, &highest));
	for (int i = 0; i < crowd.count; i++) {
		must(-pthread_setaffinity_np(crowd.threads[i], sizeof(first), &first));
		must(-pthread_setschedparam(crowd.threads[i], SCHED_FIFO, &highest));
	}
}
