// SPDX-License-Identifier: GPL-2.0
/* What a program takes for granted. programs.sh runs this on the host, and then in a guest. */

#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <grp.h>
#include <mqueue.h>
#include <netdb.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition)				\
do {							\
	if (!(condition))				\
		err(1, "%s: %s", __func__, #condition);	\
} while (0)

static int carries(int from, int to)
{
	char got[2];

	return write(from, "x\n", 2) == 2 && read(to, got, 2) == 2 && got[0] == 'x';
}

static void terminals(void)
{
	int master, slave;

	CHECK(!openpty(&master, &slave, NULL, NULL, NULL));
	CHECK(ttyname(slave) && carries(master, slave));
}

static void shared_memory_and_queues(void)
{
	char name[32];
	int id;

	snprintf(name, sizeof(name), "/swguard-%d", getpid());
	CHECK(shm_open(name, O_CREAT | O_RDWR, 0600) >= 0 && !shm_unlink(name));
	CHECK(mq_open(name, O_CREAT | O_RDWR, 0600, NULL) >= 0 && !mq_unlink(name));
	id = shmget(IPC_PRIVATE, 4096, 0600);
	CHECK(id >= 0 && !shmctl(id, IPC_RMID, NULL));
}

static void sockets(void)
{
	struct addrinfo wanted = { .ai_family = AF_INET, .ai_socktype = SOCK_STREAM }, *local;
	int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	int pair[2];

	CHECK(!getaddrinfo("localhost", "0", &wanted, &local));
	CHECK(!bind(server, local->ai_addr, local->ai_addrlen) && !listen(server, 1));
	CHECK(!getsockname(server, local->ai_addr, &local->ai_addrlen));
	CHECK(!connect(client, local->ai_addr, local->ai_addrlen));
	CHECK(carries(client, accept(server, NULL, NULL)));
	CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair) && carries(pair[0], pair[1]));
}

static void *leave(void *value)
{
	pthread_exit(value);	/* for which the C library opens libgcc_s */
}

static void the_rest(void)
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, leave, NULL) && !pthread_join(thread, NULL));
	CHECK(inotify_add_watch(inotify_init(), "/var/tmp", IN_CREATE) >= 0);
	CHECK(getpwnam("nobody") && getgrgid(0));
	CHECK(!system("/usr/bin/env true"));
	CHECK(time(NULL) > 1000000000);
}

int main(void)
{
	terminals();
	shared_memory_and_queues();
	sockets();
	the_rest();
	return 0;
}
