import hashlib
from collections import Counter

import pytest
from attrs import evolve

from marketday_protocol.deal import Proof, commit, first_seat, random_value, shuffled
from tests.support.playing import deal

PROOF = Proof("server", ("ana", None))
TERMS = evolve(
    deal("auction").terms, commitment=commit("server"), commitments=(commit("ana"), commit("bo"))
)


def test_a_commitment_is_the_sha_256_in_hex():
    assert commit("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"


def test_the_seed_is_the_hash_of_each_values_hash():
    hashes = [hashlib.sha256(value).hexdigest() for value in (b"server", b"ana", b"")]
    assert PROOF.seed == hashlib.sha256("".join(hashes).encode()).digest()


def test_shuffles_never_change_since_old_records_depend_on_them():
    assert PROOF.seed.hex() == "fee8dda2a4cdc250f918e858554d5ac4392fc64544d4fc7eb99eb0168912e7c0"
    assert shuffled(PROOF.seed, "products", range(10)) == (2, 4, 8, 6, 9, 0, 5, 7, 3, 1)
    assert shuffled(PROOF.seed, "cheques", range(10)) == (3, 2, 8, 0, 6, 9, 4, 5, 7, 1)


def test_every_value_and_its_place_change_the_seed():
    values = [("a", "b"), ("b", "a"), ("ab", None), (None, "ab"), (None, None)]
    seeds = {Proof(secret, each).seed for secret in "xy" for each in values}
    assert len(seeds) == 10


def test_every_order_is_about_as_likely():
    orders = Counter(shuffled(str(n).encode(), "pile", "abc") for n in range(6000))
    assert len(orders) == 6
    assert all(880 < count < 1120 for count in orders.values())


def test_random_values_hold_128_bits():
    values = {random_value() for _ in range(20)}
    assert (len(values), {len(bytes.fromhex(value)) for value in values}) == (20, {16})


@pytest.mark.parametrize("values", [("ana", "bo"), ("ana", None), (None, None)])
def test_a_proof_may_leave_out_a_seat_that_was_slow(values):
    assert Proof("server", values).matches(TERMS)


@pytest.mark.parametrize(
    "proof",
    [
        Proof("other", ("ana", "bo")),
        Proof("server", ("ana", "other")),
        Proof("server", ("bo", "ana")),
        Proof("server", ("ana",)),
        Proof("server", ("ana", "bo", "extra")),
    ],
)
def test_a_proof_with_any_other_value_is_not_honoured(proof):
    assert not proof.matches(TERMS)


def test_a_value_that_was_never_committed_to_is_not_honoured():
    assert not PROOF.matches(evolve(TERMS, commitments=(None, None)))


def test_the_first_seat_is_the_named_one_or_else_drawn():
    seeds = [bytes([n]) for n in range(20)]
    assert {first_seat(seed, evolve(TERMS, options={"first": 0})) for seed in seeds} == {0}
    assert {first_seat(seed, TERMS) for seed in seeds} == {0, 1}
