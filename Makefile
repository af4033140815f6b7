# SPDX-License-Identifier: GPL-2.0-only
# The entry points. Kbuild describes the module, and Documentation/testing.md the tests.

KDIR ?= /lib/modules/$(shell uname -r)/build

all: module membwtop

module:
	@test -d '$(KDIR)' || { \
		echo 'No kernel headers in $(KDIR): install those of this kernel, or set KDIR.'; \
		echo '"make demo" and "make test" need none.'; exit 1; } >&2
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

membwtop:
	$(MAKE) -C userspace

guest-libraries:
	@scripts/need python3 libfdt1 libjson-c-dev libkmod-dev libncurses-dev libsmartcols-dev

demo: guest-libraries
	@selftests/demo

test: guest-libraries
	@selftests/run $(TESTS)

# The packages' tests need root. See Documentation/kernels.md.
test-full: guest-libraries
	@selftests/matrix --full

bench: guest-libraries
	@selftests/bench/run $(BENCH)

lint:
	@scripts/lint

# The emulator and its kernels are in ~/.cache/membw, and stay.
clean:
	$(RM) -r build
	$(RM) membw.* .membw.* .module-common.* Module.symvers .Module.* modules.order .modules.*
	find module \( -name '*.o' -o -name probed.h -o -name '.*.cmd' -o -name '.*.d' \) -delete

help:
	@echo 'make         build membw.ko for the running kernel (or KDIR), and build/membwtop'
	@echo 'make demo    show membwtop over a few workloads, on the emulated Xeon'
	@echo 'make test    run all tests and linters, or those named in TESTS'
	@echo 'make test-full   also on the other kernels and the debug kernel, and test the packages'
	@echo 'make bench   measure what membw costs, beside its peers'
	@echo 'make lint    run the linters alone'
	@echo 'make clean   remove what was built in this checkout'

include packaging/targets.mk

.PHONY: all module membwtop guest-libraries demo test test-full bench lint clean help
