# SPDX-License-Identifier: MIT
#
# "make help" lists the goals. Each part of the tree says what it builds,
# installs and tests in a Makefile.inc, using the lists and functions that
# scripts/make/ describes. Kbuild describes the module.

VERSION := 0.1.0

O ?= build
override O := $(patsubst $(CURDIR)/%,%,$(abspath $(O)))
export O

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all clean help FORCE

include scripts/make/functions.mk scripts/make/compile.mk scripts/make/test.mk
include lib/Makefile.inc $(sort $(wildcard lib/*/Makefile.inc))
include selftests/Makefile.inc $(sort $(wildcard selftests/*/Makefile.inc))
include $(wildcard Documentation/Makefile.inc Documentation/*/Makefile.inc debian/Makefile.inc)
include scripts/make/install.mk scripts/make/lint.mk scripts/make/module.mk

## all: the library and its tools (the default)
all: $(ALL)

## clean: remove the build directory, but not the cache
clean:
	$(if $(filter $(abspath $(O))/%,$(CURDIR)/),$(error O=$(O) holds the sources))
	rm -rf $(O)

## help: this list
help:
	@sed -n 's/^## //p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | \
		awk -F ': ' '{ printf "  %-34s %s\n", $$1, $$2 }'
	@echo
	@echo 'Variables: O (build directory), V=1 (show commands), CC, AR, CROSS_COMPILE,'
	@echo 'CPPFLAGS, CFLAGS, LDFLAGS, DESTDIR, PREFIX, bindir, libdir, includedir, mandir,'
	@echo 'MSGQ_CACHE (downloaded kernels; ~/.cache/msgqueue)'
