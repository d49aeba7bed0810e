# SPDX-License-Identifier: MIT
#
# A Makefile.inc adds FROM:TO pairs to INSTALL_DATA, INSTALL_PROGRAMS and
# INSTALL_LINKS.

PREFIX ?= /usr/local
bindir ?= $(PREFIX)/bin
libdir ?= $(PREFIX)/lib
includedir ?= $(PREFIX)/include
mandir ?= $(PREFIX)/share/man
pkgconfigdir ?= $(libdir)/pkgconfig
LDCONFIG ?= ldconfig

# The loader finds a library in /usr/local/lib only through its cache.
update-loader = $(if $(DESTDIR),,$(if $(filter /usr/%,$(libdir)),-$(LDCONFIG)))

from = $(firstword $(subst :, ,$1))
to = $(call quote,$(DESTDIR)$(lastword $(subst :, ,$1)))

# $(call install-each,COMMAND,PAIRS)
install-each = $(foreach pair,$2,$1 $(call from,$(pair)) $(call to,$(pair))$(newline))
define newline


endef

$(O)/%.pc: %.pc.in FORCE
	@$(call update,sed -e '/^# SPDX/d' \
		$(foreach name,VERSION PREFIX libdir includedir,-e 's|@$(name)@|$($(name))|') $<)

.PHONY: install install-lib uninstall

## install [PREFIX= DESTDIR=]: install everything but the module
install: all $(foreach pair,$(INSTALL_DATA) $(INSTALL_PROGRAMS),$(call from,$(pair)))
	$(call install-each,install -D -m 644,$(INSTALL_DATA))
	$(call install-each,install -D -m 755,$(INSTALL_PROGRAMS))
	$(call install-each,ln -sf,$(INSTALL_LINKS))
	$(update-loader)

library-only = $(filter-out include/msgq/uring.h:%, \
	$(filter $(O)/libmsgq.% libmsgq.% $(O)/lib/msgq.pc:% include/%,$1))

## install-lib [PREFIX= DESTDIR=]: build and install only libmsgq, which needs only libc
install-lib: $(foreach pair,$(call library-only,$(INSTALL_DATA)),$(call from,$(pair)))
	$(call install-each,install -D -m 644,$(call library-only,$(INSTALL_DATA)))
	$(call install-each,ln -sf,$(call library-only,$(INSTALL_LINKS)))
	$(update-loader)

## uninstall [PREFIX= DESTDIR=]: remove what install wrote
uninstall:
	rm -f $(foreach pair,$(INSTALL_DATA) $(INSTALL_PROGRAMS) $(INSTALL_LINKS),\
		$(call to,$(pair)))
	rmdir $(call to,$(includedir)/msgq) 2>/dev/null || true
	$(update-loader)
