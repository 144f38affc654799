# SPDX-License-Identifier: GPL-2.0
# The programs that run in the guest. O is where they go; HARNESS has kselftest_harness.h.

top := ../..
native := $(filter gcc,$(CC))
CFLAGS := -O2 -g -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare -Wno-clobbered \
	-Wno-missing-field-initializers -Werror -fno-omit-frame-pointer -D_GNU_SOURCE -MMD -MP -pthread \
	-I$(top)/include -I$(top)/docs/example -Imodules -Ilib -isystem $(HARNESS)
LDFLAGS := -pthread $(if $(native),,-static)

# What needs libbpf is built for this machine's architecture only.
sources := $(filter-out %.bpf.c $(if $(native),,bpf.c bench.c),$(wildcard *.c))
programs := $(sources:%.c=$(O)/bin/%) $(if $(native),$(patsubst %.c,$(O)/bin/%.o,$(wildcard *.bpf.c)))
library := $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))

all: $(programs)

$(O)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

$(O)/bin/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	clang -target bpf -O2 -g -Wall -Werror -I/usr/include/$(shell gcc -print-multiarch) -c -o $@ $<

$(O)/bin/bench: $(patsubst %.c,$(O)/%.o,$(wildcard bench/*.c))
$(O)/bin/bpf $(O)/bin/bench: LDLIBS := -lbpf
$(O)/bin/%: $(O)/%.o $(library)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -s -o $@ $^ $(LDLIBS)

-include $(wildcard $(O)/*.d $(O)/*/*.d)

.SECONDARY:
.PHONY: all
