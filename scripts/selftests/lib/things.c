// SPDX-License-Identifier: GPL-2.0

#include "things.h"

void things_load(void)
{
	modules_load();
	if (access("/sys/module/swg_named", F_OK))
		must(load("swg_named", ""));
}

int call_with(struct swg_things things)
{
	int fd = must(open("/sys/kernel/debug/swg_named", O_RDONLY));
	int err = ioctl(fd, SWG_NAME_THINGS, &things) ? -errno : 0;

	close(fd);
	return err;
}
