import itertools
import subprocess

import pytest
from support import emberline


@pytest.fixture
def capture_of(tmp_path):
    """Writes a capture with just the given samples: see write-capture.c."""
    numbers = itertools.count()

    def write(text, *flags):
        path = tmp_path / f"{next(numbers)}.ember"
        program = emberline.BUILD / "tests/integration/commands/write-capture"
        subprocess.run([program, path, *flags], input=text, text=True, check=True)
        return path

    return write
