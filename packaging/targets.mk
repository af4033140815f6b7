# SPDX-License-Identifier: GPL-2.0-only
# Installing and packaging, for the top Makefile. See Documentation/fleet.md.

PREFIX ?= /usr/local
DOCDIR ?= $(PREFIX)/share/doc/membw-dkms

release := membw-$(file < VERSION)
dkms_source = $(DESTDIR)/usr/src/$(release)

start prerequisites:
	+@PREFIX='$(PREFIX)' packaging/start $@

install: membwtop
	+@packaging/install

uninstall:
	@packaging/uninstall

# The files of each package, and nothing else.
install-module:
	install -d '$(dkms_source)' '$(DESTDIR)$(DOCDIR)'
	{ find module uapi -type f ! -name '.*' ! -name '*.o'; printf '%s\n' Kbuild VERSION dkms.conf; } | \
		tar -c --mode=go=rX -T - | tar -x --no-same-owner -C '$(dkms_source)'
	tar -c --mode=go=rX README.md Documentation -C packaging examples | \
		tar -x --no-same-owner -C '$(DESTDIR)$(DOCDIR)'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include' uapi/membw.h
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/lib/udev/rules.d' packaging/60-membw.rules
	install -D -m 644 packaging/membw.sysusers '$(DESTDIR)$(PREFIX)/lib/sysusers.d/membw.conf'

install-membwtop:
	$(MAKE) -C userspace install

dist deb rpm:
	@packaging/build $@

test-packages:
	@selftests/packages/run $(STAGES)

help: help-packaging
help-packaging:
	@echo 'make start   on a Xeon: install what is lacking, install membw through DKMS, and load it'
	@echo 'make install, make uninstall    membwtop and the module; they honour PREFIX and DESTDIR'
	@echo 'make deb, make rpm, make dist   packages or a tarball, in build/packages'
	@echo 'make test-packages              try all of these in a clean Debian; slow, and needs root'

.PHONY: start prerequisites install uninstall install-module install-membwtop dist deb rpm \
	test-packages help-packaging
