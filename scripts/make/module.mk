# SPDX-License-Identifier: MIT

KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL ?= 6.12

dkmsdir ?= /usr/src/msgqueue-$(VERSION)
dkms-sources := Kbuild include/uapi/linux/msgqueue.h $(wildcard kmod/*.[ch] kmod/core/*.[ch])
dkms-files = $(foreach file,$(dkms-sources),$(file):$(dkmsdir)/$(file)) \
	$(O)/dkms.conf:$(dkmsdir)/dkms.conf

.PHONY: module install-dkms uninstall-dkms vm

## module [KDIR=]: msgqueue.ko, for the running kernel or the one in KDIR
module:
	@scripts/build-module $(KDIR) $(O)/module/host $(if $V,V=$V)
	@cp $(O)/module/host/msgqueue.ko $(O)/ && echo "built $(O)/msgqueue.ko"

$(O)/dkms.conf: debian/msgqueue-dkms.dkms Makefile
	$(call show,GEN) sed 's/.MODULE_VERSION./$(VERSION)/' $< >$@

## install-dkms [DESTDIR=]: install the module's sources for DKMS
install-dkms: $(O)/dkms.conf
	$(call install-each,install -D -m 644,$(dkms-files))

## uninstall-dkms [DESTDIR=]: remove what install-dkms wrote
uninstall-dkms:
	rm -f $(foreach pair,$(dkms-files),$(call to,$(pair)))
	[ ! -d $(call to,$(dkmsdir)) ] || find $(call to,$(dkmsdir)) -type d -empty -delete

## vm CMD= [KERNEL= VMFLAGS=]: run CMD in the VM, first building what it names in O
vm:
	$(if $(CMD),,$(error say what to run, as in: make vm CMD='cat /proc/modules'))
	$(if $(filter $(O)/%,$(CMD)),$(call with-packages,$(VM_PACKAGES),$(filter $(O)/%,$(CMD))))
	@scripts/install-packages $(VM_PACKAGES)
	@selftests/vm/run -k $(KERNEL) $(VMFLAGS) $(addprefix -f ,$(filter $(O)/%,$(CMD))) \
		-- sh -c $(call quote,$(CMD))
