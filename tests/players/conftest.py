import pytest

from lafayette import deal
from lafayette._game.view import face_up, view_of


@pytest.fixture
def reserve_unseen():
    """The view of a seed's deal after a look through the stock."""

    def view(seed, rules=None):
        position = deal(seed, rules)
        return view_of(position, {*face_up(position), *position.stock})

    return view
