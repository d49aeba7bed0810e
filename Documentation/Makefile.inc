# SPDX-License-Identifier: MIT
#
# The manual, as HTML and as man pages. sphinx/ makes the reference from the
# headers with the kernel's kernel-doc script.

KERNEL_DOC ?= /usr/lib/linux-kbuild-6.1/scripts/kernel-doc
SPHINX_BUILD ?= sphinx-build

docs-packages := linux-kbuild-6.1 perl python3-sphinx
docs-dir := $(O)/manual
docs-libraries := $(O)/libmsgq.so $(O)/libmsgq-uring.so
docs-sources := $(shell find Documentation include -type f ! -name '*.pyc')

# $(call sphinx,BUILDER,SOURCE): build $(docs-dir)/BUILDER from nothing, since Sphinx
# warns only about the pages that it reads anew.
sphinx = rm -rf $(docs-dir)/$1 $(docs-dir)/$1.doctrees && \
	KERNEL_DOC=$(KERNEL_DOC) PYTHONDONTWRITEBYTECODE=1 $(SPHINX_BUILD) -q -W --keep-going \
	-b $1 -c Documentation -D version=$(VERSION) -D release=$(VERSION) \
	-d $(docs-dir)/$1.doctrees $2 $(docs-dir)/$1

$(docs-dir)/html.stamp: $(docs-sources)
	$(call show,SPHINX) $(call sphinx,html,Documentation) && touch $@

# The generated pages go into a copy of the manual.
$(docs-dir)/man.stamp: $(docs-sources)
	$(call show,SPHINX) rm -rf $(docs-dir)/source && cp -R Documentation $(docs-dir)/source && \
		$(call sphinx,man,-t manpages $(docs-dir)/source) && touch $@

TEST_PACKAGES += $(docs-packages) man-db
$(call exit-test,host,docs/html,test -s $(docs-dir)/html/api.html,$(docs-dir)/html.stamp)
$(call exit-test,host,docs/man,Documentation/check-man $(docs-dir)/man $(docs-libraries), \
	$(docs-dir)/man.stamp $(docs-libraries))

LINT_PACKAGES += flake8 mypy python3-sphinx python3-typeshed
LINT_CHECKS += lint-docs

.PHONY: docs man install-man uninstall-man lint-docs

## docs: the manual, as HTML
docs:
	$(call with-packages,$(docs-packages),$(docs-dir)/html.stamp)
	@echo 'open $(docs-dir)/html/index.html'

## man: the man pages
man:
	$(call with-packages,$(docs-packages),$(docs-dir)/man.stamp)

## install-man [PREFIX= DESTDIR=]: install the man pages
install-man: man
	for section in 1 3 4 7; do \
		install -D -m 644 -t $(call to,$(mandir))/man$$section \
			$(docs-dir)/man/man$$section/* || exit; \
	done

# Named from the headers, so that uninstalling needs no Sphinx.
documented-names = $(shell sed -nE 's/^ \* (struct |enum |typedef )?(msgq_\w+)(\(\))? - .*/\2/p' \
	include/msgq.h include/msgq/*.h)

uninstall: uninstall-man
uninstall-man:
	rm -f $(addprefix $(call to,$(mandir))/,man1/msgqctl.1 man4/msgqueue.4 man7/msgq.7 \
		$(documented-names:%=man3/%.3))

lint-docs:
	@flake8 --max-line-length 100 Documentation
	@mypy --strict --no-error-summary --cache-dir $(O)/lint/mypy Documentation/conf.py \
		Documentation/sphinx/*.py
