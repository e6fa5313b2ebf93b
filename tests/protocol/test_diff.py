from random import Random

import attrs
import msgpack
import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from marketday_protocol import codec
from marketday_protocol.diff import assignments, diff, patch
from marketday_protocol.errors import Malformed
from marketday_protocol.games.petshop import PetShopView
from marketday_protocol.model import View
from marketday_protocol.structure import FAMILIES
from tests.support.samples import plain_data, sample

VIEW = evolve(
    sample(PetShopView, Random(0)), money=(50, 50, 50), shops=(("hay", "mouse"), ("hay",), ())
)
FIELD = {field.name: number for number, field in enumerate(attrs.fields(PetShopView))}


def unpacked(changes):
    return msgpack.unpackb(codec.pack(changes))


@pytest.mark.parametrize("kind", FAMILIES[View])
def test_any_view_can_be_patched_into_any_other(kind):
    rng = Random(0)
    for _ in range(150):
        old, new = sample(kind, rng), sample(kind, rng)
        assert patch(old, unpacked(diff(old, new))) == new


@pytest.mark.parametrize(
    ("fields", "changes"),
    [
        ({}, []),
        ({"money": (50, 45, 50)}, [["money", 1, 45]]),
        ({"money": (1, 2, 50)}, [["money", [1, 2, 50]]]),
        ({"shops": (("hay", "mouse"), ("hay", "puppy"), ())}, [["shops", 1, 1, "puppy"]]),
        ({"shops": ((None, "mouse"), ("hay",), ())}, [["shops", 0, 0, None]]),
        ({"shops": (("hay",), (), ())}, [["shops", 0, ["hay"]], ["shops", 1, []]]),
    ],
)
def test_a_diff_holds_only_what_changed_removals_included(fields, changes):
    new = evolve(VIEW, **fields)
    assert codec.as_dict(diff(VIEW, new)) == changes
    assert patch(VIEW, unpacked(diff(VIEW, new))) == new


def test_assignments_set_fields_by_name():
    changes = unpacked(assignments(VIEW, {"seat": 2, "drawer": None}))
    assert patch(VIEW, changes) == evolve(VIEW, seat=2, drawer=None)


@pytest.mark.parametrize(
    "change",
    [
        [],
        [0],
        [-1, 1],
        ["money", [1]],
        [FIELD["money"], "50"],
        [FIELD["money"], 4, 1],
        [FIELD["money"], -1, 1],
        [FIELD["money"], 0.0, 1],
        [FIELD["money"], 0, 0, 1],
        [FIELD["stage"], 0, "x"],
        [FIELD["shops"], 0, 0, 0, "x"],
        [FIELD["shops"], 3, 0, "hay"],
    ],
    ids=str,
)
def test_a_change_that_does_not_fit_is_malformed(change):
    with pytest.raises(Malformed):
        patch(VIEW, [change])


@given(st.integers(0, len(FIELD)), st.lists(st.integers(-1, 3), max_size=3), plain_data)
def test_a_damaged_change_is_refused_or_leaves_a_sound_view(field, indexes, value):
    try:
        view = patch(VIEW, [[field, *indexes, value]])
    except Malformed:
        return
    assert codec.unpack(codec.pack(view), View) == view
