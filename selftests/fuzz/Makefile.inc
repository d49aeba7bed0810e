# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += clang libclang-rt-dev liburing-dev
LINT_PACKAGES += liburing-dev

CORE_FUZZER := $(O)/libfuzzer/selftests/fuzz/core/fuzzer
GUEST_FUZZER := $(O)/selftests/fuzz/guest/fuzzer

$(call variant,$(O)/libfuzzer,$(asan-flags) -fsanitize=fuzzer,clang)
$(call program,$(O)/libfuzzer,selftests/fuzz/core/fuzzer,$(wildcard selftests/fuzz/core/*.c),libmsgq.a)
LIBS_selftests/fuzz/core/fuzzer = -Wl,--wrap=malloc,--wrap=getrandom
# Only the product's coverage guides the search.
$(O)/libfuzzer/selftests/%.o: private BASE_FLAGS += -fno-sanitize=fuzzer

$(call exit-test,host,fuzz/core,setarch -R $(CORE_FUZZER) -seed=1 -runs=10000 -max_len=512 \
	-len_control=0 -verbosity=0 -artifact_prefix=$(O)/,$(CORE_FUZZER))

$(call program,$(O),selftests/fuzz/guest/fuzzer,$(wildcard selftests/fuzz/guest/*.c))
LIBS_selftests/fuzz/guest/fuzzer = -luring

$(call exit-test,$(KERNELS),fuzz/guest,$(GUEST_FUZZER) -s 1 -n 100000,$(GUEST_FUZZER))
