"""Muddy Paws: five dogs, a park full of puddles, and nobody knows whose dog is whose.

    marketday play examples/muddy_paws.py
    marketday --game-file examples/muddy_paws.py serve

It shows secret picks that are made at once, dice, a lowest score that wins, and the three ways
to offer a move: on a piece, on a button and on a dial. `marketday manual games` says more.
"""

from attrs import evolve, frozen

from marketday.game import (
    Cue,
    Event,
    Field,
    Game,
    Move,
    Piece,
    Scene,
    State,
    View,
    Zone,
    changed,
    replaced,
    secret,
    shuffled,
)

DOGS = ("Alfie", "Bella", "Coco", "Daisy", "Elmo")  # They walk side by side, from A to E.
WALKS = 3
BUCKETS = 5  # For the whole game, so that each one is a decision.
DRY_TURNS = 7  # No rain before this, so that even the seventh seat gets a turn.

RULES = [
    "Before each walk, everyone secretly picks a dog. Several of you may pick the same one.",
    "On your turn there is a puddle with 1 to 4 mud. Splash any dog with it. Or make the muddiest "
    "dog shake: it loses half its mud, and each dog beside it gets that much. Or rinse the dog "
    f"that was splashed last: a bucket takes off 1 mud, and you have {BUCKETS} for the whole game.",
    f"After {DRY_TURNS} turns, the rain may come at any time. Then everyone takes their dog home, "
    f"and its mud goes on their carpet. After {WALKS} walks, the cleanest carpet wins.",
    "Be kind to your dog, but not so kind that the others notice.",
]


@frozen
class Pick(Move):
    dog: int


@frozen
class Splash(Move):
    dog: int


@frozen
class Shake(Move):
    pass


@frozen
class Rinse(Move):
    buckets: int  # One int and nothing else, so it can go on a dial.


@frozen
class Picked(Event):
    seat: int  # Everyone sees every event, so this one does not say which dog.


@frozen
class PuddleFound(Event):
    mud: int


@frozen
class Splashed(Event):
    seat: int
    dog: int
    mud: int


@frozen
class Shaken(Event):
    seat: int
    dog: int
    mud: int


@frozen
class Rinsed(Event):
    seat: int
    dog: int
    mud: int


@frozen
class WentHome(Event):
    dogs: tuple[int, ...]  # By seat: the secrets are out.
    mud: tuple[int, ...]  # By dog. `tell` needs it here, since the view moves on.


@frozen(slots=False)
class ParkView(View):
    carpets: tuple[int, ...]  # By seat, as is `buckets`.
    buckets: tuple[int, ...]
    leader: int  # The seat that takes the first turn of this walk.
    my_dog: int | None = secret(None)  # `secret` is no default, so this comes before those.
    mud: tuple[int, ...] = (0,) * len(DOGS)
    turn: int = 0  # 0 while the dogs are being picked.
    puddle: int = 0
    splashed: int | None = None


@frozen
class Hidden:
    dogs: tuple[int | None, ...]  # By seat. None until the seat has picked.
    seed: bytes  # Whoever knew it would know the puddles and the rain.


def start(deal):
    view = deal.view(
        to_move=tuple(range(deal.seats)),  # Everyone picks at once.
        carpets=(0,) * deal.seats,
        buckets=(BUCKETS,) * deal.seats,
        leader=deal.first,
    )
    return State(view, Hidden((None,) * deal.seats, deal.seed)), []


def muddiest(view):
    return view.mud.index(max(view.mud))


def most_to_rinse(view, seat):
    return 0 if view.splashed is None else min(view.buckets[seat], view.mud[view.splashed])


def legal(state, seat):
    view = state.public
    if view.turn == 0:
        return [Pick(dog) for dog in range(len(DOGS))]
    moves = [Splash(dog) for dog in range(len(DOGS))]
    if max(view.mud) >= 2:
        moves.append(Shake())
    return moves + [Rinse(buckets) for buckets in range(1, most_to_rinse(view, seat) + 1)]


def play(state, seat, move):
    view, hidden, mud = state.public, state.hidden, list(state.public.mud)
    match move:
        case Pick(dog):
            hidden = evolve(hidden, dogs=replaced(hidden.dogs, seat, dog))
            if waiting := tuple(other for other in view.to_move if other != seat):
                return State(changed(view, to_move=waiting), hidden), [Picked(seat)]
            return next_turn(view, hidden, view.leader, Picked(seat))
        case Splash(dog):
            mud[dog] += view.puddle
            view, event = changed(view, splashed=dog), Splashed(seat, dog, view.puddle)
        case Shake():
            dog, half = muddiest(view), max(mud) // 2
            mud = [was + half * (abs(other - dog) == 1) for other, was in enumerate(mud)]
            mud[dog] -= half
            event = Shaken(seat, dog, half)
        case Rinse(buckets):
            mud[view.splashed] -= buckets
            view = changed(view, buckets=replaced(view.buckets, seat, view.buckets[seat] - buckets))
            event = Rinsed(seat, view.splashed, buckets)
    return next_turn(changed(view, mud=tuple(mud)), hidden, (seat + 1) % view.seats, event)


def next_turn(view, hidden, seat, event):
    """Find a puddle for `seat`, unless the rain comes first."""

    def roll(what):  # The same name gives the same roll, so each roll has a name of its own.
        return shuffled(hidden.seed, f"{what} {view.round} {view.turn}", range(1, 5))[0]

    if view.turn < DRY_TURNS or roll("rain") > 1:
        view = changed(view, to_move=(seat,), turn=view.turn + 1, puddle=roll("puddle"))
        return State(view, hidden), [event, PuddleFound(view.puddle)]

    events = [event, WentHome(hidden.dogs, view.mud)]
    carpets = tuple(was + view.mud[dog] for was, dog in zip(view.carpets, hidden.dogs, strict=True))
    view = changed(view, carpets=carpets, puddle=0, splashed=None)
    if view.round == WALKS:
        return State(changed(view, to_move=()), hidden), events
    view = changed(view, round=view.round + 1, turn=0, mud=(0,) * len(DOGS), leader=seat)
    view = changed(view, to_move=tuple(range(view.seats)))
    return State(view, evolve(hidden, dogs=(None,) * view.seats)), events


def imagine(view, events, rng):
    """Guess the others' dogs, and the weather. A seat that has yet to pick has no dog."""

    def guess(seat):
        if view.turn == 0 and seat in view.to_move:
            return None
        return view.my_dog if seat == view.seat else rng.randrange(len(DOGS))

    return Hidden(tuple(map(guess, range(view.seats))), rng.randbytes(32))


def name_move(move, view):
    match move:
        case Pick(dog):
            return f"Pick {DOGS[dog]}"
        case Splash(dog):
            return f"Splash {DOGS[dog]}"
        case Shake():
            return f"Shake {DOGS[muddiest(view)]}"
        case Rinse(buckets):
            return f"Rinse {buckets}"  # The same words that the plain client takes.


def tell(event, view, names):
    match event:
        case Picked(seat):
            return f"{names[seat]} has picked a dog."
        case PuddleFound(mud):
            return f"A puddle with {mud} mud!"
        case Splashed(seat, dog, mud):
            return f"{names[seat]} splashes {DOGS[dog]} with {mud} mud."
        case Shaken(seat, dog, mud):
            return f"{names[seat]} makes {DOGS[dog]} shake: {mud} mud flies to each side."
        case Rinsed(seat, dog, mud):
            return f"{names[seat]} rinses {mud} mud off {DOGS[dog]}."
        case WentHome(dogs, mud):
            homes = [
                f"{names[seat]} had {DOGS[dog]} (+{mud[dog]})" for seat, dog in enumerate(dogs)
            ]
            return f"Rain! {', '.join(homes)}."


def describe(table):
    view = table.view
    # The cue holds the old table while it rains, so that all can see whose dog was whose.
    home = next((event for event in table.happening if isinstance(event, WentHome)), None)
    mud = home.mud if home else view.mud

    def dog_piece(dog):
        move = Splash(dog) if view.turn else Pick(dog)  # A piece has one move at a time.
        note = "yours" if dog == view.my_dog else ""
        return Piece(f"dog {dog}", DOGS[dog], number=mud[dog], picture="🐕", note=note, move=move)

    def player(seat):
        fields = (Field("Carpet", view.carpets[seat]), Field("Buckets", view.buckets[seat]))
        note = f"{DOGS[home.dogs[seat]]} +{mud[home.dogs[seat]]}" if home else ""
        return Zone(f"seat {seat}", owner=seat, fields=fields, note=note)

    weather = "rain!" if home else "dry" if view.turn < DRY_TURNS else "cloudy"
    fields = (Field("Puddle", view.puddle), Field("Sky", weather)) if view.turn else ()
    park = Zone("park", "Park", fields=fields, pieces=tuple(map(dog_piece, range(len(DOGS)))))
    ask = f"Who gets {view.puddle} mud?" if view.turn else "Pick your dog, in secret."
    if table.prompt and most_to_rinse(view, view.seat):
        ask += f" Or rinse {DOGS[view.splashed]}."  # Nothing else says which dog the dial is for.
    return Scene(
        title=f"Walk {view.round} of {WALKS}",
        zones=(park, *map(player, range(view.seats))),
        status=ask if table.prompt else "",
        note="When it rains, your dog's mud goes on your carpet.",
    )


GAME = Game(
    name="muddy_paws",
    title="Muddy Paws",
    summary="Keep your secret dog out of the puddles. The cleanest carpet wins.",
    rules=RULES,
    seats=range(2, 8),
    view=ParkView,
    moves=[Pick, Splash, Shake, Rinse],
    events=[Picked, PuddleFound, Splashed, Shaken, Rinsed, WentHome],
    reveals=[PuddleFound, WentHome],  # No undo once a puddle or the dogs' owners are known.
    start=start,
    secrets=lambda state, seat: {"my_dog": state.hidden.dogs[seat]},
    legal=legal,
    play=play,
    score=lambda view, seat: view.carpets[seat],
    lowest_wins=True,
    score_name="Mud",
    imagine=imagine,
    name_move=name_move,
    tell=tell,
    describe=describe,
    dials=[Rinse],
    cues={WentHome: Cue(seconds=4, sound="gavel", holds=True)},
)
