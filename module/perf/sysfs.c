// SPDX-License-Identifier: GPL-2.0
/* The PMU's events/NAME files, by which perf finds a probe's id. */

#include <linux/slab.h>
#include <linux/sysfs.h>

#include "perf/sysfs.h"

/* One file. It has its own copies of the name and id, because it can outlive its first probe. */
struct swguard_sysfs_name {
	struct device_attribute attr;
	u32 id;
	char name[SWGUARD_NAME_MAX + 1];
};

static struct attribute *no_attrs[] = { NULL };

/* The PMU is registered with this empty group, which makes the directory. */
const struct attribute_group swguard_sysfs_events_group = {
	.name = "events",
	.attrs = no_attrs,
};

static struct device *device;

void swguard_sysfs_init(struct device *pmu_device)
{
	device = pmu_device;
}

static ssize_t swguard_sysfs_show_name(struct device *dev, struct device_attribute *attr,
				       char *page)
{
	struct swguard_sysfs_name *file = container_of(attr, struct swguard_sysfs_name, attr);

	return sysfs_emit(page, "probe=%u,%s=1\n", READ_ONCE(file->id), SWGUARD_EVERY_HIT_TERM);
}

int swguard_sysfs_add_name(struct swguard_probe *probe)
{
	struct swguard_sysfs_name *file = kzalloc(sizeof(*file), GFP_KERNEL);
	int err;

	if (!file)
		return -ENOMEM;
	strscpy(file->name, probe->name, sizeof(file->name));
	file->id = probe->id;
	sysfs_attr_init(&file->attr.attr);
	file->attr.attr.name = file->name;
	file->attr.attr.mode = 0444;
	file->attr.show = swguard_sysfs_show_name;

	err = sysfs_add_file_to_group(&device->kobj, &file->attr.attr,
				      swguard_sysfs_events_group.name);
	if (err)
		kfree(file);
	else
		probe->sysfs_name = file;
	return err;
}

/*
 * Give the file to the probe that replaces @from. Unlike removing and adding it, this cannot fail.
 */
void swguard_sysfs_move_name(struct swguard_probe *to, struct swguard_probe *from)
{
	swap(to->sysfs_name, from->sysfs_name);
	WRITE_ONCE(to->sysfs_name->id, to->id);
}

void swguard_sysfs_remove_name(struct swguard_probe *probe)
{
	if (!probe->sysfs_name)
		return;
	sysfs_remove_file_from_group(&device->kobj, &probe->sysfs_name->attr.attr,
				     swguard_sysfs_events_group.name);
	kfree(probe->sysfs_name);
	probe->sysfs_name = NULL;
}

/* Whether any PMU, ours included, has this name. Every PMU is a device on the same bus. */
bool swguard_sysfs_has_pmu(const char *name)
{
	struct device *found = bus_find_device_by_name(device->bus, NULL, name);

	put_device(found);
	return found;
}
