# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The words of a guard's design, and the parameters of swguard_conform.ko that they stand for.

DESIGN_LEVELS=(task softirq hardirq nmi)
DESIGN_FLAGS=(transition caller-pins masks-irqs per-task no-nmi warns-once)
DESIGN_MAX_DEPTH=64	# as in kunit/contract/design.h

design_help() {
	cat <<END
WORDS say how the guard differs on purpose from swguard's. "auto" measures them.
  token               returns some value of 0 or more, which need not be the level
  one-flag            has one slot for all levels
  shares=LEVEL+LEVEL  has one slot for those levels: ${DESIGN_LEVELS[*]}
  depth=N             admits N holders at once; with shares or per-level, N to each slot
  per-level           has a slot for each level, in spite of depth
  transition          has one more slot, for any level whose own is full
  caller-pins         leaves it to its caller to disable preemption
  masks-irqs          holds with interrupts off
  per-task            keeps its state in the task
  no-nmi              is never called from an NMI
  warns-once          has a WARN_ON_ONCE() where it refuses
END
}

# design_share MASK: in the caller's array "slots", give one slot to those levels, and to all that
# share with any of them.
design_share() {
	local mask=$1 level

	for level in 0 1 2 3; do
		((!(mask >> level & 1))) || ((mask |= slots[level]))
	done
	for level in 0 1 2 3; do
		((!(mask >> level & 1))) || slots[level]=$mask
	done
}

# design_levels LEVEL+LEVEL...: print their mask. Fails unless they are two or more different levels.
design_levels() {
	local name level mask=0

	[[ $1 =~ ^[a-z]+(\+[a-z]+)+$ ]] || return
	for name in ${1//+/ }; do
		for level in 0 1 2 3 4; do
			[[ $name != "${DESIGN_LEVELS[level]:-}" ]] || break
		done
		((level < 4 && !(mask >> level & 1))) || return
		((mask |= 1 << level))
	done
	echo $mask
}

# design_parse WORDS: print the parameters. If the words are wrong, print why instead, and fail.
design_parse() {
	local words word mask depth='' slots=(1 2 4 8) flags='' sharing=''

	IFS=$', \t\r' read -ra words <<<"${1,,}"
	for word in "${words[@]}"; do
		case $word in
		'' | none) ;;
		token | transition | caller-pins | masks-irqs | per-task | no-nmi | warns-once)
			flags+=" ${word//-/_}=1"
			;;
		one-flag | per-level) sharing+=" $word" ;;
		depth=*)
			[[ $word =~ ^depth=0*([1-9][0-9]?)$ && ${BASH_REMATCH[1]} -le $DESIGN_MAX_DEPTH ]] ||
				{ echo "$word: a depth is from 1 to $DESIGN_MAX_DEPTH" && return 1; }
			[[ ! $depth || $depth == "${BASH_REMATCH[1]}" ]] ||
				{ echo "$word contradicts depth=$depth" && return 1; }
			depth=${BASH_REMATCH[1]}
			;;
		shares=*)
			mask=$(design_levels "${word#*=}") ||
				{ echo "$word: join two or more of ${DESIGN_LEVELS[*]} with +" && return 1; }
			design_share "$mask"
			sharing+=" shares"
			;;
		*) echo "no design has the word $word" && return 1 ;;
		esac
	done
	[[ $sharing != *one-flag* || $sharing != *per-level* ]] ||
		{ echo "one-flag contradicts per-level" && return 1; }
	[[ $sharing != *one-flag* && ($sharing || ! $depth) ]] || design_share 15
	echo "depth=${depth:-1} shares=$((slots[0] & ~1)),$((slots[1] & ~2)),$((slots[2] & ~4)),$((slots[3] & ~8))$flags"
}

# design_words PARAMETERS: print the fewest words for them, in the order of the manual.
design_words() {
	local parameters=" $* " words=() shared=() shares depth level other word

	[[ $parameters =~ \ depth=([0-9]+)\ shares=([0-9,]+) ]]
	depth=${BASH_REMATCH[1]}
	IFS=, read -ra shares <<<"${BASH_REMATCH[2]}"
	for level in 0 1 2; do
		# The lowest level of a slot names it.
		((shares[level] && !(shares[level] % (1 << level)))) || continue
		word=shares=${DESIGN_LEVELS[level]}
		for other in 1 2 3; do
			((!(shares[level] >> other & 1))) || word+=+${DESIGN_LEVELS[other]}
		done
		shared+=("$word")
	done

	[[ $parameters != *" token=1 "* ]] || words+=(token)
	((depth == 1)) || words+=("depth=$depth")
	if ((shares[0] == 14)); then
		((depth > 1)) || words+=(one-flag)
	elif ((${#shared[@]})); then
		words+=("${shared[@]}")
	elif ((depth > 1)); then
		words+=(per-level)
	fi
	for word in "${DESIGN_FLAGS[@]}"; do
		[[ $parameters != *" ${word//-/_}=1 "* ]] || words+=("$word")
	done
	(IFS=, && echo "${words[*]:-none}")
}
