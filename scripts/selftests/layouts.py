#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Turn the output of "pahole -a [-E]" into the table that layouts.c reads.

Each member has a line "TAG IS_TYPEDEF SIZE NTH PATH BIT BITS SIGN". NTH counts
the earlier structs that have the same tag and size. A SIGN of ? is one that
pahole does not show, such as an enum's. A struct that has no tag is listed as
a part of the one that it is in.
"""

import collections
import re
import sys

PLACE = re.compile(r"/\*\s+(\d+)(?::\s*(\d+))?\s+(\d+)\s+\*/$")
NOISE = re.compile(r"/\*.*?\*/|__attribute__\(\((\w+(\(\d+\))?,? ?)+\)\)")
NAME = re.compile(r"(\w+)\s*((?:\[\d*\])*)(?::(\d+))?\s*;")
FUNCTION = re.compile(r"\(\*+\s*(?:const )?(\w+)(?:\[\d*\])*\)")


def sign_of(declaration):
    words = declaration.split()
    if "enum" in words:
        return "?"
    if "unsigned" in words or "_Bool" in words:
        return "0"
    if "char" in words:
        # Plain char has whichever sign the kernel was compiled for.
        return "1" if "signed" in words else "?"
    # pahole does not expand a typedef that has a qualifier.
    return "1" if {"int", "__int128"} & set(words) else "?"


def member(code, place, is_aggregate):
    """Returns (name, bit, bits, sign, dimensions), or None for padding."""
    byte, bit, size = (int(number or 0) for number in place.groups())
    function = FUNCTION.search(code)
    if function:
        return function[1], 8 * byte, 8 * size, "0", ""
    name = NAME.search(code)
    if not name:
        return None
    declaration = code[:name.start()]
    is_number = not (is_aggregate or name[2] or "*" in declaration)
    return (name[1], 8 * byte + bit, int(name[3] or 8 * size),
            sign_of(declaration) if is_number else "0", name[2])


def close(code, place, opening, inner):
    """Returns the members that the end of a nested type adds."""
    own = member(code, place, "enum" not in opening)
    is_tagged = not re.search(r"(struct|union)\s*{", opening)
    if not own:
        # -E leaves out the name of a member that is a const struct.
        return [] if is_tagged else inner
    if "enum" in opening:
        return [own[:3] + ("?" if not own[4] else "0", own[4])]
    if "*" in code or is_tagged:
        return [own]
    prefix = own[0] + ("[0]." if own[4] else ".")
    return [own] + [(prefix + each[0],) + each[1:] for each in inner]


def main():
    stack = []
    seen = collections.Counter()
    size = 0
    for line in sys.stdin:
        place = PLACE.search(line.rstrip())
        code = NOISE.sub("", line).strip()
        total = re.match(r"\t/\* size: (\d+),", line)
        if total:
            size = total[1]
        elif code.endswith("{"):
            stack.append((code, []))
        elif code.startswith("}") and len(stack) == 1:
            opening, members = stack.pop()
            is_typedef = opening.startswith("typedef")
            tag = re.search(r"(\w+)\s*[{;]", code if is_typedef else opening)
            key = (tag[1], int(is_typedef), size)
            for each in members:
                print(*key, seen[key], *each[:4])
            seen[key] += 1
            size = 0
        elif code.startswith("}"):
            opening, members = stack.pop()
            if place:
                stack[-1][1].extend(close(code, place, opening, members))
        elif place and stack:
            stack[-1][1].extend(filter(None, [member(code, place, False)]))


main()
