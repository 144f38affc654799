# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Put programs into a guest, with their libraries: this machine's, Debian's for another
# architecture, and whichever perf is to be used.

NEWEST_PERF=$CACHE/perf/newest

# guest_add_libraries FILE...: what these programs of this machine need.
guest_add_libraries() {
	local library

	(($#)) || return 0
	# ldd prints NAME => PATH. For the loader both can be paths, and the kernel opens the first.
	while IFS= read -r library; do
		[[ $library != /* || $library == "$GUEST"/root/* || -e $GUEST/root/$library ]] ||
			install -D "$library" "$GUEST/root/$library"
	done < <(printf '%s\0' "$@" | xargs -0 ldd 2>/dev/null |
		sed -nE '/^\t(.*) \(0x[0-9a-f]+\)$/{ s//\1/; s/ => /\n/; p; }' |
		sed -E 's|^/usr/s?bin/\.\./|/usr/|' | sort -u)
	# The loader needs its cache to find a library outside its own few directories.
	[[ ! -e /etc/ld.so.cache ]] || guest_add etc /etc/ld.so.cache
}

# guest_add_program FILE NAME
guest_add_program() {
	install -m 755 "$1" "$GUEST/root/bin/$2"
	guest_add_libraries "$1"
}

# guest_add_unpacked ROOT FILE DIR LIBRARY_DIR: a program of packages that were unpacked in ROOT.
# ldd would look for its libraries on this machine, and cannot read another architecture's.
guest_add_unpacked() {
	local name library

	guest_add "$3" "$2"
	for name in $(readelf -d "$2" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[[ -e $GUEST/root/$4/$name ]] && continue
		library=$(find "$1" -path "*-linux-gnu/$name" -print -quit)
		guest_add_unpacked "$1" "$library" "$4" "$4"
	done
}

# guest_add_tool COMMAND PACKAGE
guest_add_tool() {
	local root=$CACHE/arm64/$2 program

	if kernel_is_native; then
		need "$1:$2"
		guest_add_program "$(command -v "$1")" "$1"
	else
		locked "$root" debian_unpack_with_depends bookworm:arm64 "$root" "$2"
		program=$(find "$root" -xtype f -path "*bin/$1" -print -quit)
		[[ $program ]] || die "Debian's package $2 for arm64 has no program $1"
		guest_add_unpacked "$root" "$program" bin lib
	fi
}

# guest_add_python ROOT PREFIX: the least of Python's library that "perf script -s" needs.
guest_add_python() {
	local version file

	version=$(find "$GUEST/root" -name 'libpython3*' | grep -oE -m1 'python3\.[0-9]+') || return 0
	for file in "$1"/usr/lib{,64}/"$version"/{os,struct,site,encodings/*}.py; do
		[[ ! -e $file ]] || echo "${file#"$1/usr/"}"
	done | tar -C "$1/usr" -chT - | tar -xC "$GUEST/root/$2"
}

# Ubuntu's perf is a script that runs the build for the running kernel, or fails if there is none.
# Any build will do for a guest. With LD_SHOW_AUXV, the loader names each program that is run.
perf_find() {
	local program

	for program in "$(command -v perf)" \
		"$(LD_SHOW_AUXV=1 perf version 2>/dev/null </dev/null | sed -n 's/^AT_EXECFN: *//p' | tail -n 1)" \
		$(printf '%s\n' /usr/lib/linux-tools/*/perf /usr/bin/perf_[0-9]* | sort -Vr); do
		[[ ${program##*/} == perf* ]] && is_binary "$program" && echo "$program" && return
	done
	return 1
}

# Print what has to be installed before guest_add_perf can work.
perf_needs() {
	case ${PERF:-} in
	newest) ;;
	source) printf '%s\n' "${FOR_PERF_BUILD[@]}" ;;
	'')
		perf_find >/dev/null && return
		if debian_is_at_hand && ! have perf; then
			echo perf:linux-perf
		else
			PERF=source perf_needs
		fi
		;;
	*) is_binary "$PERF" || die "PERF=$PERF is not newest, source, or a compiled perf" ;;
	esac
}

# perf_build TREE DIR
perf_build() {
	[[ -e $2/ready ]] && return
	step "building perf from the kernel's source (minutes the first time, then cached)" "$2/build.log" \
		env PYTHONDONTWRITEBYTECODE=1 make -C "$1/tools/perf" O="$2" -j"$JOBS" WERROR=0 NO_JEVENTS=1 \
		NO_LIBBPF=1 NO_LIBPERL=1 NO_SHELLCHECK=1 "$2/perf"
	touch "$2/ready"
}

perf_unpack_newest() {
	locked "$NEWEST_PERF" debian_unpack_with_depends "$DEBIAN_NEWEST" "$NEWEST_PERF" linux-perf
}

# Debian's newest perf needs a newer C library than the other programs have, so it gets a loader
# and libraries of its own. The loader is named perf, because that becomes the task's name.
guest_add_newest_perf() {
	[[ $K_ARCH == x86_64 ]] || die "PERF=newest is for x86-64 guests"
	perf_unpack_newest
	guest_add_unpacked "$NEWEST_PERF" "$NEWEST_PERF/usr/bin/perf" opt/bin opt/lib
	ln -s lib/ld-linux-x86-64.so.2 "$GUEST/root/opt/perf"
	printf '%s\n' '#!/bin/sh' 'PYTHONHOME=/opt exec /opt/perf --library-path /opt/lib /opt/bin/perf "$@"' |
		install -m 755 /dev/stdin "$GUEST/root/bin/perf"
	guest_add_python "$NEWEST_PERF" opt
}

# The perf that PERF= asks for; else this machine's; else one that is built from source.
guest_add_perf() {
	local program=${PERF:-} needs

	if [[ $program == newest ]]; then
		guest_add_newest_perf
	elif ! kernel_is_native; then
		guest_add_tool perf linux-perf
		guest_add_python "$CACHE/arm64/linux-perf" usr
	else
		needs=$(perf_needs)
		# shellcheck disable=SC2086
		need $needs
		[[ $program ]] || program=$(perf_find) || program=source
		if [[ $program == source ]]; then
			kernel_find_tools
			program=$CACHE/perf/$(digest <<<"$K_TOOLS")
			locked "$program" perf_build "$K_TOOLS" "$program"
			program+=/perf
		fi
		guest_add_program "$program" perf
		guest_add_python '' usr
	fi
}

# Every tool that the manual's recipes use.
guest_add_manual_tools() {
	guest_add_perf
	guest_add usr/local/share/swguard "$TOP/scripts/records.py"
	guest_add_tool trace-cmd trace-cmd
	guest_add_tool pahole pahole
}
