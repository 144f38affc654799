# SPDX-License-Identifier: GPL-2.0
"""Print the raw records of swguard's PMU events, one a line.

    perf record -R -c 1 -e swguard/NAME/ COMMAND
    perf script -s records.py

The layout is version 1 of struct swguard_record, in <swguard/record.h>.
"""

import struct

HEADER = struct.Struct("=16xHBBIIIQ")
KINDS = ("created", "tracepoint", "kprobe", "kretprobe", "syscall", "sysret", "function",
         "reentry")
LEVELS = ("task", "softirq", "hardirq", "nmi")
FLAGS = ((0x1, "cut"), (0x2, "compat"))


def arguments(payload: bytes) -> str:
    return "args=" + ",".join(hex(word) for word, in struct.iter_unpack("=Q", payload))


def describe_payload(kind: str, payload: bytes) -> str:
    if kind == "created":
        return "data=" + payload.hex()
    if kind == "kretprobe":
        return "retval=" + hex(struct.unpack("=Q", payload)[0])
    if kind == "sysret":
        return "nr=%d ret=%d" % struct.unpack("=qq", payload)
    if kind == "syscall":
        return "nr=%d %s" % (struct.unpack_from("=q", payload)[0], arguments(payload[8:]))
    return arguments(payload) if payload else ""


def describe(raw: bytes) -> str:
    if len(raw) < HEADER.size:
        return "no record: use perf record -R"
    version, kind, level, flags, probe, size, addr = HEADER.unpack_from(raw)
    if version != 1 or kind >= len(KINDS) or level >= len(LEVELS) or HEADER.size + size > len(raw):
        return "not a version 1 record of swguard's"
    words = [f"probe={probe} kind={KINDS[kind]} level={LEVELS[level]} addr={addr:#x}"]
    words += [name for bit, name in FLAGS if flags & bit]
    words.append(describe_payload(KINDS[kind], raw[HEADER.size:HEADER.size + size]))
    return " ".join(words).rstrip()


def process_event(event: dict[str, object]) -> None:
    """perf calls this for each sample that is not of a trace event."""
    sample, raw = event["sample"], event["raw_buf"]
    assert isinstance(sample, dict) and isinstance(raw, bytes)
    print(f"{event['comm']} {sample['tid']} {event['ev_name']}: {describe(raw)}")
