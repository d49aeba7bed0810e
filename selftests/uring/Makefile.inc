# SPDX-License-Identifier: GPL-2.0
#
# Many hosts forbid io_uring, so these run in the guests. HOST_URING=1 runs what needs
# no module on the host too, and under the sanitizers.

FLAGS_selftests/uring/ = $(URING_FLAGS)
FLAGS_Documentation/examples/uring_copy.c = $(URING_FLAGS)
$(foreach program,$(call suite-tests,uring) Documentation/examples/uring_copy, \
	$(eval LIBS_$(program) = $$(URING_LIBS)))
$(O)/Documentation/examples/uring_copy: $(URING_OBJECTS)

uring-test-sources := $(call suite-helpers,lib) $(URING_SOURCES)
ring-test := selftests/uring/ring_test

$(call suite-programs,$(O),uring,libmsgq.a,$(uring-test-sources))
$(call suite-steps,$(O),uring,$(KERNELS),kernel/,MSGQ_ENGINE=kernel)
$(call tap-test,$(if $(HOST_URING),host) $(KERNELS),embedded/uring/ring, \
	MSGQ_ENGINE=embedded $(O)/$(ring-test),$(O)/$(ring-test))

$(call suite-programs,$(O)/asan,uring,libmsgq.a,$(uring-test-sources) selftests/leak_check.c)
$(call tap-test,$(if $(HOST_URING),host),asan/uring/ring, \
	$(sanitized) $(O)/asan/$(ring-test),$(O)/asan/$(ring-test))

OMITTED_STEPS += $(if $(HOST_URING),,host/examples/uring_copy)
