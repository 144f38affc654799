# SPDX-License-Identifier: GPL-2.0
# The selftests and the benchmark, as programs for the guest. Run make in this directory.
# O is where the programs go, and HARNESS is the directory that has kselftest_harness.h.

native := $(filter gcc,$(CC))
CFLAGS := -O2 -g -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-clobbered \
	-Wno-missing-field-initializers -Wno-unterminated-string-initialization \
	-Werror -fno-omit-frame-pointer -D_GNU_SOURCE -MMD -MP -pthread \
	-I../include -I../docs/example -Iselftests/modules -Iselftests/lib -isystem $(HARNESS)
LDFLAGS := -pthread $(if $(native),,-static)

objects = $(patsubst %.c,$(O)/%.o,$(filter-out %.bpf.c,$(wildcard $1/*.c)))

# Each .c file in selftests/ is one program. What needs libbpf is built for this machine's
# architecture only, and the benchmark for x86-64.
programs := $(filter-out bpf,$(basename $(notdir $(call objects,selftests))))
ifneq ($(native),)
programs += bpf bpf.bpf.o
ifeq ($(shell uname -m),x86_64)
programs += bench peers.bpf.o
endif
endif
vpath %.bpf.c selftests benchmarks

all: $(programs:%=$(O)/bin/%)

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

$(O)/bin/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	clang -target bpf -O2 -g -Wall -Werror -I/usr/include/$(shell gcc -print-multiarch) -c -o $@ $<

link = mkdir -p $(@D) && $(CC) $(LDFLAGS) -s -o $@ $^ $(LDLIBS)

$(O)/bin/bpf $(O)/bin/bench: LDLIBS := -lbpf
$(O)/bin/bench: $(call objects,benchmarks) $(call objects,selftests/lib)
	$(link)
$(O)/bin/%: $(O)/selftests/%.o $(call objects,selftests/lib)
	$(link)

-include $(wildcard $(O)/benchmarks/*.d $(O)/selftests/*.d $(O)/selftests/lib/*.d)

.SECONDARY:
.PHONY: all
