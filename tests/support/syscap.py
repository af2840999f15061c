"""Writes Sysprof captures frame by frame."""

import struct

USER, KERNEL = 2**64 - 512, 2**64 - 128


class Capture:
    def __init__(self, order="<"):
        self.order = order
        self.data = b"\x5e\x97\xca\xfd\1" + bytes([order == "<"]) + self.pack("2x64sqq168x", b"", 1000, 0)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def add(self, kind, pid, time, body=b""):
        body += bytes(-len(body) % 8)
        self.data += self.pack("HhiqB7x", 24 + len(body), 0, pid, 1000 + time, kind) + body
        return self

    def sample(self, pid, time, *addresses):
        return self.add(2, pid, time, self.pack(f"H2xi{len(addresses)}Q", len(addresses), pid, *addresses))

    def map(self, pid, time, start, path):
        return self.add(3, pid, time, self.pack("4Q", start, start + 0x1000, 0, 0) + path + b"\0")

    def file(self, path, content):
        for part, is_last in [(content[:9], 0), (content[9:], 1 if self.order == "<" else 128)]:
            self.add(13, -1, 0, self.pack("BxH256s", is_last, len(part), path) + part)
        return self
