# SPDX-License-Identifier: GPL-2.0
#
# The suite again, as 32-bit programs on the 64-bit kernel. gcc-multilib would
# supply asm/, but it conflicts with every cross compiler.

TEST_PACKAGES += libc6-dev-i386 lib32gcc-12-dev

$(call variant,$(O)/m32,-m32 -idirafter /usr/include/x86_64-linux-gnu)
$(call suite-programs,$(O)/m32,ioctl)
$(call suite-steps,$(O)/m32,ioctl,$(KERNELS),32-bit/)
