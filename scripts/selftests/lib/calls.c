// SPDX-License-Identifier: GPL-2.0

#include <elf.h>
#include <stddef.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "calls.h"

#define SAMPLE_TYPE	(PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW)

bool call_is_hooked(const char *name)
{
	return file_has(TRACING "/enabled_functions", text("_sys_%s (", name));
}

static bool is_alike(const struct sample *a, const struct sample *b)
{
	return a->ip == b->ip && a->chain_length == b->chain_length &&
	       !memcmp(a->chain, b->chain, a->chain_length * sizeof(*a->chain)) &&
	       a->raw_size == b->raw_size && a->record.flags == b->record.flags &&
	       a->record.level == b->record.level && a->record.addr == b->record.addr &&
	       !memcmp(&a->record.syscall, &b->record.syscall, sizeof(a->record.syscall));
}

static int count_alike(struct ring *named, struct ring *any, long nr)
{
	struct sample ours, theirs;
	int count = 0;

	while (ring_next(any, &theirs)) {
		if (theirs.record.syscall.nr != nr || theirs.record.flags)
			continue;
		if (!ring_next(named, &ours) || !is_alike(&ours, &theirs))
			return -1;
		count++;
	}
	return event_count(named->fd) == count ? count : -1;
}

static int stop_and_work(void *work)
{
	raise(SIGSTOP);
	return ((int (*)(void))work)();
}

/* Let a stopped child run to its end, and return its status. */
static int follow(pid_t child, int (*at_stop)(pid_t child, int status))
{
	int status;

	if (at_stop)
		must(ptrace(PTRACE_SEIZE, child, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP));
	must(kill(child, SIGCONT));
	while (must(waitpid(child, &status, 0)) && WIFSTOPPED(status))
		must(ptrace(at_stop(child, status), child, 0, 0));
	return status;
}

int calls_seen_alike(long nr, int (*work)(void), int (*at_stop)(pid_t child, int status))
{
	pid_t child = spawn(stop_and_work, work);
	struct ring named, any;
	int count;

	must(waitpid(child, NULL, WUNTRACED));
	must(probes("named=syscall:%ld\nany=syscall:*\n", nr));
	named = ring_map(must(event_open(sampling("named", 1, SAMPLE_TYPE), child, -1)),
			 SAMPLE_TYPE, 16);
	any = ring_map(must(event_open(sampling("any", 1, SAMPLE_TYPE), child, -1)), SAMPLE_TYPE,
		       16);
	count = follow(child, at_stop) ? -1 : count_alike(&named, &any, nr);
	ring_close(&named);
	ring_close(&any);
	must(probes("-named\n-any\n"));
	return count;
}

#ifdef __x86_64__

void call_renumber(pid_t child, long nr)
{
	must(ptrace(PTRACE_POKEUSER, child, offsetof(struct user_regs_struct, orig_rax), nr));
}

long call_32_bit(long nr)
{
	asm volatile("int $0x80" : "+a" (nr) : : "memory", "r8", "r9", "r10", "r11");
	return nr;
}

#else

void call_renumber(pid_t child, long nr)
{
	int narrow = nr;

	must(ptrace(PTRACE_SETREGSET, child, NT_ARM_SYSTEM_CALL,
		    &(struct iovec){ &narrow, sizeof(narrow) }));
}

#endif
