# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Users' text files, which an editor may have saved with a byte-order mark, as UTF-16, or with CRLF.

# text_clean FILE: rewrite a copy that is ours as UTF-8 with LF. A file with NUL bytes is a program,
# or has an archive at its end, and a few CRs in a file of LF lines are there on purpose.
text_clean() {
	local -x LC_ALL=C
	local lines returns first

	case $(od -An -tx1 -N2 -- "$1") in
	' ff fe' | ' fe ff') iconv -f UTF-16 -t UTF-8 <"$1" >"$1.utf8" && cat "$1.utf8" >"$1" && rm "$1.utf8" ;;
	esac
	grep -qaP '\r|^\xef\xbb\xbf' "$1" && ! grep -qaP '\x00' "$1" || return 0
	sed -i $'1s/^\xef\xbb\xbf//' "$1"
	read -r lines < <(wc -l <"$1")
	returns=$(grep -ac $'\r$' "$1") || true
	IFS= read -r first <"$1" || true
	if ((!lines)); then
		sed -i 's/\r/\n/g' "$1"
	elif [[ $first == *$'\r' ]] || ((2 * returns >= lines)); then
		sed -i 's/\r$//' "$1"
	fi
}

# text_copy FROM TO: FROM can be a pipe, or - for standard input.
text_copy() {
	cat -- "$1" >"$2"
	text_clean "$2"
}
