# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# The cache of downloaded and built things, shared by every checkout.
# Delete it to move on to Debian's newest packages.

cache=$(realpath -m "${MSGQ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/msgqueue}")

# cached NAME COMMAND...: print the directory of entry NAME. If there is none,
# COMMAND first fills its working directory, which then becomes the entry by
# one rename, so that readers need no lock and never see half of it.
cached()
{
	local entry=$cache/$1

	shift
	[[ -d $entry ]] || (
		mkdir -p "$cache"
		exec 9>"$entry.lock"
		if ! flock -n 9; then
			say "waiting for another process to finish $entry"
			flock 9
		fi
		[[ ! -d $entry ]] || exit 0
		rm -rf "$entry.part"
		mkdir "$entry.part"
		cd "$entry.part" || exit
		"$@"
		mv "$entry.part" "$entry"
	) >&2
	echo "$entry"
}

# A short name for standard input, for entries that must follow their recipe.
digest()
{
	sha256sum | cut -c1-8
}

# Linux 6.12 is in the security suite, which a bare debootstrap does not list.
# Mirrors keep that beside the main archive.
missing_security_source()
{
	# shellcheck disable=SC2016 # these are apt's fields
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' | awk '
		$1 == "bookworm-security" { listed = 1 }
		$1 == "bookworm" && sub(/\/debian\/$/, "/debian-security", $2) { mirror = $2 }
		END { if (!listed && mirror) print "deb", mirror, "bookworm-security main" }'
}

# Point apt at fresh package lists of our own: the system's may be absent or
# name versions that have left the archive, and only root can update them.
private_apt()
{
	command -v apt-get >/dev/null || die "downloading a kernel needs Debian 12's apt-get"
	mkdir -p "$cache/apt/lists/partial"
	{
		[[ ! -f /etc/apt/sources.list ]] || cat /etc/apt/sources.list
		missing_security_source
	} >sources.list
	cat >apt.conf <<-END
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::State::Lists "$cache/apt/lists";
		Dir::Cache "$cache/apt";
		APT::Sandbox::User "$(id -un)";
	END
	export APT_CONFIG=$PWD/apt.conf
	flock "$cache/apt.lock" apt-get -qq update
}

# unpack PACKAGE...: download and extract here, installing nothing.
unpack()
{
	local deb

	say "downloading $*"
	apt-get -qq download "$@"
	for deb in *.deb; do
		dpkg -x "$deb" .
		rm "$deb"
	done
}
