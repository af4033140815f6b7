# SPDX-License-Identifier: GPL-2.0-only
# Builds what runs in the guest. It is static, as a guest is slow to find libraries.

O ?= ../build
out := $(O)/selftests

CFLAGS ?= -O2
override CFLAGS += -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Werror \
		   -Wno-unused-parameter -Wno-missing-field-initializers
override CPPFLAGS += -D_GNU_SOURCE -I. -I../uapi -MMD -MP
override LDFLAGS += -static -pthread
override LDLIBS += -lm

multiarch = -idirafter /usr/include/$(shell $(CC) -print-multiarch)
library := $(wildcard lib/*.c) workloads/kernels.c workloads/mix.c workloads/switching.c
tests := $(patsubst %.c,$(out)/%,$(wildcard guest/*.c bench/*.c))
tools := $(out)/agent $(out)/workload $(out)/mixes $(out)/watch-processes

vpath samples/%.c ..

all: $(tests) $(tools) $(out)/compat32

$(tests): %: %.o
$(out)/agent: $(out)/runner/agent.o
$(out)/watch-processes: $(out)/samples/watch-processes.o
$(out)/workload $(out)/mixes: $(out)/%: $(out)/workloads/%.o

$(tests) $(tools): $(out)/library.a
	$(CC) $(LDFLAGS) -o $@ $(filter %.o,$^) $(out)/library.a $(LDLIBS)

$(out)/compat32: fixtures/compat32.c fixtures/compat32.h ../uapi/membw.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -m32 -ffreestanding -fno-pie -fno-stack-protector -nostdlib -static \
		-I../uapi $(multiarch) -o $@ $<

# Only the benchmarks need this peer, and with it clang and libbpf.
bpf-peer: $(out)/bpf-peer $(out)/bpf-peer.bpf

$(out)/bpf-peer: $(out)/bench/bpf-peer/loader.o
	$(CC) -o $@ $< -lbpf

$(out)/bpf-peer.bpf: bench/bpf-peer/hook.bpf.c bench/bpf-peer/hook.h
	clang -O2 -g -target bpf $(multiarch) -c -o $@ $<

$(out)/library.a: $(library:%.c=$(out)/%.o)
	$(RM) $@
	$(AR) rcs $@ $^

$(out)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

-include $(wildcard $(out)/*/*.d)

.PHONY: all bpf-peer
.DELETE_ON_ERROR:
