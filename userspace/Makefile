# SPDX-License-Identifier: GPL-2.0-or-later
#
#   make [O=DIR]    build DIR/membwtop
#   make test       run the host tests, under ASan and UBSan; prints TAP
#   make fuzz       fuzz the replay parser
#   make install    honours DESTDIR and PREFIX

O		?= ../build
PREFIX		?= /usr/local
BINDIR		?= $(PREFIX)/bin
DATADIR		?= $(PREFIX)/share
UNITDIR		?= $(PREFIX)/lib/systemd/system
PKG_CONFIG	?= pkg-config
CFLAGS		?= -O2 -g

VERSION		:= $(file < ../VERSION)
LIBRARIES	:= json-c libkmod ncursesw smartcols
OBJ		:= $(O)/userspace

SOURCES		:= $(wildcard *.c check/*.c formats/*.c screen/*.c sources/*.c)
OBJECTS		:= $(SOURCES:%.c=$(OBJ)/%.o)

# __SANE_USERSPACE_TYPES__ makes __u64 a long long on ppc64 too.
OWN_CPPFLAGS	= -I. -I../uapi -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ -DNCURSES_WIDECHAR=1 \
		  -DVERSION='"$(VERSION)"' $(LIBRARY_CFLAGS)
OWN_CFLAGS	:= -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes \
		   -Wno-unused-parameter -Wno-missing-field-initializers
LIBRARY_CFLAGS	:= $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I $(LIBRARIES)))
LIBS		:= $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lm
COMPILE		= $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS)

$(O)/membwtop: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(OBJ)/%.o: %.c Makefile ../VERSION
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

install: $(O)/membwtop
	install -D -m 755 -t $(DESTDIR)$(BINDIR) $<
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/man/man8 man/membwtop.8
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/man/man4 man/membw.4
	install -D -m 644 contrib/membwtop.bash \
		$(DESTDIR)$(DATADIR)/bash-completion/completions/membwtop
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/doc/membwtop/examples contrib/membw-alerts.yml
	install -D -m 644 -t $(DESTDIR)$(UNITDIR) contrib/membw-exporter.service
	sed -i 's|/usr/bin/membwtop|$(BINDIR)/membwtop|' $(DESTDIR)$(UNITDIR)/membw-exporter.service

# The tests link everything but main(). Each variant is a build of its own.
PARTS		:= $(filter-out $(OBJ)/main.o,$(OBJECTS))
UNIT_OBJECTS	:= $(patsubst %.c,$(OBJ)/%.o,$(wildcard tests/unit*.c))
CHECKED		:= $(abspath $(OBJ))/sanitized
SANITIZE	:= -O1 -g -Werror -fsanitize=address,undefined,fuzzer-no-link \
		   -fno-sanitize-recover=all
TEST_PACKAGES	:= clang libclang-rt-dev libcmocka-dev python3-pytest jq tmux mandoc \
		   gcc-12-powerpc64le-linux-gnu libc6-dev-ppc64el-cross qemu-user

$(OBJ)/unit: $(UNIT_OBJECTS) $(PARTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

# libFuzzer has no C header for its entry point.
$(OBJ)/tests/fuzz_replay.o: OWN_CFLAGS += -Wno-missing-prototypes
$(OBJ)/fuzz_replay: $(OBJ)/tests/fuzz_replay.o $(PARTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBS)

sanitized:
	@../scripts/need $(TEST_PACKAGES) >&2
	@$(MAKE) -s O=$(CHECKED) CC=clang CFLAGS='$(SANITIZE)' $(CHECKED)/membwtop \
		$(CHECKED)/userspace/unit $(CHECKED)/userspace/fuzz_replay >&2

test: sanitized
	@$(CHECKED)/userspace/unit
	@+tests/cross $(abspath $(OBJ))/ppc64el
	@BUILD=$(CHECKED) /usr/bin/python3 -B -m pytest --tb=short -p no:cacheprovider tests

# Until it is interrupted, or finds something.
fuzz: sanitized
	mkdir -p $(OBJ)/corpus
	cd $(OBJ) && $(CHECKED)/userspace/fuzz_replay corpus $(CURDIR)/tests/data

print-cppflags:
	@echo $(subst ",\",$(OWN_CPPFLAGS))

clean:
	rm -rf $(OBJ) $(O)/membwtop

-include $(OBJECTS:.o=.d) $(wildcard $(OBJ)/tests/*.d)

.PHONY: clean fuzz install print-cppflags sanitized test
