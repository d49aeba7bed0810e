# SPDX-License-Identifier: MIT

KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL ?= 6.12

.PHONY: module vm

## module [KDIR=]: msgqueue.ko, for the running kernel or the one in KDIR
module:
	@scripts/build-module $(KDIR) $(O)/module/host $(if $V,V=$V)
	@cp $(O)/module/host/msgqueue.ko $(O)/ && echo "built $(O)/msgqueue.ko"

## vm CMD= [KERNEL= VMFLAGS=]: run CMD in the VM, first building what it names in O
vm:
	$(if $(CMD),,$(error say what to run, as in: make vm CMD='cat /proc/modules'))
	$(if $(filter $(O)/%,$(CMD)),$(call with-packages,$(VM_PACKAGES),$(filter $(O)/%,$(CMD))))
	@scripts/install-packages $(VM_PACKAGES)
	@selftests/vm/run -k $(KERNEL) $(VMFLAGS) $(addprefix -f ,$(filter $(O)/%,$(CMD))) \
		-- sh -c $(call quote,$(CMD))
