# SPDX-License-Identifier: MIT

URING_SOURCES := $(sort $(wildcard lib/uring/*.c))
URING_OBJECTS := $(URING_SOURCES:%.c=$(O)/%.o)
URING_FLAGS = $(shell $(PKG_CONFIG) --cflags liburing)
URING_LIBS = $(shell $(PKG_CONFIG) --libs liburing)

TEST_PACKAGES += liburing-dev pkgconf
LINT_PACKAGES += liburing-dev pkgconf

FLAGS_lib/uring/ = $(URING_FLAGS)
LIBS_libmsgq-uring = $(URING_LIBS)
$(call shared-library,libmsgq-uring,0,$(URING_SOURCES),lib/uring/libmsgq-uring.map)
$(O)/libmsgq-uring.so.$(VERSION): $(O)/libmsgq.so

$(O)/libmsgq-uring.a: $(URING_OBJECTS)
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $^

ALL += $(O)/libmsgq-uring.a
INSTALL_DATA += $(O)/libmsgq-uring.a:$(libdir)/libmsgq-uring.a \
	$(O)/lib/uring/msgq-uring.pc:$(pkgconfigdir)/msgq-uring.pc
