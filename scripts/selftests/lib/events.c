// SPDX-License-Identifier: GPL-2.0

#include "events.h"

struct perf_event_attr counting(const char *probe, u64 config1)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = must(read_number(PMU "/type")),
		.config = must(read_number(text(PMU "/events/%s", probe))),
		.config1 = config1,
	};
}

struct perf_event_attr sampling(const char *probe, u64 period, u64 sample_type)
{
	struct perf_event_attr attr = counting(probe, 0);

	attr.sample_period = period;
	attr.sample_type = sample_type;
	return attr;
}

struct perf_event_attr kernel_tracepoint(const char *system_and_name)
{
	return (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_TRACEPOINT,
		.config = must(read_number(text(TRACING "/events/%s/id", system_and_name))),
	};
}

int event_open_with(struct perf_event_attr attr, pid_t pid, int cpu, int group, int flags)
{
	int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, group, flags);

	return fd < 0 ? -errno : fd;
}

int event_open(struct perf_event_attr attr, pid_t pid, int cpu)
{
	return event_open_with(attr, pid, cpu, -1, 0);
}

int event_on_self(struct perf_event_attr attr)
{
	return must(event_open(attr, 0, -1));
}

u64 event_count(int fd)
{
	u64 values[8];

	must(read(fd, values, sizeof(values)));
	return values[0];
}

int peer_open(const struct source *source, struct perf_event_attr like)
{
	static const char * const events[NR_SOURCES] = {
		[SWGUARD_KIND_CREATED] = "swg/swg_tick",
		[SWGUARD_KIND_TRACEPOINT] = "swg/swg_tick",
		[SWGUARD_KIND_SYSCALL] = "syscalls/sys_enter_getppid",
		[SWGUARD_KIND_SYSRET] = "syscalls/sys_exit_getppid",
		[SWGUARD_KIND_FUNCTION] = "ftrace/function",
	};
	const char *function = strchr(source->target ?: ":", ':') + 1;
	int fd;

	if (events[source->kind]) {
		like.type = PERF_TYPE_TRACEPOINT;
		like.config = kernel_tracepoint(events[source->kind]).config;
	} else {
		like.type = must(read_number("/sys/bus/event_source/devices/kprobe/type"));
		like.config = source->kind == SWGUARD_KIND_KRETPROBE;
		like.kprobe_func = (uintptr_t)function;
	}
	/* Until it has its filter, this one would count every function. */
	like.disabled = 1;
	fd = event_on_self(like);
	if (source->kind == SWGUARD_KIND_FUNCTION)
		must(ioctl(fd, PERF_EVENT_IOC_SET_FILTER, text("ip == %s", function)));
	must(ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
	return fd;
}

void event_signal(int fd, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART };

	must(sigaction(SIGRTMIN, &action, NULL));
	must(fcntl(fd, F_SETOWN, getpid()));
	must(fcntl(fd, F_SETSIG, SIGRTMIN));
	must(fcntl(fd, F_SETFL, O_ASYNC));
}

struct ring ring_map(int fd, u64 sample_type, int pages)
{
	struct ring ring = { .fd = fd, .sample_type = sample_type };

	ring.page =
		mmap(NULL, (1 + pages) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	must(ring.page == MAP_FAILED ? -1 : 0);
	return ring;
}

struct ring ring_on_self(struct perf_event_attr attr, int pages)
{
	return ring_map(event_on_self(attr), attr.sample_type, pages);
}

static void ring_take(struct ring *ring, u64 *at, void *to, size_t size)
{
	const char *data = (char *)ring->page + ring->page->data_offset;
	size_t start = *at % ring->page->data_size, first = ring->page->data_size - start;

	if (first > size)
		first = size;
	memcpy(to, data + start, first);
	memcpy((char *)to + first, data, size - first);
	*at += size;
}

/* Returns where the sample ends, going by what is in it. */
static u64 ring_parse(struct ring *ring, u64 at, struct sample *sample)
{
	if (ring->sample_type & PERF_SAMPLE_IP)
		ring_take(ring, &at, &sample->ip, 8);
	if (ring->sample_type & PERF_SAMPLE_TID) {
		ring_take(ring, &at, &sample->pid, 4);
		ring_take(ring, &at, &sample->tid, 4);
	}
	if (ring->sample_type & PERF_SAMPLE_PERIOD)
		ring_take(ring, &at, &sample->period, 8);
	if (ring->sample_type & PERF_SAMPLE_READ)
		ring_take(ring, &at, &sample->value, 8);
	if (ring->sample_type & PERF_SAMPLE_CALLCHAIN) {
		ring_take(ring, &at, &sample->chain_length, 8);
		must(ARRAY_SIZE(sample->chain) - sample->chain_length);
		ring_take(ring, &at, sample->chain, 8 * sample->chain_length);
	}
	if (ring->sample_type & PERF_SAMPLE_RAW) {
		ring_take(ring, &at, &sample->raw_size, 4);
		must((long)sizeof(sample->record) + 8 - sample->raw_size);
		ring_take(ring, &at, &sample->record, sample->raw_size);
	}
	return at;
}

bool ring_next(struct ring *ring, struct sample *sample)
{
	struct perf_event_header header = { };
	u64 at, lost[2];

	while (header.type != PERF_RECORD_SAMPLE) {
		at = ring->page->data_tail;
		if (at == __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE))
			return false;
		ring_take(ring, &at, &header, sizeof(header));
		if (header.type == PERF_RECORD_SAMPLE)
			ring->torn += ring_parse(ring, at, sample) !=
				      ring->page->data_tail + header.size;
		ring->throttles += header.type == PERF_RECORD_THROTTLE;
		if (header.type == PERF_RECORD_LOST) {
			ring_take(ring, &at, lost, sizeof(lost));
			ring->lost += lost[1];
		}
		__atomic_fetch_add(&ring->page->data_tail, header.size, __ATOMIC_RELEASE);
	}
	return true;
}

u64 ring_drain(struct ring *ring)
{
	struct sample sample;
	u64 n = 0;

	while (ring_next(ring, &sample))
		n++;
	return n;
}

void ring_close(struct ring *ring)
{
	munmap(ring->page, getpagesize() + ring->page->data_size);
	close(ring->fd);
}
