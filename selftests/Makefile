# SPDX-License-Identifier: GPL-2.0
#
# For this directory as a kernel tree's tools/testing/selftests/msgqueue, against
# an installed libmsgq. "make test" uses Makefile.inc instead.

# The kernel suite needs the project's own guest.
suites := lib ioctl

# The kernel's runner wants one flat directory: lib/a_test.c becomes lib_a_test.
TEST_GEN_PROGS := $(subst /,_,$(basename $(wildcard $(suites:%=%/*_test.c))))

CFLAGS += -std=gnu11 -O2 -g -Wall -pthread -I.. $(shell pkg-config --cflags msgq)
LDLIBS += $(shell pkg-config --libs msgq)

include ../lib.mk

define suite-rule
$(OUTPUT)/$1_%: $1/%.c $(filter-out %_test.c,$(wildcard $1/*.c))
	$$(LINK.c) $$^ $$(LDLIBS) -o $$@
endef
$(foreach suite,$(suites),$(eval $(call suite-rule,$(suite))))
