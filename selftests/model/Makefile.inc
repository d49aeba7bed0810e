# SPDX-License-Identifier: GPL-2.0

TEST_PACKAGES += spin

model-verifier := $(O)/selftests/model/verifier

# Every step of the model touches shared state, so partial order reduction gains
# nothing. MEMLIM, in MB, makes a search that outgrows the machine fail cleanly.
$(model-verifier): $(wildcard selftests/model/*.pml)
	$(call show,SPIN) cd $(@D) && spin -a $(CURDIR)/selftests/model/protocol.pml && \
		gcc -O1 -w -DSAFETY -DNOREDUCE -DMEMLIM=3072 -o $(@F) pan.c

$(foreach set,small mistake, \
	$(call tap-test,host,model/$(set),selftests/model/run $(model-verifier) $(set),$(model-verifier)))

.PHONY: model-soak run-model-soak

## model-soak: check the protocol's model in its large scenarios
model-soak:
	$(call with-packages,spin,run-model-soak)

run-model-soak: $(model-verifier)
	@selftests/model/run $< large
