# SPDX-License-Identifier: MIT

msgqctl := $(O)/lib/msgqctl/msgqctl
msgqctl-modules := jansson libdw libtraceevent libtracefs
msgqctl-packages := g++ libdw-dev libjansson-dev libtraceevent-dev libtracefs-dev \
	libunistring-dev pkgconf
TEST_PACKAGES += $(msgqctl-packages)
LINT_PACKAGES += $(msgqctl-packages)

FLAGS_lib/msgqctl/ = -DVERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(msgqctl-modules)))
# libstdc++ has the demangler.
LIBS_lib/msgqctl/msgqctl = $(shell $(PKG_CONFIG) --libs $(msgqctl-modules)) -lunistring -lstdc++

$(call program,$(O),lib/msgqctl/msgqctl,$(wildcard lib/msgqctl/*.c) lib/snapshot.c)
ALL += $(msgqctl)
INSTALL_PROGRAMS += $(msgqctl):$(bindir)/msgqctl

# The program that msgqctl's tests inspect, with and without its symbols.
msgqctl-subject := selftests/kernel/msgqctl/subject
$(foreach name,$(msgqctl-subject) $(msgqctl-subject)-stripped, \
	$(call program,$(O),$(name),$(msgqctl-subject).c selftests/kernel/guest.c,libmsgq.a))
FLAGS_$(msgqctl-subject).c := -g
LIBS_$(msgqctl-subject)-stripped := -s
$(foreach test,msgqctl_why msgqctl_view trace, \
	$(eval LIBS_selftests/kernel/$(test)_test = $$(shell $$(PKG_CONFIG) --libs jansson)))
KERNEL_SUITE_FILES += $(msgqctl) $(O)/$(msgqctl-subject) $(O)/$(msgqctl-subject)-stripped
