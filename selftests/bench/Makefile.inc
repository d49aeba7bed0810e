# SPDX-License-Identifier: GPL-2.0

bench := $(O)/selftests/bench/bench
bench-cxx := $(wildcard selftests/bench/*.cpp)
bench-packages := android-libutils-dev g++ libasio-dev libevent-dev libglib2.0-dev libuv1-dev \
	pkgconf

bench-cxx-flags := -std=gnu++17 -DNDEBUG -Wall -Wextra -pthread -Iinclude \
	-isystem /usr/include/android
android-libdir = /usr/lib/$(shell $(CC) -print-multiarch)/android

FLAGS_selftests/bench/peer_glib.c = \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags glib-2.0))
LIBS_selftests/bench/bench = $(shell $(PKG_CONFIG) --libs glib-2.0 libevent_core libuv) \
	-levent_pthreads -L$(android-libdir) -Wl,-rpath,$(android-libdir) -lutils -lstdc++ -lm

$(call program,$(O),selftests/bench/bench,$(wildcard selftests/bench/*.c),libmsgq.a)
$(bench): $(bench-cxx:%.cpp=$(O)/%.o)

$(O)/%.o: %.cpp $(O)/flags
	$(call show,CXX) $(CXX) $(CFLAGS) $(bench-cxx-flags) $(CPPFLAGS) -MMD -MP -c -o $@ $<

.PHONY: bench

## bench [ROWS= PEERS= ROUNDS= WHERE=]: race the peers; WHERE is native or guest
bench:
	$(call with-packages,$(bench-packages) $(if $(filter native,$(WHERE)),,$(VM_PACKAGES)),$(bench))
	@KERNEL=$(KERNEL) selftests/bench/run $(or $(WHERE),both) $(bench) \
		$(addprefix -p ,$(PEERS)) $(addprefix -n ,$(ROUNDS)) $(ARGS) $(ROWS)

# The test of counts shares the benchmark's gauges, and sees each allocation.
$(O)/selftests/kernel/counts_test: \
	$(patsubst %,$(O)/selftests/bench/%.o,counters footprint util)
LIBS_selftests/kernel/counts_test = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc

LINT_PACKAGES += $(bench-packages)
bench-lint-files = $(filter $(bench-cxx),$(tree-files))
run-lint: $$(call stamps,format,$$(bench-lint-files)) $$(call stamps,tidy,$$(bench-lint-files))

$(O)/lint/%.cpp.tidy: %.cpp .clang-tidy $(wildcard selftests/bench/*.h)
	@clang-tidy --quiet $< -- $(bench-cxx-flags) -fno-caret-diagnostics
	$(call show,PASS) touch $@
