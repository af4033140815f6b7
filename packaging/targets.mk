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
	find Kbuild VERSION dkms.conf module uapi -type f ! -name '.*' ! -name '*.o' ! -name probed.h \
		-exec cp --parents -t '$(dkms_source)' {} +
	cp -R -t '$(DESTDIR)$(DOCDIR)' *.md Documentation packaging/examples
	chmod -R go=rX '$(dkms_source)' '$(DESTDIR)$(DOCDIR)'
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
