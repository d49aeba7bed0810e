# SPDX-License-Identifier: GPL-2.0
#
# In each suite's directory, every NAME_test.c is a program, and the other C
# files are helpers that are linked into all of them.

suite-tests = $(basename $(sort $(wildcard selftests/$1/*_test.c)))
suite-helpers = $(filter-out %_test.c,$(wildcard selftests/$1/*.c))
test-name = $(1:selftests/%_test=%)
wrapper = $(WRAPPER_$(call test-name,$1))

# $(call suite-programs,DIR,SUITE[,ARCHIVES[,MORE SOURCES]])
suite-programs = $(foreach test,$(call suite-tests,$2), \
	$(call program,$1,$(test),$(test).c $(call suite-helpers,$2) $4,$3))

# $(call suite-steps,DIR,SUITE,PLACES,NAME PREFIX,COMMAND PREFIX[,MORE FILES])
suite-steps = $(foreach test,$(call suite-tests,$2), \
	$(call tap-test,$3,$4$(call test-name,$(test)),$5 $(call wrapper,$(test)) $1/$(test), \
		$(call wrapper,$(test)) $1/$(test) $6))

$(call suite-programs,$(O),lib,libmsgq.a)
$(call suite-steps,$(O),lib,host $(KERNELS),embedded/,MSGQ_ENGINE=embedded)
$(call suite-steps,$(O),lib,$(KERNELS),kernel/,MSGQ_ENGINE=kernel)
$(call suite-steps,$(O),lib,$(KERNELS),kernel-direct/,MSGQ_ENGINE=kernel-direct)

$(call suite-programs,$(O),ioctl)
$(call suite-steps,$(O),ioctl,$(KERNELS))

# Switching a tracepoint patches the scheduler.
WRAPPER_kernel/msgqctl_view := selftests/vm/on-one-cpu
WRAPPER_kernel/trace := selftests/vm/on-one-cpu

# A Makefile.inc under lib/ adds the tools that these tests run to KERNEL_SUITE_FILES.
$(call suite-programs,$(O),kernel,libmsgq.a)
$(call suite-steps,$(O),kernel,$(KERNELS),,MSGQ_ENGINE=kernel,$(KERNEL_SUITE_FILES))

# gcc 12's sanitizers cannot start where addresses have 32 random bits.
sanitized := MSGQ_ENGINE=embedded setarch -R

asan-flags := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
$(call variant,$(O)/asan,$(asan-flags))
$(O)/asan/selftests/%: private LDLIBS += -Wl,--wrap=_exit
$(call suite-programs,$(O)/asan,lib,libmsgq.a,selftests/leak_check.c)
$(call suite-steps,$(O)/asan,lib,host,asan/,UBSAN_OPTIONS=print_stacktrace=1 $(sanitized))

$(call variant,$(O)/tsan,-fsanitize=thread)
$(call suite-programs,$(O)/tsan,lib,libmsgq.a)
$(call suite-steps,$(O)/tsan,lib,host,tsan/, \
	TSAN_OPTIONS=halt_on_error=1:die_after_fork=0 $(sanitized))

TEST_PACKAGES += pkgconf
$(call exit-test,host,install/readme,selftests/readme-test,all)
