"""Files as mail programs write them."""

import plistlib
import struct

_END, _NONE = 0xFFFFFFFE, 0xFFFFFFFF


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def lf(message):
    return message.replace(b"\r\n", b"\n")


def as_emlx(message, flags=1, received=1_700_000_500):
    return b"%-10d\n%s%s" % (len(message), message, plistlib.dumps({"date-received": received, "flags": flags}))


def as_takeout(*labelled):
    return b"".join(
        b"From 17%d@xxx Tue Nov 14 22:13:20 +0000 2023\r\nX-GM-THRID: 17%d\r\n%s%s\r\n"
        % (number, number, b"" if labels is None else f"X-Gmail-Labels: {labels}\r\n".encode(), message)
        for number, (labels, message) in enumerate(labelled)
    )


def msg_storage(properties, recipients=(), attachments=(), ansi=None, skip=32):
    """properties: {tag: a number, a text, bytes, or the storage of an attached message}"""
    storage, table = {}, bytes(skip)
    for tag, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, tag, 6, value)
            continue
        kind = {str: 0x1E if ansi else 0x1F, bytes: 0x102, dict: 0xD}[type(value)]
        content = value.encode(ansi or "utf-16-le") if isinstance(value, str) else value
        storage[f"__substg1.0_{tag:04X}{kind:04X}"] = content
        table += struct.pack("<HHIQ", kind, tag, 6, len(content))
    for kind, rows in (("recip", recipients), ("attach", attachments)):
        for number, row in enumerate(rows):
            storage[f"__{kind}_version1.0_#{number:08X}"] = msg_storage(row, ansi=ansi, skip=8)
    return storage | {"__properties_version1.0": table}


def as_msg(*arguments, **options):
    return compound_file(msg_storage(*arguments, **options))


def compound_file(tree):
    """MS-CFB, for streams of under 4,096 bytes and 64 KB in all."""
    entries, small, small_table = [], bytearray(), []

    def chain(table, length):
        start = len(table)
        table += [*range(start + 1, start + length), _END][:length]
        return start if length else _END

    def add(name, content):
        entry = {"name": name, "kind": 1, "right": _NONE, "child": _NONE, "start": 0, "size": 0}
        number = len(entries)
        entries.append(entry)
        if isinstance(content, dict):
            for kid in sorted(content, key=lambda kid: (len(kid), kid.upper()), reverse=True):
                first = add(kid, content[kid])
                entries[first]["right"], entry["child"] = entry["child"], first
        else:
            entry.update(kind=2, start=chain(small_table, -(-len(content) // 64)), size=len(content))
            small.extend(content + bytes(-len(content) % 64))
        return number

    sectors, table = bytearray(), [0xFFFFFFFD]

    def store(data, padding=b"\0"):
        sectors.extend(data + padding * (-len(data) % 512))
        return chain(table, -(-len(data) // 512))

    add("Root Entry", tree)
    entries[0].update(kind=5, start=store(small), size=len(small))
    small_start = store(struct.pack(f"<{len(small_table)}I", *small_table), b"\xff")
    directory = b"".join(
        struct.pack("<64sHBB", entry["name"].encode("utf-16-le"), 2 * len(entry["name"]) + 2, entry["kind"], 1)
        + struct.pack("<3I36xIQ", _NONE, entry["right"], entry["child"], entry["start"], entry["size"])
        for entry in entries
    )
    places = (1, store(directory), 0, 4096, small_start, -(-len(small_table) // 128), _END, 0, 0)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, *places)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(table)}I", *table).ljust(512, b"\xff") + sectors
