// SPDX-License-Identifier: GPL-2.0
/* Sweeps by name, for test programs. This needs no KUnit, and so runs on a stock kernel too. */

#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "subjects.h"

static_assert(BY_SOFTIRQ == SWGUARD_STRIKE_SOFTIRQ && BY_HARDIRQ == SWGUARD_STRIKE_HARDIRQ &&
	      BY_NMI == SWGUARD_STRIKE_NMI && BY_PREEMPT == SWGUARD_STRIKE_PREEMPT &&
	      BY_MIGRATE == SWGUARD_STRIKE_MIGRATE && BY_CPU == SWGUARD_STRIKE_CPU);

struct swg_job {
	struct swg_sweep request;	/* first, because it is the argument of each function */
	const struct swg_subject *subject;
	struct swguard_sweep_result result;
};

static struct dentry *file;

static const struct swg_subject *swg_find(const char *name)
{
	static const struct swg_subject * const lists[] = {
		swg_races, swg_kernel_code, swg_oddities, swg_firings
	};
	const struct swg_subject *subject;
	int i;

	for (i = 0; i < ARRAY_SIZE(lists); i++)
		for (subject = lists[i]; subject->name; subject++)
			if (!strcmp(subject->name, name))
				return subject;
	return NULL;
}

static bool swg_count_and_check(void *data)
{
	struct swg_job *job = data;

	job->request.trials++;
	return job->subject->check(&job->request);
}

static int swg_sweep(struct swg_job *job)
{
	struct swg_sweep *request = &job->request;
	const struct swguard_sweep sweep = {
		job->subject->setup, job->subject->subject, job->subject->intruder,
		swg_count_and_check, job, request->strikes, request->level, request->only
	};
	int err = swguard_sweep(&sweep, &job->result);

	request->places = job->result.places;
	request->skipped = job->result.skipped;
	request->failures = job->result.failures;
	request->trial = job->result.trial;
	request->strike = job->result.strike;
	request->ip = job->result.ip;
	strscpy(request->message, job->result.message, sizeof(request->message));
	if (!strcmp(request->name, "firing"))
		swg_firing_end(request);
	return err;
}

static long swg_run(unsigned int command, struct swg_sweep __user *user)
{
	struct swg_job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	long err = -EFAULT;

	if (!job)
		return -ENOMEM;
	if (copy_from_user(&job->request, user, sizeof(*user)))
		goto out;
	job->request.name[sizeof(job->request.name) - 1] = '\0';
	job->subject = swg_find(job->request.name);
	if (!job->subject)
		job->request.err = -ENOENT;
	else if (command == SWG_STRESS)
		job->request.err = swg_stress(job->subject, &job->request);
	else
		job->request.err = swg_sweep(job);
	if (!copy_to_user(user, &job->request, sizeof(*user)))
		err = 0;
out:
	kfree(job);
	return err;
}

static long swg_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	switch (command) {
	case SWG_SWEEP:
	case SWG_STRESS:
		return swg_run(command, (void __user *)arg);
	case SWG_NEXT:
		return swg_firing_next();
	case SWG_DONE:
		swg_firing_done(arg);
		return 0;
	default:
		return -ENOTTY;
	}
}

static const struct file_operations swg_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = swg_ioctl,
};

static int __init swg_sweeps_init(void)
{
	int err = swg_kernel_code_init();

	if (!err)
		file = debugfs_create_file_unsafe("swg_sweeps", 0600, NULL, NULL, &swg_fops);
	return err;
}

static void __exit swg_sweeps_exit(void)
{
	debugfs_remove(file);
	swg_kernel_code_uninit();
}

module_init(swg_sweeps_init);
module_exit(swg_sweeps_exit);

MODULE_DESCRIPTION("Things for swguard's selftests to sweep");
MODULE_LICENSE("GPL");
