# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Fetch and unpack Debian packages of any suite, as any user, without
# installing them. Each suite has a private apt state in the cache.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
# The suite that has Debian's newest kernel and perf.
DEBIAN_NEWEST=trixie-backports

# debian_mirror main|security: the mirror that this machine is set up to use.
debian_mirror() {
	local suffix=

	[[ $1 == security ]] && suffix=-security
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="^(bullseye|bookworm|trixie|forky|sid|(old|un)?stable|testing)$suffix\$" '
			$1 ~ suite && $2 ~ /debian[^\/]*\/$/ { print $2; found = 1; exit }
			$1 ~ suite && !other { other = $2 }
			END { if (!found) print other }'
}

# Ubuntu has apt too, and can have somebody's repository with a suite named "stable". Asking apt
# takes half a second, which lists in the cache make needless.
debian_is_at_hand() {
	have apt-get && [[ -e $DEBIAN_KEYRING && (-e $CACHE/apt/bookworm/ready || $(debian_mirror main)) ]]
}

# debian_apt SUITE[:ARCH] apt-get|apt-cache ARGS...
debian_apt() {
	local state=$CACHE/apt/${1/:/-} arch=amd64

	[[ $1 == *:* ]] && arch=${1#*:}
	"$2" -o "Dir::Etc::sourcelist=$state/sources.list" \
		-o Dir::Etc::sourceparts=/dev/null -o Dir::Etc::preferencesparts="$state/none" \
		-o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status" \
		-o "Dir::Cache=$state" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch" \
		-o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none \
		-o APT::Default-Release= "${@:3}"
}

# debian_read_lists SUITE[:ARCH] MAIN [SECURITY]: from the mirrors at these addresses.
debian_read_lists() {
	local suite=${1%:*} key="[signed-by=$DEBIAN_KEYRING]"

	{
		echo "deb $key $2 $suite main"
		[[ $suite != *-backports ]] || echo "deb $key $2 ${suite%-backports} main"
		[[ ! ${3:-} || $suite == *-backports ]] || echo "deb $key $3 $suite-security main"
	} >"$CACHE/apt/${1/:/-}/sources.list"
	debian_apt "$1" apt-get update --error-on=any
}

# Some of our kernels are only in a security suite. Where apt has been given none, look beside
# the main archive, which is where mirrors that carry one keep it.
debian_find_lists() {
	if [[ $3 ]]; then
		debian_read_lists "$@"
	else
		debian_read_lists "$1" "$2" "${2%/}-security/" || debian_read_lists "$1" "$2"
	fi
}

debian_update() {
	local state=$CACHE/apt/${1/:/-} main security

	main=$(debian_mirror main)
	security=$(debian_mirror security)
	mkdir -p "$state"/{lists/partial,archives/partial,none}
	: >"$state/status"
	step "reading Debian's package list for $1" "$state/update.log" \
		debian_find_lists "$1" "$main" "$security"
	touch "$state/ready"
}

# Have the next run read this suite's lists again.
debian_forget() {
	rm -f "$CACHE/apt/${1/:/-}/ready"
}

# debian_lacks SUITE WHAT: lists that lack a package must not outlast the user's repair of apt.
debian_lacks() {
	local advice="Run the command again to read the package lists afresh."

	debian_forget "$1"
	[[ $1 == *-backports ]] || grep -q -- '-security main' "$CACHE/apt/${1/:/-}/sources.list" ||
		advice="Add Debian's security suite to apt's sources, and run the command again."
	die "Debian $1 has no $2. $advice"
}

# The lists are read once, so a warm cache needs no network and does not move.
debian_ready() {
	local state=$CACHE/apt/${1/:/-}

	[[ -e $state/ready ]] && return
	debian_is_at_hand || die "this needs packages of Debian $1, and apt knows no Debian mirror here"
	locked "$state" debian_update "$1"
}

# debian_version SUITE PACKAGE
debian_version() {
	debian_ready "$1"
	debian_apt "$1" apt-cache show --no-all-versions "$2" | sed -n 's/^Version: //p' | grep . ||
		debian_lacks "$1" "package $2"
}

# debian_depends SUITE PACKAGE REGEX: the dependencies whose names match.
debian_depends() {
	debian_ready "$1"
	debian_apt "$1" apt-cache depends "$2" | awk '/Depends:/ { print $2 }' | grep -E "$3" ||
		debian_lacks "$1" "package $2 that depends on one like $3"
}

# debian_newest SUITE REGEX: the package with the highest version in its name.
debian_newest() {
	debian_ready "$1"
	debian_apt "$1" apt-cache pkgnames | grep -E "$2" | sort -V | tail -n 1 | grep . ||
		debian_lacks "$1" "package like $2"
}

# debian_download SUITE DIR PACKAGE...
debian_download() {
	rm -rf "$2"
	mkdir -p "$2"
	(cd "$2" && debian_apt "$1" apt-get download "${@:3}") && return
	# Debian deletes superseded files, so the next run starts from fresh lists.
	debian_forget "$1"
	echo "Error: the package list may be out of date. Run the command again to refresh it."
	return 1
}

# debian_unpack SUITE DIR PACKAGE...
debian_unpack() {
	local deb

	step "downloading $3${4:+ and $(($# - 3)) more}" "$2/download.log" debian_download "$1" "$2/debs" "${@:3}"
	say "unpacking"
	for deb in "$2"/debs/*.deb; do
		dpkg-deb -x "$deb" "$2"
	done
	rm -r "$2/debs"
}

# debian_unpack_with_depends SUITE DIR PACKAGE: the package and all that it needs, once.
# DIR/ready lists them as NAME=VERSION.
debian_unpack_with_depends() {
	local wanted=$3 packages

	[[ -e $2/ready ]] && return
	[[ $1 != *-backports ]] || wanted+=/$1
	debian_ready "$1"
	packages=$(debian_apt "$1" apt-get -s install --no-install-recommends "$wanted" |
		awk '$1 == "Inst" { print $2 "=" substr($3, 2) }') || debian_lacks "$1" "package $3"
	# shellcheck disable=SC2046
	debian_unpack "$1" "$2" $(tac <<<"$packages")
	echo "$packages" >"$2/ready"
}
