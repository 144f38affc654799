# SPDX-License-Identifier: GPL-2.0
# Serves both an external build and a grafted tree. docs/internals.md describes the folders.

swguard-src := $(dir $(lastword $(MAKEFILE_LIST)))

ifneq ($(KBUILD_EXTMOD),)
CONFIG_SWGUARD ?= m
CONFIG_SWGUARD_KUNIT_HELPER := m
ccflags-y += -I$(swguard-src)include
endif
ifneq ($(filter m,$(CONFIG_SWGUARD_KUNIT_TEST))$(SWGUARD_SELFTESTS),)
ccflags-y += -DSWGUARD_SUITES_ARE_MODULE
endif
CFLAGS_module/main.o += -DSWGUARD_VERSION='"$(shell cat $(swguard-src)VERSION)"'
ccflags-y += -I$(swguard-src)module -I$(obj)/module

swguard-borrowed-y := kallsyms
swguard-core-y := cause context earlier_calls hit module_list probe record reentry_log \
	refusal_log registry symbols task_table
swguard-types-y := btf catalog ctype nearest signature spelled
swguard-fields-y := base_parse cast comparison constant draft entry fetch fields filter \
	filter_parse operand parse path_parse term text type_parse typed variants
swguard-trace-y := hit_event
swguard-emit-y := emit gets refusal scope

ifdef CONFIG_PERF_EVENTS
swguard-borrowed-$(CONFIG_BPF_EVENTS) += bpf_busy
swguard-borrowed-$(CONFIG_EVENT_TRACING) += perf_frames
swguard-borrowed-$(CONFIG_KPROBE_EVENTS) += event_mutex
swguard-perf-y := event pmu sysfs
swguard-perf-$(CONFIG_EVENT_TRACING) += nesting sample storm
swguard-trace-$(CONFIG_EVENT_TRACING) += perf_users
swguard-trace-$(CONFIG_KPROBE_EVENTS) += fire format printer probe_event
endif

swguard-sources-y := callees caller created syntax
swguard-sources-$(CONFIG_TRACEPOINTS) += probe_list task_hooks tracepoint tracepoint_search
swguard-sources-$(CONFIG_KPROBES) += address copies decoy hazard kprobe kprobe_hit kprobe_site \
	off_switches
swguard-sources-$(CONFIG_KRETPROBES) += call_pools kretprobe refill return_site
swguard-sources-$(and $(CONFIG_KRETPROBES),$(CONFIG_TRACEPOINTS)) += reentry stack_site within
swguard-sources-$(CONFIG_LIVEPATCH) += livepatch
swguard-sources-$(CONFIG_FTRACE_SYSCALLS) += syscall syscall_clock syscall_name syscall_table sysret
swguard-sources-$(CONFIG_DYNAMIC_FTRACE) += call_site call_table function function_glob
ifeq ($(CONFIG_FTRACE_SYSCALLS)$(CONFIG_KPROBES),yy)
swguard-sources-$(CONFIG_DYNAMIC_FTRACE) += syscall_wrapper
endif

swguard-control-y := advice attach bind caret create error_log kind_list kprobe_events \
	module_notifier parse publish rebind scope transaction
swguard-control-$(CONFIG_KPROBES) += place
swguard-control-$(CONFIG_DEBUG_FS) += debugfs last_line probes_file reentries stats
ifdef CONFIG_PERF_EVENTS
swguard-control-$(CONFIG_KPROBE_EVENTS) += orphans
endif

obj-$(CONFIG_SWGUARD) += swguard.o
swguard-y := module/main.o $(foreach d,borrowed core types fields perf trace emit sources control, \
	$(swguard-$(d)-y:%=module/$(d)/%.o))

# A function probe on our own code would recurse before it reached the guard.
$(foreach o,$(filter-out %/decoy.o,$(swguard-y)),$(eval CFLAGS_REMOVE_$(o) += $(CC_FLAGS_FTRACE)))
$(foreach o,$(swguard-y),$(eval GCOV_PROFILE_$(o) := $(SWGUARD_GCOV)))

include $(swguard-src)kunit/Kbuild
ifdef SWGUARD_SELFTESTS
include $(swguard-src)scripts/selftests/modules/Kbuild
endif
ifdef SWGUARD_BENCH
include $(swguard-src)scripts/benchmarks/module/Kbuild
endif
include $(swguard-src)module/compat/Kbuild
