// SPDX-License-Identifier: GPL-2.0
/*
 * reentry on the slab allocator, the scheduler's wake-up path and all of overlayfs, under load for
 * TORTURE_SECONDS. The rows that it finds are printed. Calls with known re-entries run meanwhile.
 */

#include <dirent.h>

#include "fixtures.h"
#include "nest.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT	(7 * 24 * 3600)

#define TOP	"/tmp/overlay/top"

static const struct { const char *name, *glob; } watched[] = {
	{ "slab_cache", "kmem_cache_[af][lr][le]*" }, { "slab_kmalloc", "__kmalloc*" },
	{ "slab_kfree", "kfree" }, { "slab_slow", "__*slab_[af]*" },
	{ "wake_try", "try_to_wake_up" }, { "wake_ttwu", "ttwu_*" },
	{ "wake_queues", "__wake_up*" }, { "wake_enqueue", "enqueue_task*" },
	{ "fs", "overlay:*" }, { "known", "swg_nest_a" },
};

static struct {
	bool stop;
	u64 known;
} *shared;

/* The second overlay has the first as its lower layer. */
static void mount_overlays(void)
{
	static const char * const directories[] = {
		"base", "upper1", "work1", "middle", "upper2", "work2", "top"
	};

	must(mkdir("/tmp/overlay", 0700));
	must(mount("tmpfs", "/tmp/overlay", "tmpfs", 0, NULL));
	must(chdir("/tmp/overlay"));
	for (int i = 0; i < ARRAY_SIZE(directories); i++)
		must(mkdir(directories[i], 0700));
	for (int i = 0; i < 20; i++) {
		close(must(creat(text("base/%d", i), 0600)));
		must(write_file(text("base/%d", i), "%4000d", i));
	}
	must(mount("overlay", "middle", "overlay", 0,
		   "lowerdir=base,upperdir=upper1,workdir=work1"));
	must(mount("overlay", "top", "overlay", 0,
		   "lowerdir=middle,upperdir=upper2,workdir=work2"));
	must(chdir("/"));
}

/* Two tasks do this at once, so any step may fail. */
static void use_files(void)
{
	const char *old = strdup(text(TOP "/%ld", random() % 30));
	const char *new = text(TOP "/%ld", 10 + random() % 30);
	DIR *dir = opendir(TOP);
	int fd;

	while (readdir(dir))
		;
	closedir(dir);
	fd = open(old, random() % 8 ? O_RDONLY : O_RDWR | O_CREAT, 0600);
	if (fd >= 0) {
		char *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0), buffer[4096];

		if (read(fd, buffer, sizeof(buffer)) > 0 && write(fd, buffer, 100) > 0)
			fsync(fd);
		munmap(page, 4096);
		close(fd);
	}
	if (!(random() % 8) && link(old, new))
		unlink(new);
	free((char *)old);
}

static int answer(void *ends)
{
	return write(((int *)ends)[1], "x", 1) != 1;
}

static void fork_and_wake(void)
{
	int ends[2];
	pid_t child;
	char byte;

	must(pipe(ends));
	child = spawn(answer, ends);
	must(read(ends[0], &byte, 1));
	must(-reap(child));
	close(ends[0]);
	close(ends[1]);
}

static void sleep_briefly(void)
{
	usleep(random() % 5000);
}

static void reenter(void)
{
	must(play("aa))a2a"));
	__atomic_add_fetch(&shared->known, 2, __ATOMIC_RELAXED);
	usleep(5000);
}

static void (*const jobs[])(void) = {
	use_files, use_files, fork_and_wake, sleep_briefly, sleep_briefly, reenter
};

static int work(void *number)
{
	srandom((long)number);
	while (!__atomic_load_n(&shared->stop, __ATOMIC_RELAXED))
		jobs[(long)number]();
	return 0;
}

static u64 rows_total(const char *probe)
{
	char *rows = (char *)reentry_rows(), *row, name[64];
	u64 total = 0, count;

	while ((row = strsep(&rows, "\n")))
		if (sscanf(row, "%63s %*s %*s %llu", name, &count) == 2 && !strcmp(name, probe))
			total += count;
	return total;
}

/* The kernel goes on meanwhile, and each CPU can be between counting a hit and adding its row. */
static bool rows_add_up(const char *probe)
{
	u64 before = stats(probe).admitted, total = rows_total(probe);

	return before <= total + nr_cpus() && total <= stats(probe).admitted;
}

TEST(the_kernel_bears_it_and_known_reentries_are_found)
{
	pid_t workers[ARRAY_SIZE(jobs)];
	char *rest, *line;
	struct stats row;

	if (!access("/modules/exportfs.ko", F_OK))
		must(load("exportfs", ""));
	must(load("overlay", ""));
	for (int i = 0; i < ARRAY_SIZE(watched); i++)
		ASSERT_EQ(0, probes("%s=reentry:%s\n", watched[i].name, watched[i].glob));
	mount_overlays();
	for (long i = 0; i < ARRAY_SIZE(jobs); i++)
		workers[i] = spawn(work, (void *)i);
	sleep(atoi(getenv("TORTURE_SECONDS") ?: "5"));
	while (!__atomic_load_n(&shared->known, __ATOMIC_RELAXED) || !stats("fs").admitted)
		sleep(1);
	__atomic_store_n(&shared->stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < ARRAY_SIZE(jobs); i++)
		EXPECT_EQ(0, reap(workers[i]));
	must(umount2("/tmp/overlay", MNT_DETACH));
	must(rmdir("/tmp/overlay"));

	for (int i = 0; i < ARRAY_SIZE(watched); i++) {
		row = stats(watched[i].name);
		printf("# reentry: %s has %llu hits, %llu missed\n", watched[i].name, row.admitted,
		       row.missed);
		EXPECT_TRUE(rows_add_up(watched[i].name));
	}
	for (rest = read_file(REENTRIES); (line = strsep(&rest, "\n")) && *line;)
		printf("# %s\n", line);
	row = stats("known");
	/* Half of them are in an interrupt, which can land in the handler of another probe. */
	EXPECT_EQ(shared->known, row.admitted + row.missed);
	EXPECT_LE(shared->known / 2, row.admitted);
	EXPECT_NE(NULL, strstr(reentry_rows(), "fs ovl_lookup task/task "));
	EXPECT_EQ(0, probes("-*"));
}

static void prepare(void)
{
	nest_load();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
}

SELFTEST_MAIN(prepare)
