# SPDX-License-Identifier: GPL-2.0
# Serves both an external build and a grafted tree.

swguard-src := $(dir $(lastword $(MAKEFILE_LIST)))

ifneq ($(KBUILD_EXTMOD),)
CONFIG_SWGUARD ?= m
CONFIG_SWGUARD_KUNIT_HELPER := m
ccflags-y += -I$(swguard-src)include
endif
CFLAGS_module/main.o += -DSWGUARD_VERSION='"$(shell cat $(swguard-src)VERSION)"'
ccflags-y += -I$(swguard-src)module -I$(obj)/module

core-objects := main advice attach change created emit kind loaded modules parse probe \
	record recursion registry symbols trace
obj-$(CONFIG_SWGUARD) += swguard.o
swguard-y := $(core-objects:%=module/%.o)
swguard-$(CONFIG_DEBUG_FS) += module/control.o module/debugfs.o module/stats.o
swguard-$(CONFIG_PERF_EVENTS) += module/alias.o module/listener.o module/pmu.o
ifdef CONFIG_PERF_EVENTS
swguard-$(CONFIG_EVENT_TRACING) += module/nesting.o module/sample.o module/storm.o
endif
swguard-$(CONFIG_TRACEPOINTS) += module/tracepoint.o
swguard-$(CONFIG_KPROBES) += module/decoy.o module/hazard.o module/kprobe.o \
	module/kprobe_site.o module/switches.o
swguard-$(CONFIG_KRETPROBES) += module/kretprobe.o
swguard-$(CONFIG_FTRACE_SYSCALLS) += module/syscall.o module/sysret.o module/syscall_name.o \
	module/syscall_table.o
swguard-$(CONFIG_DYNAMIC_FTRACE) += module/function.o module/traceable.o

# A function probe on our own code would recurse before it reached the guard.
$(foreach o,$(filter-out module/decoy.o,$(swguard-y)),$(eval CFLAGS_REMOVE_$(o) += $(CC_FLAGS_FTRACE)))
$(foreach o,$(swguard-y),$(eval GCOV_PROFILE_$(o) := $(SWGUARD_GCOV)))

include $(swguard-src)kunit/Kbuild
ifdef SWGUARD_SELFTESTS
include $(swguard-src)scripts/selftests/modules/Kbuild
endif
include $(swguard-src)module/compat/Kbuild
