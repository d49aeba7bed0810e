# SPDX-License-Identifier: MIT
#
# Userspace. DIR/NAME.c becomes $(O)/DIR/NAME.o. A Makefile.inc may set:
#
#   ALL                     what a plain "make" builds
#   FLAGS_DIR/, FLAGS_FILE  more flags for compiling and linting those sources
#   LIBS_DIR/NAME           more libraries for that program

ifeq ($(origin CC),default)
CC := $(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,cc)
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
CFLAGS ?= -O2 -g

BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -pthread -fvisibility=hidden -fPIC \
	-Iinclude -Iinclude/uapi -Ikmod
HARNESS_FLAGS := -isystem $(LINUX_TOOLS)/tools/testing/selftests

LIB_SOURCES := $(sort $(wildcard lib/*.c kmod/core/*.c))

# $(call source-flags,FILE)
source-flags = $(BASE_FLAGS) $(if $(filter selftests/%,$1),$(HARNESS_FLAGS)) \
	$(FLAGS_$(dir $1)) $(FLAGS_$1)

# $(call variant,DIR,FLAGS[,COMPILER]): let any object or program, and libmsgq.a,
# also be built under DIR, with more flags for compiling and linking.
variant = $(eval $(call variant-rules,$1,$2,$(or $3,$$(CC))))
define variant-rules
COMPILER_$1 = $3 $$(CFLAGS) $2

$1/%.o: %.c $1/flags | $$$$(if $$$$(findstring selftests/,$$$$*),$(LINUX_TOOLS))
	$$(call show,CC) $$(COMPILER_$1) $$(call source-flags,$$<) $$(CPPFLAGS) $$(WERROR) \
		-MMD -MP -c -o $$@ $$<

$1/libmsgq.a: $(LIB_SOURCES:%.c=$1/%.o) $1/flags
	$$(call show,AR) rm -f $$@ && $$(AR) rcs $$@ $$(filter %.o,$$^)

# What else should cause a rebuild when it changes.
$1/flags: FORCE
	@$$(call update,echo $$(call quote,$$(COMPILER_$1) $$(CPPFLAGS) $$(LDFLAGS) \
		$(CURDIR) $(LIB_SOURCES)))
endef

# $(call program,DIR,NAME,SOURCES[,ARCHIVES]): link DIR/NAME, in $(O) or a variant.
program = $(eval $(call program-rules,$1,$2,$3,$4))
define program-rules
$1/$2: $(patsubst %.c,$1/%.o,$3) $(addprefix $1/,$4)
	$$(call show,LD) $$(COMPILER_$1) -pthread $$(LDFLAGS) -o $$@ \
		$$(filter %.o,$$^) $$(filter %.a,$$^) $$(LIBS_$2) $$(LDLIBS)
endef

# $(call shared-library,NAME,SOVERSION,SOURCES,MAP): $(O)/NAME.so and its links.
shared-library = $(eval $(call shared-library-rules,$1,$2,$3,$4))
define shared-library-rules
$(O)/$1.so.$(VERSION): $(patsubst %.c,$(O)/%.o,$3) $4 $(O)/flags
	$$(call show,LD) $$(COMPILER_$(O)) -pthread $$(LDFLAGS) -shared -o $$@ \
		-Wl,-soname,$1.so.$2,--version-script,$4,-z,defs,-z,nodelete \
		$$(filter %.o %.so,$$^) $$(LIBS_$1) $$(LDLIBS)

$(O)/$1.so: $(O)/$1.so.$(VERSION)
	@ln -sf $$(<F) $$@.$2 && ln -sf $$(@F).$2 $$@

ALL += $(O)/$1.so
INSTALL_DATA += $(O)/$1.so.$(VERSION):$$(libdir)/$1.so.$(VERSION)
INSTALL_LINKS += $1.so.$(VERSION):$$(libdir)/$1.so.$2 $1.so.$2:$$(libdir)/$1.so
endef

$(call variant,$(O))

# Kbuild's own dependency files start with a dot.
-include $(shell find $(O) -name '[!.]*.d' -type f 2>/dev/null)
