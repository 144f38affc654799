// SPDX-License-Identifier: GPL-2.0

#include <ftw.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/klog.h>
#include <time.h>

#include "system.h"

#define SYSLOG_READ_ALL	3
#define SYSLOG_CLEAR	5
#define KMEMLEAK	"/sys/kernel/debug/kmemleak"
#define CPU_DIR		"/sys/devices/system/cpu/cpu%d"

long must_at(long value, const char *text, const char *file, int line)
{
	if (value >= 0)
		return value;
	printf("# %s:%d: %s gave %ld (errno: %m)\n", file, line, text, value);
	fflush(stdout);
	abort();
}

char *text(const char *fmt, ...)
{
	static __thread char buffers[8][512];
	static __thread int turn;
	char *buffer = buffers[turn++ % 8];
	va_list args;

	va_start(args, fmt);
	vsnprintf(buffer, sizeof(buffers[0]), fmt, args);
	va_end(args);
	return buffer;
}

int write_file(const char *path, const char *fmt, ...)
{
	int fd = open(path, O_WRONLY | O_TRUNC), err = 0, len;
	char *content;
	va_list args;

	if (fd < 0)
		return -errno;
	va_start(args, fmt);
	len = must(vasprintf(&content, fmt, args));
	va_end(args);
	if (write(fd, content, len) < 0)
		err = -errno;
	if (close(fd) && !err)
		err = -errno;
	free(content);
	return err;
}

char *read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	char *content = NULL;
	size_t size;

	if (!file)
		return NULL;
	if (getdelim(&content, &size, '\0', file) < 0)
		content[0] = '\0';
	fclose(file);
	return content;
}

long read_number(const char *path)
{
	char *content = read_file(path);
	long number;

	if (!content)
		return -errno;
	number = strtoull(content + strcspn(content, "0123456789"), NULL, 0);
	free(content);
	return number;
}

bool file_has(const char *path, const char *wanted)
{
	char *content = read_file(path);
	bool found = content && strstr(content, wanted);

	free(content);
	return found;
}

int occurrences(const char *haystack, const char *needle)
{
	int n = 0;

	for (; (haystack = strstr(haystack, needle)); haystack++)
		n++;
	return n;
}

bool config_has(const char *option)
{
	return file_has("/tests/config", text("\nCONFIG_%s=y\n", option));
}

bool has_kcfi(void)
{
	return config_has("CFI_CLANG") || config_has("CFI");
}

bool kernel_lacks(const char *feature)
{
	return file_has("/tests/features.h", text("/* no HAVE_%s */", feature));
}

u64 symbol_find(const char *name)
{
	FILE *file = fopen("/proc/kallsyms", "r");
	char symbol[512];
	u64 address;

	while (fscanf(file, "%llx %*c %511s%*[^\n]", &address, symbol) == 2) {
		if (!strcmp(symbol, name)) {
			fclose(file);
			return address;
		}
	}
	fclose(file);
	return 0;
}

u64 symbol_address(const char *name)
{
	return symbol_find(name) ?: must(-ENOENT);
}

u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void optimise_kprobes(bool on)
{
	static const char * const sysctl = "/proc/sys/debug/kprobes-optimization";

	if (!access(sysctl, F_OK))
		must(write_file(sysctl, "%d", on));
}

int load(const char *module, const char *parameters)
{
	int fd = must(open(text("/modules/%s.ko", module), O_RDONLY));
	int err = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;

	close(fd);
	return err;
}

int unload(const char *module)
{
	return syscall(SYS_delete_module, module, O_NONBLOCK) ? -errno : 0;
}

int nr_cpus(void)
{
	int n = 1;

	while (!access(text(CPU_DIR, n), F_OK))
		n++;
	return n;
}

int pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) ? -errno : 0;
}

/*
 * If a CPU begins to go down while sched_setaffinity() is moving a task there, the call succeeds
 * and leaves the task on a CPU outside its mask. The scheduler can then warn in migrate_enable(),
 * which on PREEMPT_RT every spinlock calls. A lock on the CPU's directory keeps the two apart.
 */
void pin_amid_hotplug(int cpu)
{
	int dir = must(open(text(CPU_DIR, cpu), O_RDONLY));

	if (!flock(dir, LOCK_SH | LOCK_NB) && !pin(cpu))
		must(sched_getcpu() == cpu ? 0 : -EXDEV);
	close(dir);
}

int set_online(int cpu, bool online)
{
	int dir = must(open(text(CPU_DIR, cpu), O_RDONLY)), err;

	must(flock(dir, LOCK_EX));
	err = write_file(text(CPU_DIR "/online", cpu), "%d", online);
	close(dir);
	return err;
}

pid_t spawn(int (*fn)(void *arg), void *arg)
{
	pid_t child;

	fflush(stdout);
	child = must(fork());
	if (!child) {
		int status = fn(arg);

		fflush(stdout);
		_exit(status);
	}
	return child;
}

int reap(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool has_ended(pid_t child)
{
	int status;

	if (!must(waitpid(child, &status, WNOHANG)))
		return false;
	return !must(WIFEXITED(status) && !WEXITSTATUS(status) ? 0 : -ECHILD);
}

bool kill_and_reap(pid_t child)
{
	int status;

	must(kill(child, SIGKILL));
	must(waitpid(child, &status, 0));
	return WIFEXITED(status) ? !WEXITSTATUS(status) : WTERMSIG(status) == SIGKILL;
}

void log_clear(void)
{
	/* A message that was cut short stays pending until there is another. */
	must(write_file("/dev/kmsg", "<7>\n"));
	must(klogctl(SYSLOG_CLEAR, NULL, 0));
}

const char *log_text(void)
{
	static char log[1 << 22];	/* as large as the guest's log_buf_len */

	log[must(klogctl(SYSLOG_READ_ALL, log, sizeof(log) - 1))] = '\0';
	return log;
}

/* Some kernels leak while they boot, in a mount, or when they cannot name a PMU's device. */
static bool is_the_kernels_own(const char *leak)
{
	return strstr(leak, "comm \"swapper/0\", pid 1,") || strstr(leak, "_sys_mount+") ||
	       strstr(leak, " pmu_dev_alloc+");
}

bool no_leaks(void)
{
	char *leaks, *leak, *next;
	bool none = true;

	/* An object is reported once it is five seconds old, and has been scanned twice. */
	must(write_file(KMEMLEAK, "scan"));
	sleep(5);
	must(write_file(KMEMLEAK, "scan"));
	leaks = read_file(KMEMLEAK);
	for (leak = leaks; leak && *leak; leak = next) {
		next = strstr(leak, "\nunreferenced object");
		if (next)
			*next++ = '\0';
		none &= is_the_kernels_own(leak);
		printf("%s\n", leak);
	}
	free(leaks);
	return none;
}

static int remove_cgroup(const char *path, const struct stat *st, int type, struct FTW *where)
{
	if (type == FTW_DP && where->level)
		rmdir(path);
	return 0;
}

/* A version 1 hierarchy keeps the controller until, some time later, it has gone with its children.
 */
static void cgroup_unmount(void)
{
	nftw(CGROUP, remove_cgroup, 32, FTW_DEPTH);
	umount(CGROUP);
	while (!file_has("/proc/cgroups", "perf_event\t0\t")) {
		/* Only an unmount that finds no dying child ends it. */
		if (!mount("cgroup", CGROUP, "cgroup", 0, "perf_event"))
			umount(CGROUP);
		for (int i = 0; i < 20 && !file_has("/proc/cgroups", "perf_event\t0\t"); i++)
			usleep(50000);
	}
}

void cgroup_mount(int version)
{
	cgroup_unmount();
	must(mount("cgroup", CGROUP, "cgroup", 0, "perf_event"));
	if (version == 1)
		return;
	/* Version 2 has no perf cgroups until its controllers first change, which this is. */
	cgroup_unmount();
	must(mount("cgroup2", CGROUP, "cgroup2", 0, NULL));
}

int cgroup_open(const char *path)
{
	const char *full = text(CGROUP "/%s", path);

	mkdir(full, 0755);
	return open(full, O_RDONLY);
}

int cgroup_enter(const char *path)
{
	return write_file(text(CGROUP "/%s/cgroup.procs", path), "0");
}
