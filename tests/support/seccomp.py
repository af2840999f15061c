"""A system call that fails, as in a container."""

import ctypes
import platform
import struct


def forbidding_perf_events(code):
    """A preexec_fn, after which perf_event_open fails with that errno."""

    def forbid():
        number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
        steps = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (0x06, 0, 0, 0x50000 | code), (0x06, 0, 0, 0x7FFF0000)]
        filter_code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = struct.pack("HP", len(steps), ctypes.addressof(filter_code))
        assert ctypes.CDLL(None).prctl(22, ctypes.c_ulong(2), program, 0, 0) == 0

    return forbid
