"""Writes pprof files field by field."""


def varint(number):
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


class Profile:
    """Its samples come first, and its strings last."""

    def __init__(self, *types):
        self.strings = [""]
        self.samples = self.tables = b""
        self.locations = {}
        for name in types:
            self.tables += field(1, self.message(*name.split("/")))

    def number(self, value):
        if isinstance(value, str) and value not in self.strings:
            self.strings.append(value)
        return self.strings.index(value) if isinstance(value, str) else value

    def message(self, *values):
        return b"".join(field(place + 1, self.number(value)) for place, value in enumerate(values))

    def add(self, number, value):
        self.tables += field(number, self.number(value))
        return self

    def locate(self, frame):
        """ "outer+inlined", or an address in the mapping 1."""
        if frame not in self.locations:
            self.locations[frame] = key = len(self.locations) + 1
            if frame.startswith("0x"):
                self.add(4, self.message(key, 1, int(frame, 16)))
                return key
            lines = b""
            for depth, name in enumerate(frame.split("+")):
                self.add(5, self.message(key * 100 + depth, name, name, "app.go"))
                lines = field(4, self.message(key * 100 + depth, 10 + depth)) + lines
            self.add(4, self.message(key) + lines)
        return self.locations[frame]

    def sample(self, stack, *values, **labels):
        body = field(1, b"".join(varint(self.locate(frame)) for frame in reversed(stack.split(";")) if frame))
        body += b"".join(field(2, value) for value in values)
        for key, value in labels.items():
            body += field(3, self.message(key, value) if isinstance(value, str) else self.message(key, "", value))
        self.samples += field(2, body)
        return self

    def encode(self):
        return self.samples + self.tables + b"".join(field(6, text.encode()) for text in self.strings)
