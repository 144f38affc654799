// SPDX-License-Identifier: GPL-2.0
/* For scripts/conform --report: do the kernel's own events survive being re-armed? */

#include "events.h"

#define ROUNDS	20

static int signals;

static void rearm(int signal, siginfo_t *info, void *context)
{
	__atomic_add_fetch(&signals, 1, __ATOMIC_RELAXED);
	ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1);
}

static void fault(void)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	__atomic_store_n(page, 1, __ATOMIC_RELAXED);
}

static void call(void)
{
	syscall(SYS_getppid);
}

static const char *survives(struct perf_event_attr attr, void (*provoke)(void))
{
	int fd, answered = 0;

	attr.size = sizeof(attr);
	attr.sample_period = 1;
	attr.disabled = 1;
	fd = event_open(attr, 0, -1);
	if (fd < 0)
		return "unavailable";
	event_signal(fd, rearm);
	ioctl(fd, PERF_EVENT_IOC_REFRESH, 1);
	for (int round = 0; round < ROUNDS; round++) {
		int before = __atomic_load_n(&signals, __ATOMIC_RELAXED);

		provoke();
		for (int i = 0; i < 40 && __atomic_load_n(&signals, __ATOMIC_RELAXED) == before;
		     i++)
			usleep(5000);
		answered += __atomic_load_n(&signals, __ATOMIC_RELAXED) != before;
	}
	close(fd);
	return answered == ROUNDS ? "yes" : "no";
}

int main(void)
{
	struct perf_event_attr software = { .type = PERF_TYPE_SOFTWARE,
					    .config = PERF_COUNT_SW_PAGE_FAULTS };
	struct perf_event_attr tracepoint = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = read_number(TRACING "/events/syscalls/sys_enter_getppid/id"),
	};

	mlockall(MCL_CURRENT);
	printf("report|software events survive re-arming|%s\n", survives(software, fault));
	printf("report|tracepoint events survive re-arming|%s\n", survives(tracepoint, call));
	return 0;
}
