# SPDX-License-Identifier: GPL-2.0
# The targets that people type. Kbuild holds the object lists.

PREFIX ?= /usr/local

# A shell leaves the ~ of KDIR=~/linux alone if the argument is quoted, and some always do.
home = $(if $(filter ~/%,$(firstword $1)),$(HOME)$(patsubst ~%,%,$1),$1)

# Kbuild splits a path at a blank and reads a colon as a rule, and then complains of something else.
usable = $(if $(word 2,$1)$(findstring :,$1),$(error The kernel's build system cannot work in \
	a path with a space or a colon: $1),$1)

# Only a KDIR that was given names the kernel to test.
kdir = $(abspath $(call usable,$(call home,$(or $(KDIR),/lib/modules/$(shell uname -r)/build))))

# Kbuild, for this directory. Unless told otherwise it uses the compiler that built the kernel.
kbuild = $(if $(LLVM)$(filter command,$(origin CC)),,toolchain=$$(scripts/toolchain $(kdir)) &&) \
	$(MAKE) -C $(kdir) M=$(call usable,$(CURDIR)) $$toolchain

all:		## build swguard.ko against KDIR (default: the running kernel's headers)
	@test -e $(kdir)/Makefile || { echo "No kernel headers in $(kdir)." \
		"Install them, or name a built kernel with KDIR=." >&2; exit 1; }
	+@$(kbuild) modules

compile_commands.json: all	## the same, and a database for clangd; KDIR needs the kernel's source
	+@$(kbuild) $@

install: all	## install the modules, headers and Module.symvers (DESTDIR, PREFIX)
	@scripts/install $(CURDIR) $(kdir) "$(call home,$(DESTDIR))" "$(call home,$(PREFIX))"

demo:		## count real events with stock perf, on a stock Debian kernel in QEMU
experiment:	## sweep percpu_counter_add_batch() on Debian's 6.1, where it has a race, and on 6.12
shell:		## an interactive guest with the module, perf and trace-cmd (EXT, FILES, RESULTS, TOOL, GDB)
run:		## run SCRIPT=file in such a guest
	@scripts/shell --run
kunit:		## run the KUnit suites in QEMU (EXT=dir for yours)
test:		## run the KUnit suites and selftests in QEMU (ONLY=pattern, EXT=dir)
test-more:	## run selftests on Debian's own kernels, and test the Makefile and the scripts
matrix:		## test on every kernel, and print one table
lab:		## test scripts/conform on its specimens, gdb, git bisect, and each way to install
fresh:		## make demo and make test in a minimal Debian 12 and 13, and in a root without apt
torture:	## traffic, churn and hotplug all at once (MINUTES=10, SEED=n)
survey:		## probe every symbol that tracefs would refuse, and see that the kernel lives
bench:		## compare costs with perf, ftrace and BPF
coverage:	## line coverage of module/, by the kernel's gcov
lint:		## checkpatch, W=1, sparse, kernel-doc, shellcheck, flake8, mypy, and the rules of the layout
dist:		## a source tarball, in dist/
deb:		## a DKMS package, in dist/

scripted := demo experiment shell kunit test test-more matrix lab fresh torture survey bench coverage \
	lint dist deb
$(scripted):
	@scripts/$@

clean:		## remove what was built here; cached kernels stay
	rm -rf build dist compile_commands.json Module.symvers modules.order module/features.h \
		module/errno_names.h module/syscall_names.h
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '*.feature' -o -name '.*.cmd' -o -name '.*.d' \) \
		-exec rm {} +

help:		## this list
	@awk -F ':.*## ' '/^[a-z_.]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo 'Guests boot KERNEL=name, a tree to build with KSRC=dir, or KDIR=dir with KIMAGE=file.'

.PHONY: all install run clean help $(scripted)
