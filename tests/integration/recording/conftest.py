import pytest
from support.emberline import build
from support.polkit import public_folder


@pytest.fixture(scope="module")
def public():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def split(public):
    return build(public / "split", "split.c")


@pytest.fixture
def capture(public, request):
    path = public / "capture.ember"
    yield path
    path.unlink(missing_ok=True)
