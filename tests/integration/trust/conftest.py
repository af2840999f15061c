import pytest
from support.emberline import build
from support.polkit import public_folder


@pytest.fixture(scope="module")
def public():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def secretive(public):
    return build(public / "secretive", "secretive.c", "-g")
