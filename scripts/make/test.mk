# SPDX-License-Identifier: MIT
#
# A Makefile.inc adds Debian packages to TEST_PACKAGES, and steps with
#
#   $(call tap-test,PLACES,NAME,COMMAND,FILES)   COMMAND prints TAP
#   $(call exit-test,PLACES,NAME,COMMAND,FILES)  its exit status is one result
#
# FILES are built first and copied into the guest. A place is "host" or a kernel;
# for another kind of guest, set VM_<place> to options of selftests/vm/run. All
# the steps of a place share one boot. OMITTED_STEPS names, as PLACE/NAME, steps that
# a later Makefile.inc adds and that must not run.

KERNELS ?= 6.1 6.12
VM_one-cpu := -k 6.12 -c 1
TEST_PACKAGES := $(VM_PACKAGES)

tap-test = $(call add-steps,tap,$1,$2,$3 $(ARGS),$4)
exit-test = $(call add-steps,exit,$1,$2,$3,$4)

# A step is chosen when its PLACE/NAME contains every word of ONLY.
unmatched = $(strip $(foreach word,$(ONLY),$(if $(findstring $(word),$1),,$(word))))
unwanted = $(call unmatched,$1)$(filter $(OMITTED_STEPS),$1)
add-steps = $(foreach place,$2,$(if $(call unwanted,$(place)/$3),,$(eval $(value add-step))))
define add-step
STEPS := $(STEPS) $(place)/$3
STEP_$(place)/$3 := $(place)|$(or $(VM_$(place)),-k $(place))|$1|$3|$5|$4
STEP_FILES := $(STEP_FILES) $5
endef

.PHONY: test run-tests list-tests

## test [ONLY= ARGS= KERNELS=]: every test, or those whose name has each word of ONLY
test:
	$(call with-packages,$(TEST_PACKAGES),WERROR=-Werror run-tests)

## list-tests [ONLY=]: the names of the tests
list-tests:
	@printf '%s\n' $(sort $(STEPS))

run-tests: $$(STEP_FILES) $(O)/flags
	$(file >$(O)/test-plan)
	$(foreach step,$(STEPS),$(file >>$(O)/test-plan,$(STEP_$(step))))
	@selftests/run-tests $(O)/test-plan
