# SPDX-License-Identifier: MIT
#
# Sources and scripts are found by looking. A Makefile.inc may add Debian packages
# to LINT_PACKAGES and targets of its own to LINT_CHECKS. A stamp for each file
# and tool records a pass.

LINT_PACKAGES += $(MODULE_PACKAGES) clang-format clang-tidy perl shellcheck sparse

tree-files := $(shell find $(or $(FILES),$(filter-out $(O) build,$(wildcard * .ci))) \
	-name .git -prune -o -type f ! -name '*.mod.c' -print)
tree-files := $(patsubst $(CURDIR)/%,%,$(abspath $(tree-files)))
c-files := $(filter %.c %.h,$(filter-out debian/%,$(tree-files)))
kernel-files := $(filter kmod/% include/uapi/%,$(c-files))
user-files := $(filter-out $(kernel-files),$(c-files))
user-sources := $(filter %.c,$(user-files) $(filter kmod/core/%,$(c-files)))
shell-files = $(shell grep -lIE '^#(!/bin/(ba)?sh| shellcheck shell=)' /dev/null \
	$(filter-out %.rst %.md debian/%/%,$(tree-files)))

stamps = $(patsubst %,$(O)/lint/%.$1,$2)

.PHONY: lint run-lint lint-module format

## lint [FILES=]: checkpatch, sparse, clang-tidy, clang-format and shellcheck
lint:
	$(call with-packages,$(LINT_PACKAGES),--keep-going --output-sync run-lint)

run-lint: $(if $(kernel-files),lint-module) $(if $(FILES),,$(LINT_CHECKS)) \
	$(call stamps,checkpatch,$(kernel-files)) $(call stamps,format,$(user-files)) \
	$(call stamps,tidy,$(user-sources)) $(call stamps,shellcheck,$(shell-files))

# C=1 checks what gets compiled, and Kbuild deletes an object that fails.
lint-module:
	@kernel=$$(selftests/vm/kernel 6.12) && scripts/build-module "$$kernel/build" \
		$(O)/module/lint W=1 KCFLAGS=-Werror C=1 CF=-Wsparse-error

# Trace events have a layout of their own throughout the kernel.
$(O)/lint/kmod/trace.h.checkpatch: CHECKPATCH := --ignore PARENTHESIS_ALIGNMENT,OPEN_ENDED_LINE
$(O)/lint/%.checkpatch: % | $(LINUX_TOOLS)
	@$(LINUX_TOOLS)/scripts/checkpatch.pl --no-tree --strict --terse --show-types \
		$(CHECKPATCH) --file $<
	$(call show,PASS) touch $@

$(O)/lint/%.format: % .clang-format
	@clang-format --dry-run --Werror $<
	$(call show,PASS) touch $@

# The compiler goes first, for its own warnings and for the list of headers.
$(O)/lint/%.tidy: % $(wildcard .clang-tidy */.clang-tidy */*/.clang-tidy) | $(LINUX_TOOLS)
	@mkdir -p $(@D) && $(CC) -O2 $(call source-flags,$<) -Werror -MMD -MP -MT $@ -MF $@.d \
		-S -o /dev/null $<
	@clang-tidy --quiet $< -- $(call source-flags,$<) -fno-caret-diagnostics
	$(call show,PASS) touch $@

$(O)/lint/%.shellcheck: % $(wildcard scripts/*.sh)
	@shellcheck --external-sources --source-path=SCRIPTDIR:. $<
	$(call show,PASS) touch $@

## format [FILES=]: reformat the userspace sources
format:
	$(if $(user-files),clang-format -i $(user-files))
