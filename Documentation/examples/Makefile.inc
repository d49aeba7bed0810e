# SPDX-License-Identifier: MIT
#
# Each NAME.c is a program that "make test" runs, with the arguments in
# EXAMPLE_ARGS_NAME. Only the examples that use them need GLib, libuv or C++.

examples := $(basename $(wildcard Documentation/examples/*.c))
cxx-example := Documentation/examples/lambdas
demo := $(O)/Documentation/examples/frames

example-packages := g++ libglib2.0-dev libuv1-dev pkgconf
TEST_PACKAGES += $(example-packages)
LINT_PACKAGES += $(example-packages)
LINT_CHECKS += lint-cxx-example

FLAGS_Documentation/examples/in_glib.c = \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags glib-2.0))
LIBS_Documentation/examples/in_glib = $(shell $(PKG_CONFIG) --libs glib-2.0)
FLAGS_Documentation/examples/in_libuv.c = $(shell $(PKG_CONFIG) --cflags libuv)
LIBS_Documentation/examples/in_libuv = $(shell $(PKG_CONFIG) --libs libuv)

ifeq ($(origin CXX),default)
CXX := $(CROSS_COMPILE)g++
endif
CXXFLAGS ?= -O2 -g
cxx-example-flags := -std=c++17 -Wall -Wextra -pthread -Iinclude

$(O)/$(cxx-example): $(cxx-example).cpp $(O)/libmsgq.a
	$(call show,CXX) $(CXX) $(CXXFLAGS) $(cxx-example-flags) $(CPPFLAGS) $(WERROR) \
		$(LDFLAGS) -MMD -MP -o $@ $< $(O)/libmsgq.a $(LDLIBS)

# $(call example-test,PLACE,ENGINE,EXAMPLE)
example-test = $(call exit-test,$1,examples/$(notdir $3), \
	MSGQ_ENGINE=$2 $(O)/$3 $(EXAMPLE_ARGS_$(notdir $3)),$(O)/$3)

$(foreach example,$(examples),$(call program,$(O),$(example),$(example).c,libmsgq.a))
$(foreach example,$(examples) $(cxx-example), \
	$(call example-test,host,embedded,$(example)) \
	$(call example-test,$(lastword $(KERNELS)),kernel,$(example)))

.PHONY: examples demo vm-demo lint-cxx-example

## examples: the programs in Documentation/examples
examples: $(addprefix $(O)/,$(examples) $(cxx-example))

## demo: a frame loop, with and without a barrier
demo: $(demo)
	@$<

## vm-demo: the demo on the real module, in the VM
vm-demo:
	@$(MAKE) vm CMD='MSGQ_ENGINE=kernel $(demo)'

lint-cxx-example: $(O)/lint/$(cxx-example).cpp.format
	@clang-tidy --quiet $(cxx-example).cpp -- $(cxx-example-flags) -fno-caret-diagnostics
