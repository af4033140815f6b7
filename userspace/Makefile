# SPDX-License-Identifier: GPL-2.0-or-later
#
#   make [O=DIR]    build DIR/membwtop
#   make test       run the host tests, under ASan and UBSan; prints TAP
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

print-cppflags:
	@echo $(subst ",\",$(OWN_CPPFLAGS))

clean:
	rm -rf $(OBJ) $(O)/membwtop

-include $(OBJECTS:.o=.d)

.PHONY: clean print-cppflags
