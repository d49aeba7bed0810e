# SPDX-License-Identifier: MIT

FLAGS_lib/ := -fno-semantic-interposition -fno-plt
FLAGS_kmod/core/ := $(FLAGS_lib/)

$(call shared-library,libmsgq,0,$(LIB_SOURCES),lib/libmsgq.map)
ALL += $(O)/libmsgq.a

INSTALL_DATA += $(O)/libmsgq.a:$(libdir)/libmsgq.a \
	$(O)/lib/msgq.pc:$(pkgconfigdir)/msgq.pc \
	include/uapi/linux/msgqueue.h:$(includedir)/linux/msgqueue.h \
	$(foreach h,include/msgq.h $(wildcard include/msgq/*.h),$h:$(h:include/%=$(includedir)/%))
