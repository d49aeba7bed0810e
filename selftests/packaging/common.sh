# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the packaging tests: a scratch directory, and a packager's build.

. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

cd "$top" || exit
# shellcheck disable=SC2034
here=$top/selftests/packaging
builds=$(realpath -m "${O:-build}")/packaging
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS DESTDIR PREFIX bindir libdir includedir mandir pkgconfigdir

# build COMPILER [MAKE ARGUMENT]...: with a distribution's flags, and no kernel in reach.
build()
{
	local compiler=$1

	shift
	make -s "-j$(nproc)" "O=$builds/$compiler" "CC=$compiler" WERROR=-Werror \
		CFLAGS='-O2 -g -fstack-protector-strong -Wformat-security' \
		CPPFLAGS=-D_FORTIFY_SOURCE=2 LDFLAGS=-Wl,-z,now \
		KDIR=/dev/null/kernel MSGQ_CACHE=/dev/null/cache "$@" >/dev/null
}

# Install under the scratch directory, where pkg-config and the loader then look.
install_privately()
{
	build gcc install "PREFIX=$scratch/prefix"
	export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig LD_LIBRARY_PATH=$scratch/prefix/lib
}
