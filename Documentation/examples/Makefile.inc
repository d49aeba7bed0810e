# SPDX-License-Identifier: MIT
#
# Each NAME.c is a program that "make test" runs, with the arguments in
# EXAMPLE_ARGS_NAME.

examples := $(basename $(wildcard Documentation/examples/*.c))
demo := $(O)/Documentation/examples/frames

# $(call example-test,PLACE,ENGINE,EXAMPLE)
example-test = $(call exit-test,$1,examples/$(notdir $3), \
	MSGQ_ENGINE=$2 $(O)/$3 $(EXAMPLE_ARGS_$(notdir $3)),$(O)/$3)

$(foreach example,$(examples), \
	$(call program,$(O),$(example),$(example).c,libmsgq.a) \
	$(call example-test,host,embedded,$(example)) \
	$(call example-test,$(lastword $(KERNELS)),kernel,$(example)))

.PHONY: examples demo vm-demo

## examples: the programs in Documentation/examples
examples: $(addprefix $(O)/,$(examples))

## demo: a frame loop, with and without a barrier
demo: $(demo)
	@$<

## vm-demo: the demo on the real module, in the VM
vm-demo:
	@$(MAKE) vm CMD='MSGQ_ENGINE=kernel $(demo)'
