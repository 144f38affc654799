// SPDX-License-Identifier: GPL-2.0
/* The $ words, the types and the limits of fields that need no BTF. */

#include <fnmatch.h>
#include <pthread.h>
#include <sched.h>

#include "fixtures.h"

FIXTURE_EACH_LISTED()

#define SYSCALL		(&sources[SWGUARD_KIND_SYSCALL])
#define GETPPID		"syscall:getppid"

TEST_F(each, knows_its_task_cpu_and_level)
{
	TRACE(fact_targets[SOURCE->kind], "$tgid $vpid $vtgid $cpu $level $current");
	must(pin(nr_cpus() - 1));
	for_each_level(level) {
		const char *line;

		NEED(!SHOW(SOURCE, .level = level), "this machine cannot enter that level");
		line = trace_take();
		EXPECT_NE(NULL,
			  strstr(line, text(" cpu=%d level=%d current=0xf", nr_cpus() - 1, level)))
			TH_LOG("%s", line);
		if (level == TASK)
			EXPECT_EQ(line, strstr(line, text("tgid=%d vpid=%d vtgid=%d ", getpid(),
							  getpid(), getpid())));
	}
}

/* A kretprobe and a second callback each put something else where the return address was. */
TEST(a_function_knows_itself_and_its_caller_whatever_else_has_hooked_it)
{
	static const char * const targets[][2] = {
		{ "kprobe:swg_inner", "func=swg_inner+* caller=swg_target+*" },
		{ "kretprobe:swg_inner", "func=swg_inner+* caller=swg_target+*" },
		{ "function:swg_inner", "func=swg_inner+* caller=swg_target+*" },
		{ "tracepoint:swg_tick", "func=swg_inner+* caller=swg_inner+*" },
	};

	NEED_TRACEPOINTS();
	for (int i = 0; i < 2 * ARRAY_SIZE(targets); i++) {
		const char *line;

		TRACE(targets[i / 2][0], "$func $caller");
		if (i % 2)
			must(probes("r=kretprobe:swg_inner\nt=tracepoint:swg_tick"));
		must(FIRE(.count = 1));
		line = traced();
		EXPECT_EQ(0, fnmatch(targets[i / 2][1], line, 0))
			TH_LOG("%s: %s", targets[i / 2][0], line);
	}
}

static void *call_once(void *unused)
{
	syscall(SYS_getppid);
	return NULL;
}

static int call_in_threads(void *unused)
{
	pthread_t thread;

	for (int i = 0; i < 20; i++)
		if (pthread_create(&thread, NULL, call_once, NULL) || pthread_join(thread, NULL))
			return 1;
	return 0;
}

static int call_in_a_namespace(void *unused)
{
	must(unshare(CLONE_NEWPID));
	return reap(spawn(call_in_threads, NULL));
}

TEST(the_threads_of_a_process_share_its_tgid_in_each_namespace)
{
	probes_reset();
	ASSERT_EQ(0, probes("own=" GETPPID " if $tgid == %d\nmain=" GETPPID " if $pid == $tgid\n"
			    "init=" GETPPID " if $vtgid == 1 && $vpid != 1 && $tgid != 1",
			    getpid()));
	must(-call_in_threads(NULL));
	EXPECT_EQ(20, stats("own").admitted);
	EXPECT_EQ(0, stats("main").admitted);
	NEED(config_has("PID_NS"), "the kernel has no pid namespaces");
	must(reap(spawn(call_in_a_namespace, NULL)));
	EXPECT_EQ(20, stats("init").admitted);
	EXPECT_EQ(20, stats("own").admitted);
}

/* A task goes on for a moment after it has been reaped, without its pid. */
TEST(a_task_that_has_exited_has_no_virtual_id)
{
	NEED_TRACEPOINTS();
	TRACE("tracepoint:sched_switch", "$vpid $vtgid");
	must(-call_in_threads(NULL));
	EXPECT_NE(NULL, strstr(read_file(TRACING "/trace"), "vpid=(fault) vtgid=(fault)"));
}

TEST(a_buffer_has_as_many_bytes_as_its_length_says)
{
	char bytes[300];

	TRACE(GETPPID, "b=$arg1:bytes($arg2:s32) four=$arg1:bytes(4)");
	syscall(SYS_getppid, "a\0b\n\"rest", 5);
	EXPECT_STREQ("b=\"a\\x00b\\n\\\"\" four=\"a\\x00b\\n\"", traced());
	syscall(SYS_getppid, "text", -EINVAL);
	EXPECT_STREQ("b=\"\" four=\"text\"", traced());
	syscall(SYS_getppid, memset(bytes, 'x', sizeof(bytes)), 1 << 30);
	EXPECT_STREQ(text("b=\"%.255s\\...\" four=\"xxxx\"", bytes), traced());
	syscall(SYS_getppid, NULL, 1);
	EXPECT_STREQ("b=(fault) four=(fault)", traced());

	TRACE("sysret:read", "buf:bytes($retval) if fd == 100");
	must(dup2(must(open("/proc/sys/kernel/ostype", O_RDONLY)), 100));
	must(read(100, bytes, sizeof(bytes)));
	EXPECT_STREQ("buf=\"Linux\\n\"", traced());
}

TEST(an_array_of_strings_ends_at_its_null_pointer)
{
	const char *many[64], *line;
	char wide[300] = "";

	TRACE(GETPPID, "v=$arg1:string[3] s=+0(+0($arg1)):string");
	syscall(SYS_getppid, (const char *[]){ "a\",\"b", "", NULL, "never" });
	EXPECT_STREQ("v={\"a\\\",\\\"b\",\"\"} s=\"a\\\",\\\"b\"", traced());
	syscall(SYS_getppid, (const char *[]){ "1", (void *)8, "3", "4" });
	EXPECT_STREQ("v={\"1\",(fault),\"3\"} s=\"1\"", traced());
	syscall(SYS_getppid, (const char *[]){ NULL });
	EXPECT_STREQ("v={} s=(fault)", traced());
	syscall(SYS_getppid, NULL);
	EXPECT_STREQ("v=(fault) s=(fault)", traced());

	/* These fill the scratch buffer, and once they are escaped, the entry. */
	TRACE(GETPPID, "v=$arg1:string[64] w=$arg1:string[64] n=$arg2:u8");
	for (int fill = 0; fill < 2; fill++) {
		memset(wide, fill ? '\1' : 'x', sizeof(wide) - 1);
		for (int i = 0; i < ARRAY_SIZE(many); i++)
			many[i] = wide;
		syscall(SYS_getppid, many, 7);
		line = traced();
		EXPECT_EQ(0, fnmatch("v={\"*\\...} w={\\...} n=7", line, FNM_NOESCAPE))
			TH_LOG("%s", line);
	}
}

TEST(numbers_come_in_arrays_bit_fields_and_either_byte_order)
{
	TRACE(GETPPID,
	      "a=$arg1:be16 b=+0($arg1):be16 c=+0($arg1):be32 d=+0($arg1):be64 e=+0($arg1):s16[2] f=$arg1:be16[2] g=+3($arg1):b3@5/8 h=+4($arg1):char i=+4($arg1):char[3] j=\\-1:s8 k=\\\"a text\" l=$arg2:x8[2]");
	syscall(SYS_getppid, memcpy(mmap((void *)0x12340000, 4096, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) + 0x50,
				    "\x01\xbb\xfe\xff\n'a\x02", 8), NULL);
	EXPECT_STREQ(text("%s %s %s", "a=20480 b=443 c=29097727 d=124973786023289090 e={-17663,-2}",
			  "f={443,65279} g=7 h='\\n' i={'\\n','\\'','a'}",
			  "j=-1 k=\"a text\" l=(fault)"),
		     traced());
}

TEST(a_probe_has_64_fields_of_16_steps_and_a_fault_for_each)
{
	char fields[4096] = "deep=", shown[4096] = "deep=11";

	for (int i = 0; i < 16; i++)
		strcat(fields, i ? "+32(" : "+0(");
	strcat(fields, "$arg1)))))))))))))))):u8");
	for (int i = 1; i < 64; i++) {
		strcat(fields, text(" a_field_with_a_long_name_%d=+%d($arg%d):u8", i, i % 2 * 8,
				    1 + !(i % 7)));
		strcat(shown, text(" a_field_with_a_long_name_%d=%s", i,
				   !(i % 7) ? "(fault)" : i % 2 ? "22" : "11"));
	}
	TRACE(GETPPID, fields);
	must(SHOW(SYSCALL, .numbers = { 11, 22 }));
	EXPECT_STREQ(shown, traced());
	EXPECT_TRUE(file_has(event_file("p", "format"), "field:u64 __faults;"));
}

TEST(a_filter_alone_makes_no_event)
{
	probes_reset();
	ASSERT_EQ(0, probes("p=" GETPPID " if $arg1:u8 == 1 && $nr == %d", SYS_getppid));
	syscall(SYS_getppid, 1);
	syscall(SYS_getppid, 2);
	EXPECT_EQ(1, stats("p").admitted);
	EXPECT_EQ(1, stats("p").filtered);
	EXPECT_FALSE(own_event_exists("p"));
	EXPECT_EQ(-EINVAL, probes("swguard=" GETPPID " $pid"));
}

SELFTEST_MAIN(modules_load)
