"""A finished game's result. Every screen, command and competition takes its ranking from here."""

from attrs import frozen

from marketday_protocol.games import GAMES
from marketday_protocol.model import View


@frozen
class Result:
    """A game's result: who won, and how every seat did."""

    winners: tuple[int, ...]
    """The seats that share the win. There may be none, and one that forfeited is never here."""
    places: tuple[int, ...]
    """Each seat's place, from 1. Equal seats share one, and those that forfeited share the last."""
    scores: tuple[int, ...]
    """The figure that ranks each seat."""
    forfeited: tuple[int, ...]
    """The seats that forfeited."""

    @property
    def seats_by_place(self) -> list[int]:
        return sorted(range(len(self.places)), key=self.places.__getitem__)


def result_of(view: View) -> Result:
    """Rank a finished game: the winners that the rules name, and then the others by score.

    If only seats that forfeited have won, the win goes to the best score among the others.
    """
    assert view.result is not None, "the game is not over"
    spec, named = GAMES[view.tag.name], view.result.winners
    scores = tuple([spec.score(view, seat) for seat in range(view.seats)])
    merits = {
        seat: (seat in named, -score if spec.lowest_wins else score)
        for seat, score in enumerate(scores)
        if seat not in view.forfeited
    }
    places = [view.seats] * view.seats
    for seat, merit in merits.items():
        places[seat] = 1 if seat in named else 1 + sum(other > merit for other in merits.values())
    winners = tuple([seat for seat in merits if named and places[seat] == 1])
    return Result(winners, tuple(places), scores, view.forfeited)
