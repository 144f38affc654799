# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Copy a user's directory to a place where the rest of this machine is out of reach.

# files_lead_to TARGET DIR...: following a link to TARGET would come back to one of these.
files_lead_to() {
	local directory

	for directory in "${@:2}"; do
		[[ $directory/ != "${1%/}"/* ]] || return 0
	done
	return 1
}

# files_copy FROM TO [OUTER]...: FROM is a real path, and each OUTER is a directory whose copy is under
# way. Our own build directory and cache can be below FROM, and are left out.
#
# A link to something else in FROM stays a link, and so does one to nothing, to a device, to the
# kernel's files, or to a directory above. Any other is replaced by what it leads to.
files_copy() {
	local own=() directory links link target

	for directory in "$BUILD" "$CACHE" "${GUEST:-}"; do
		[[ ! -d $directory ]] || own+=(-samefile "$directory/" -prune -o)
	done
	mkdir -p "$2"
	(cd "$1" && find . -mindepth 1 "${own[@]}" ! -type s -print0 |
		tar -c --null --no-recursion --mode=u+w -T -) | tar -C "$2" -x --no-same-owner ||
		die "cannot copy all of $1"

	mapfile -d '' links < <(find "$2" -type l -printf '%P\0')
	for link in "${links[@]}"; do
		target=$(realpath -qe -- "$1/$link") || continue
		if [[ $target/ == "${1%/}"/* && (-e $2/${target#"$1"} || -L $2/${target#"$1"}) ]]; then
			ln -sfn -- "$(realpath -ms --relative-to="$(dirname "$1/$link")" -- "$target")" "$2/$link"
		elif [[ $(realpath -ms -- "$(readlink -- "$1/$link")")/ =~ ^/(proc|sys|dev)/ ]]; then
			continue
		elif [[ -f $target ]]; then
			cp --remove-destination --preserve=mode,timestamps -- "$target" "$2/$link"
			chmod u+w "$2/$link"
		elif [[ -d $target ]] && ! files_lead_to "$target" "$1" "${@:3}"; then
			rm "$2/$link"
			files_copy "$target" "$2/$link" "$1" "${@:3}"
		fi
	done
}
