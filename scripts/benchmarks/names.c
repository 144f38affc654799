// SPDX-License-Identifier: GPL-2.0
/* Filters that follow pointers, beside BPF's direct loads; and what names add to a write. */

#include <bpf/btf.h>

#include "measure.h"
#include "peers.h"
#include "reports.h"

/* getpid() calls this with the task. No filter below passes. */
#define FUNCTION	"__task_pid_nr_ns"
#define FLAGS		"task->mm->exe_file->f_flags"
#define NAME		"task->mm->exe_file->f_path.dentry->d_name.name"

/* This program is named "bench", so a string differs from this one only at its end. */
#define OTHER		"'bench2'"

#define MANY		1000

static int offset_in(const struct btf *btf, const struct btf_type *type, const char *name)
{
	for (int i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = btf_members(type) + i;
		int offset = btf_member_bit_offset(type, i) / 8, inner;

		if (!strcmp(btf__name_by_offset(btf, member->name_off), name))
			return offset;
		inner = member->name_off ? -1 :
					   offset_in(btf, btf__type_by_id(btf, member->type), name);
		if (inner >= 0)
			return offset + inner;
	}
	return -1;
}

static int offset_of(const char *tag, const char *name)
{
	static struct btf *btf;
	int id;

	btf = btf ?: btf__load_vmlinux_btf();
	id = must(btf__find_by_name_kind(btf, tag, BTF_KIND_STRUCT));
	return must(offset_in(btf, btf__type_by_id(btf, id), name));
}

/* FLAGS, from @base and without names. */
static const char *flags_by_offsets(const char *base)
{
	return strdup(text("+%d(+%d(+%d(%s))):u32", offset_of("file", "f_flags"),
			   offset_of("mm_struct", "exe_file"), offset_of("task_struct", "mm"),
			   base));
}

static double cost_of_filter(const char *target, const char *fields, const char *filter)
{
	return cost_of_probe(strdup(text("function:%s %s if %s", target, fields, filter)), 0, 0, 0);
}

static void report_filters(void)
{
	double named, offsets, peer;

	choose_work(SYS_getpid, 1);
	printf("\nAdded to each hit of a function: probe whose filter rejects it, in %s:\n\n",
	       unit);
	table_begin();
	offsets = cost_of_filter(FUNCTION, text("f=%s", flags_by_offsets("$arg1")), "f == 1");
	named = cost_of_filter(FUNCTION, "", FLAGS " == 1");
	peer = cost_of_peer("three_pointers", false);
	table_row("three pointers, by offsets", 0, offsets, "BPF fentry", peer, 1.00);
	/* The two run the same instructions, and a measurement is exact to a few thousandths. */
	table_row("three pointers, by names", 0, named, "by offsets", offsets + 0.1, 1.00);
	table_row("a task's comm", 0, cost_of_filter(FUNCTION, "", "task->comm == " OTHER),
		  "BPF fentry", cost_of_peer("comm_in_place", false), 1.00);
	table_row("a string behind five pointers", 0,
		  cost_of_filter(FUNCTION, "", NAME " == " OTHER), "BPF fentry",
		  cost_of_peer("name_by_helpers", false), 1.00);
	table_row("three pointers, in a glob of others", 0,
		  cost_of_filter("__task_*", "", FLAGS " == 1"), "BPF fentry", peer, 0);
}

static const char *fields_of_nth;

/* Functions that have a struct file first, and that the benchmark does not call. */
static const char *on_a_file(int n)
{
	static const char * const names[] = {
		"vfs_fallocate", "vfs_fadvise", "vfs_fsync", "vfs_fsync_range", "vfs_iter_write"
	};

	return text("%s %s", names[n % ARRAY_SIZE(names)], fields_of_nth);
}

static double cost_of_adding(const char *kind, const char *fields, int n)
{
	fields_of_nth = fields;
	have_probes(kind, NULL, 0);
	return have_probes(kind, on_a_file, n).work;
}

static void row(const char *work, double named, double other, const char *goal, bool met)
{
	printf("| %-44s | %7.1f | %7.1f | %-13s %-6s |\n", work, named, other, goal,
	       *goal ? judge(met) : "");
}

/* An $argN needs BTF for its type too, so only %REG and $pid show what a write costs without. */
static void report_writes(void)
{
	const char *names = "file->f_inode->i_ino";
	const char *from = strdup(text("ino=+%d(+%d(%%s)):u64", offset_of("inode", "i_ino"),
				       offset_of("file", "f_inode")));
	const char *offsets = strdup(text(from, "$arg1")), *registers = strdup(text(from, "%di"));
	double named, other;

	printf("\nOne write, in millions of %s:\n\n", unit);
	printf("| %-44s |   Names | Without | %-20s |\n|---|--:|--:|---|\n", "Work", "Goal");
	cost_of_adding("kprobe", registers, 1);		/* builds the index of symbols */
	named = cost_of_adding("kprobe", names, 1);
	other = cost_of_adding("kprobe", registers, 1);
	row("a kprobe, beside offsets from %di", named, other, "100 more", named <= other + 100);
	named = cost_of_adding("function", names, MANY);
	other = cost_of_adding("function", offsets, MANY);
	row("1,000 function: probes, beside $arg1", named, other, "twice", named <= 2 * other);
	other = cost_of_adding("function", "$pid", MANY);
	row("1,000 function: probes, beside $pid", named, other, "twice", named <= 2 * other);

	must(probes("-*"));
	other = EFFORT_OF(must(probes("a=function:vfs_* $pid"))).work;
	must(probes("-*"));
	named = EFFORT_OF(must(probes("a=function:vfs_* %s", names))).work;
	row("function:vfs_*, beside $pid", named, other, "100 more", named <= other + 100);
	must(probes("-*"));
}

void report_names(void)
{
	report_filters();
	report_writes();
}
