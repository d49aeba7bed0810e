# SPDX-License-Identifier: MIT

deb-packages = build-essential debhelper lintian \
	$(shell sed -n '/^Build-Depends:/,/^Standards/s/^ \+\([a-z0-9.+-]\+\).*/\1/p' debian/control)

.PHONY: deb

## deb: the Debian packages, in O/deb
deb:
	@scripts/install-packages $(deb-packages)
	@debian/build-packages $(O)/deb
