# SPDX-License-Identifier: GPL-2.0
#
# What packagers and the library's users rely on. The slow checks have goals of their own.

TEST_PACKAGES += abigail-tools clang cmake g++ lib32gcc-12-dev libc6-dev-i386 meson pkgconf

$(foreach name,abi compilers consumers headers install numbers, \
	$(call exit-test,host,packaging/$(name),selftests/packaging/$(name)-test))

.PHONY: abi-baseline test-deb test-in-tree

## abi-baseline: accept the present ABI as the one that "make test" guards
abi-baseline:
	@scripts/install-packages $(TEST_PACKAGES)
	@selftests/packaging/abi-test --refresh
	@selftests/packaging/numbers-test --refresh

## test-deb [KERNELS=]: build the packages, and run their module and programs in the VM
test-deb: deb
	@scripts/install-packages $(VM_PACKAGES)
	@selftests/packaging/deb-test $(O)/deb $(KERNELS)

## test-in-tree [KERNEL=]: run the selftests as part of a kernel tree's, in the VM
test-in-tree:
	@scripts/install-packages $(TEST_PACKAGES) rsync
	@selftests/packaging/in-tree-test $(KERNEL)
