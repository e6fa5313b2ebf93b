"""What is told with no table too: a game's rules, standings, a review and a recorded game."""

from collections.abc import Iterator, Mapping

from marketday.language import _, current
from marketday.presenter.description import description_of
from marketday.presenter.replay import heading, messages_by_step
from marketday.presenter.review import chances_in_words, how_it_judges, player_reviews
from marketday.presenter.services import Replay
from marketday.presenter.table.result import placings
from marketday.screens.plain.output import write
from marketday_protocol.analysis import Review
from marketday_protocol.model import Pack, Scalar, View
from marketday_protocol.record import Record


def rules_lines(pack: Pack, options: Mapping[str, Scalar] | None = None) -> Iterator[str]:
    game = description_of(pack.tag.name)
    yield from (game.title, game.summary)
    for section in game.rules(pack, options):
        yield from ("", section.heading, *section.paragraphs)
    if current() != "en":
        yield from ("", _("This translation is machine-made."))


def standings(view: View, record: Record) -> Iterator[str]:
    yield f"{description_of(view.tag.name).score_name}:"
    line = _("Place {place}: {name}, with {amount}.")
    for each in placings(view, record):
        name = f"{each.name} ({each.note})" if each.note else each.name
        yield line.format(place=each.place, name=name, amount=each.amount)


def review_lines(review: Review, replay: Replay, seat: int | None = None) -> Iterator[str]:
    yield how_it_judges()
    for player in player_reviews(review, replay, seat):
        yield from ("", f"{player.name}: {player.summary}")
        yield chances_in_words(review, replay, player.seat)
        yield from (f"{played} {better}" for played, better in player.mistakes)


def print_replay(replay: Replay) -> None:
    terms = replay.record.terms
    write(heading(replay), description_of(terms.game).in_force(terms.options))
    for told in messages_by_step(replay):
        write(*(message.text for message in told))
    if replay.record.result is None:
        write(_("The record ends here, before the game does."))
    else:
        write(*standings(replay.steps[-1][1], replay.record))
