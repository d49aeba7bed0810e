# SPDX-License-Identifier: MIT

# $(call quote,TEXT): TEXT as one shell word.
quote = '$(subst ','\'',$1)'

# $(call show,VERB) starts a recipe line: it makes the target's directory and,
# unless V=1, prints one short line in place of the command.
show = $(if $(filter 1,$V),,@printf '  %-7s %s\n' $1 $(@:$(O)/%=%) && )mkdir -p $(@D) &&

# $(call update,COMMAND): write its output to the target only if that differs.
update = mkdir -p $(@D) && { $1 | cmp -s - $@ || $1 >$@; }

# $(call with-packages,PACKAGES,GOALS): install the missing Debian packages, then
# make GOALS on every CPU. Only a new make is sure to see what was installed.
with-packages = +@scripts/install-packages gcc libc6-dev $(sort $1) && \
	$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $2

# What building the module against a downloaded kernel takes, and booting it.
MODULE_PACKAGES := gcc-12 libelf1 libssl3 pahole xz-utils
VM_PACKAGES := $(MODULE_PACKAGES) busybox-static cpio qemu-system-x86

# The kernel's test harness and checkers.
LINUX_TOOLS := $(O)/linux-tools

$(LINUX_TOOLS): scripts/linux-source
	@mkdir -p $(@D) && tools=$$(scripts/linux-source tools) && ln -sfn "$$tools" $@
