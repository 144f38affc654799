// SPDX-License-Identifier: GPL-2.0
/* The PMU's events/NAME files, by which perf finds a probe's id. */

#include <linux/slab.h>
#include <linux/sysfs.h>

#include "perf/sysfs.h"

struct swguard_alias {
	struct device_attribute attr;
	u32 id;
	char name[SWGUARD_NAME_MAX + 1];
};

static struct attribute *no_attrs[] = { NULL };

const struct attribute_group swguard_alias_group = {
	.name = "events",
	.attrs = no_attrs,
};

static struct device *device;

void swguard_alias_init(struct device *pmu_device)
{
	device = pmu_device;
}

static ssize_t swguard_alias_show(struct device *dev, struct device_attribute *attr, char *page)
{
	struct swguard_alias *alias = container_of(attr, struct swguard_alias, attr);

	return sysfs_emit(page, "probe=%u\n", READ_ONCE(alias->id));
}

int swguard_alias_add(struct swguard_probe *probe)
{
	struct swguard_alias *alias = kzalloc(sizeof(*alias), GFP_KERNEL);
	int err;

	if (!alias)
		return -ENOMEM;
	strscpy(alias->name, probe->name, sizeof(alias->name));
	alias->id = probe->id;
	sysfs_attr_init(&alias->attr.attr);
	alias->attr.attr.name = alias->name;
	alias->attr.attr.mode = 0444;
	alias->attr.show = swguard_alias_show;

	err = sysfs_add_file_to_group(&device->kobj, &alias->attr.attr, swguard_alias_group.name);
	if (err)
		kfree(alias);
	else
		probe->alias = alias;
	return err;
}

/* Hand the file on to a probe of the same name. Unlike remove and add, this cannot fail. */
void swguard_alias_move(struct swguard_probe *to, struct swguard_probe *from)
{
	swap(to->alias, from->alias);
	WRITE_ONCE(to->alias->id, to->id);
}

void swguard_alias_remove(struct swguard_probe *probe)
{
	if (!probe->alias)
		return;
	sysfs_remove_file_from_group(&device->kobj, &probe->alias->attr.attr,
				     swguard_alias_group.name);
	kfree(probe->alias);
	probe->alias = NULL;
}

/* Whether some PMU, ours included, has this name. They are all on the bus that ours is on. */
bool swguard_alias_is_pmu(const char *name)
{
	struct device *found = bus_find_device_by_name(device->bus, NULL, name);

	put_device(found);
	return found;
}
