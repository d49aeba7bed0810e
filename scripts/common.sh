# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Sourced by every script: strict mode, messages and the top of the tree.

set -euo pipefail
shopt -s inherit_errexit nullglob

# shellcheck disable=SC2034
top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

# Print the comment that opens the calling script.
usage()
{
	sed -n '4,/^$/s/^# \?//p' "$0"
}

as_root()
{
	if ((EUID == 0)); then
		"$@"
	else
		command -v sudo >/dev/null || die "as root, please run: $*"
		sudo "$@"
	fi
}
