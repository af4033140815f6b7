# SPDX-License-Identifier: GPL-2.0-only
# Tests of the module's pure arithmetic, compiled for the host with sanitizers.

O ?= ../../build
program := $(O)/host/attribution
sources := attribution.c ../../module/attribution.c ../lib/tap.c ../lib/system.c

test: $(program)
	@$(program)

$(program): $(sources) ../../module/attribution.h $(wildcard include/linux/*.h ../lib/*.h)
	@mkdir -p $(@D)
	$(CC) -O2 -g -std=gnu11 -Wall -Wextra -Wno-unused-parameter -Werror -D_GNU_SOURCE -pthread \
		-fsanitize=address,undefined -fno-sanitize-recover=all -I.. -Iinclude \
		-o $@ $(sources) -lm

.PHONY: test
