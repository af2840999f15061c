"""Runs the command line under caps, which end it with a signal if it is not modest."""

import resource
import subprocess

from support.emberline import EMBERLINE, SANITIZED

MIB = 1 << 20


def run_capped(*args, memory=1024 * MIB, seconds=10, stack=MIB // 2, stdout=subprocess.PIPE):
    def set_caps():
        # ASan reserves terabytes, has larger frames, and is slow.
        caps = {resource.RLIMIT_CPU: seconds * (10 if SANITIZED else 1), resource.RLIMIT_STACK: stack * (4 if SANITIZED else 1)}
        for kind, cap in (caps if SANITIZED else caps | {resource.RLIMIT_AS: memory}).items():
            resource.setrlimit(kind, (cap, cap))

    command = [EMBERLINE, *map(str, args)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE, text=True, preexec_fn=set_caps)


def refusal(path, **caps):
    result = run_capped("info", path, **caps)
    assert result.returncode == 1, result.stderr
    return result.stderr


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True, check=True).stdout


def repeated(head, piece, size, ratio=None):
    """zstd frames of `head`, and then of `piece` for `size` bytes: padded to that `ratio`, or else compressed again."""
    block = piece * max(MIB // len(piece), 1)
    frame = zstd(block)
    if ratio is None:
        return zstd(zstd(head) + frame * (size // len(block)))
    padding = len(block) // ratio
    return zstd(head) + (frame + b"\x50\x2a\x4d\x18" + padding.to_bytes(4, "little") + bytes(padding)) * (size // len(block))
