# SPDX-License-Identifier: GPL-2.0
# Builds against a swguard that "make install" or the DKMS package put under PREFIX.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
release = $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h)
symvers = $(firstword $(wildcard $(addprefix $(PREFIX)/lib/swguard/$(release)/,Module.symvers */Module.symvers)))

modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) SWGUARD_INCLUDE=$(PREFIX)/include \
		KBUILD_EXTRA_SYMBOLS=$(symvers) $@

.PHONY: modules clean
