import pytest

from support.emberline import run


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, whose name says nothing of its format."""

    def write_file(content, name="input"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def refusal(write):
    """The message with which some content is refused."""
    return lambda content: run("info", write(content), status=1).stderr
