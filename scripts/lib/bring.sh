# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bring into a guest what a user's programs need to run there: their libraries, the interpreter
# of each script, and the commands that a shell script calls.
#
# Each command gets a name in /usr/local/bin, which is first in the PATH of the user's script.
# guest/session links it into /bin too, unless Busybox has that name.

declare -A BROUGHT=()
# In the guest, these directories are all /bin, which is Busybox's.
BRING_SYSTEM_PATH='^(/usr)?/s?bin/[^/]*$'

# Print each word of a shell script that stands where a command would. That is a guess: a word too
# many costs a copy, and one too few is for --tool.
bring_find_commands() {
	LC_ALL=C awk '
		BEGIN {
			before = "^(if|then|elif|else|while|until|do|time|exec|command|env|xargs|nice|nohup|" \
				"setsid|timeout|taskset|chrt|stdbuf|-.*|[0-9].*|[A-Za-z_][A-Za-z0-9_]*=.*)$"
		}
		{
			sub(/(^|[ \t])#.*/, "")
			gsub(/ -- | -exec | -c ["\047]/, ";")
			parts = split($0, part, /[;|&(){}`!]/)
			for (p = 1; p <= parts; p++) {
				words = split(part[p], word, " ")
				for (w = 1; w <= words; w++) {
					sub(/["\047]$/, "", word[w])
					if (word[w] ~ /^(\/.*bin\/)?[A-Za-z][-A-Za-z0-9_.+]*$/ && !seen[word[w]]++)
						print word[w]
					if (word[w] !~ before)
						break
				}
			}
		}' "$1"
}

# bring_directories DIR...: an interpreter's own library, to the same place in the guest.
bring_directories() {
	local directory objects

	for directory; do
		[[ $directory == /* && -d $directory && ! ${BROUGHT[$directory/]:-} ]] || continue
		BROUGHT[$directory/]=1
		mkdir -p "$GUEST/root/$directory"
		tar -C "$directory" -c --mode=u+w --exclude={./site-packages,./test,./config-*,'*.opt-?.pyc','*.pod'} . |
			tar -C "$GUEST/root/$directory" -x --no-same-owner
		mapfile -d '' objects < <(find "$GUEST/root/$directory" -name '*.so' -printf "$directory/%P\0")
		guest_add_libraries "${objects[@]}"
	done
}

# bring_from_debian NAME: for a guest of another architecture.
bring_from_debian() {
	local root=$CACHE/arm64/$1 directory object

	guest_add_tool "$1" "$1"
	for directory in "$root"/usr/{lib/python3.*,lib/*/perl*,share/perl*}; do
		[[ $1 =~ ^(python|perl) ]] || break
		(cd "$root" && cp -a --parents -t "$GUEST/root" "${directory#"$root/"}")
		while read -r object; do
			guest_add_unpacked "$root" "$object" "$(dirname "${object#"$root/"}")" lib
		done < <(find "$directory" -name '*.so')
	done
}

# bring_link COPY PATH: the first program of a name keeps it.
bring_link() {
	mkdir -p "$GUEST/root/${2%/*}"
	[[ -e $GUEST/root/$2 ]] || ln -sr "$1" "$GUEST/root/$2"
}

# bring_command NAME|PATH: fails if this machine has no such program.
bring_command() {
	local name=${1##*/} program copy library=()

	[[ ! ${BROUGHT[$1]:-} ]] || return 0
	if ! kernel_is_native; then
		bring_from_debian "$name"
		BROUGHT[$1]=1
		return
	fi
	program=$(type -P -- "$1") && [[ -f $program ]] || return 1
	BROUGHT[$1]=1
	case $name in
	python | python[0-9] | python[0-9].*[0-9])
		# The name may be that of a version manager's script.
		mapfile -t library < <("$program" -Ic 'import sys, sysconfig
print(sys.executable, sysconfig.get_path("stdlib"), sysconfig.get_config_var("DESTSHARED"), sep="\n")')
		program=${library[0]:-$program} library=("${library[@]:1}")
		;;
	perl) mapfile -t library < <("$program" -le 'print for @INC') ;;
	esac
	bring_directories "${library[@]}"

	# A program may look for its other files by its own path, so it keeps that, or one as deep.
	program=$(realpath -- "$program")
	copy=$GUEST/root$program
	[[ ! $program =~ $BRING_SYSTEM_PATH ]] || copy=$GUEST/root/usr/hostbin/${program##*/}
	install -D -m 755 "$program" "$copy"
	bring_link "$copy" "/usr/local/bin/$name"
	[[ $1 != /* || $1 =~ $BRING_SYSTEM_PATH ]] || bring_link "$copy" "$1"
	if is_binary "$program"; then
		guest_add_libraries "$program"
	else
		text_clean "$copy"
		bring_for_script "$copy"
	fi
}

# bring_in_place NAME|PATH: the same, also in /bin, where it then hides a command of Busybox's.
bring_in_place() {
	bring_command "$1" || return
	! kernel_is_native || ln -sfn "/usr/local/bin/${1##*/}" "$GUEST/root/bin/${1##*/}"
}

# bring_interpreter_of SCRIPT: print what its #! line runs. For env that is env, and then the command.
bring_interpreter_of() {
	local words word

	[[ $(head -c 2 -- "$1" | tr -d '\0') == '#!' ]] || return 0
	read -ra words < <(head -n 1 -- "$1" | cut -c3-) || true
	[[ ${words[0]:-} ]] || return 0
	echo "${words[0]}"
	[[ ${words[0]} == */env ]] || return 0
	for word in "${words[@]:1}"; do
		word=${word#-S}
		[[ ! $word || $word == -* || $word == *=* ]] || { echo "$word" && return; }
	done
}

bring_is_busybox_shell() {
	[[ $1 =~ ^((/usr)?/bin/)?(sh|ash|busybox)$ ]]
}

# bring_is_in_guest INTERPRETER
bring_is_in_guest() {
	bring_is_busybox_shell "$1" || [[ $1 == /files/* ]]
}

# bring_for_script SCRIPT: fails if this machine lacks its interpreter.
bring_for_script() {
	local interpreter=sh interpreters own='perf trace-cmd pahole busybox sh' word

	mapfile -t interpreters < <(bring_interpreter_of "$1")
	for interpreter in "${interpreters[@]}"; do
		bring_is_in_guest "$interpreter" || { [[ $interpreter == */env ]] && ! kernel_is_native; } ||
			bring_in_place "$interpreter" || return
	done
	[[ $interpreter == *sh ]] && kernel_is_native || return 0
	# A script for another shell expects this machine's grep or sed, and not Busybox's.
	! bring_is_busybox_shell "$interpreter" || own+=" $(busybox --list | xargs)"
	for word in $(bring_find_commands "$1"); do
		[[ " $own " == *" ${word##*/} "* ]] || bring_command "$word" || true
	done
}

# bring_for_files DIR: for the programs in a directory of the guest. One that this machine could not
# run either is no error, as the user's script need not call it.
bring_for_files() {
	local file binaries=() start LC_ALL=C

	while IFS= read -rd '' file; do
		IFS= read -rd '' -n 5 start <"$file" || true
		if [[ $start == $'\177ELF'* ]]; then
			binaries+=("$file")
		elif [[ $start =~ ^($'\xef\xbb\xbf')?'#!' || $file == *.sh ]]; then
			# Any other file is data, and keeps each of its bytes.
			[[ $start != *'#!'* ]] || text_clean "$file"
			if kernel_is_native; then
				bring_for_script "$file" || true
			elif [[ -x $file ]]; then
				(bring_for_script "$file") || true
			fi
		fi
	done < <(find "$1" -name .git -prune -o \
		-type f \( -perm /111 -o -name '*.sh' -o -name '*.so' -o -name '*.so.*' \) -print0)
	! kernel_is_native || guest_add_libraries "${binaries[@]}"
}
