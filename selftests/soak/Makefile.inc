# SPDX-License-Identifier: GPL-2.0

$(call suite-programs,$(O),soak)
$(call suite-steps,$(O),soak,$(filter debug,$(KERNELS)))

TEST_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

# qemu-user refuses seccomp filters. It accepts MADV_WIPEONFORK and ignores it, so no
# child knows that it is one.
OMITTED_STEPS += host/arm64/lib/engine host/arm64/lib/fork

on-arm64 := MSGQ_ENGINE=embedded qemu-aarch64 -L /usr/aarch64-linux-gnu
arm64-engine-test := $(O)/arm64/selftests/lib/engine_test

$(call variant,$(O)/arm64,,aarch64-linux-gnu-gcc)
$(call suite-programs,$(O)/arm64,lib,libmsgq.a)
$(call suite-steps,$(O)/arm64,lib,host,arm64/,$(on-arm64))
$(call tap-test,host,arm64/lib/engine-without-seccomp,$(on-arm64) $(arm64-engine-test) \
	-T only_the_default_falls_back_and_only_if_absent_or_forbidden,$(arm64-engine-test))

TIME ?= 600
SEED ?= 1
SOAK_PLACES := debug kcsan 6.12-rt one-cpu

$(call tap-test,$(if $(filter run-soak,$(MAKECMDGOALS)),host),model/large, \
	selftests/model/run $(model-verifier) large,$(model-verifier))

.PHONY: soak run-soak

# The embedded engine never enters the module, and soak/run gives the fuzzer its time.
# A 32-bit caller changes only how addresses are read, so one kernel is enough for that.
soak: export OMITTED_STEPS = $(filter host/%,$(STEPS)) \
	$(SOAK_PLACES:=/embedded/%) $(SOAK_PLACES:=/fuzz/%) \
	$(addsuffix /32-bit/%,$(filter-out debug,$(SOAK_PLACES)))

## soak [TIME= SEED= ONLY=]: suites, faults and fuzzers on more kernels, with coverage
soak:
	$(call with-packages,$(TEST_PACKAGES) gcovr,KERNELS='$(SOAK_PLACES)' run-soak)

run-soak: $$(STEP_FILES) $(CORE_FUZZER) $(GUEST_FUZZER)
	$(file >$(O)/soak-plan)
	$(foreach step,$(STEPS),$(file >>$(O)/soak-plan,$(STEP_$(step))))
	@selftests/soak/run $(O)/soak-plan $(TIME) $(SEED) $(CORE_FUZZER) $(GUEST_FUZZER)
