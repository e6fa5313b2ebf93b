"""A tournament as its organiser sees it: the form that opens it, how it stands, and the marks."""

from collections.abc import Sequence

from attrs import Factory, evolve, frozen

from marketday.language import _, all_of, ngettext, number
from marketday.presenter import forms
from marketday.presenter.description import description_of
from marketday.presenter.forms import Form, LobbySetup, Setting
from marketday.presenter.services import Sheets
from marketday.presenter.tournament import note
from marketday_protocol.deal import random_value
from marketday_protocol.model import Scalar
from marketday_protocol.tournaments import (
    Awaited,
    Entrant,
    Organise,
    PlayedGame,
    TournamentInfo,
    sums_by_name,
)

_MINUTES = (5, 10, 15, 20, 25, 30, 35, 40, 45, 60, 90)
_GAMES = (1, 2, 3, 4, 5, 10, 20)
_FIXED = ("first", "forgiving")
"""A tournament decides these settings of a table itself."""


@frozen
class Plan:
    """A tournament that has not been opened yet."""

    setup: LobbySetup = Factory(LobbySetup)
    length: str = "25 minutes"
    """A number, and then "minutes" or "games"."""
    final: bool = False

    def form(self) -> Form:
        setup, pack = self.setup, self.setup.pack.title if self.setup.pack else None
        game, *others = forms.table_form(setup, (), pack).settings
        switch: dict[Scalar, str] = {False: _("no"), True: _("yes")}
        by_clock = _("Whoever is free plays. At the end, bots finish the games that are running.")
        by_games = _("Everyone plays this many games, however long that takes.")
        lengths = by_clock if self.length.endswith("minutes") else by_games
        final, chat = _("Afterwards the best play one more game."), _("This page shows all of it.")
        own = (
            Setting("length", _("Length"), lengths, _lengths(), self.length),
            Setting("final", _("The final"), final, switch, self.final),
            Setting("chat", _("Chat"), chat, switch, setup.options.get("chat", False)),
        )
        kept = [_clock(s) if s.key == "clock" else s for s in others if s.key not in _FIXED]
        kept.sort(key=lambda each: each.key != "sums")  # A teacher should not have to scroll to it.
        return Form(_("New tournament"), (game, *own, *kept))

    def changed(self, key: str, value: Scalar) -> "Plan":
        if key == "length":
            return evolve(self, length=str(value))
        if key == "final":
            return evolve(self, final=bool(value))
        return evolve(self, setup=forms.changed(self.setup, key, value))

    def request(self) -> Organise:
        setup, (count, unit) = self.setup, self.length.split()
        request = Organise(random_value(), setup.game, setup.seats, int(count), setup.options)
        minutes = int(count) if unit == "minutes" else None
        return evolve(request, final=self.final, pack=setup.pack, minutes=minutes)


def _lengths() -> dict[Scalar, str]:
    timed: dict[Scalar, str] = {f"{count} minutes": _minutes(count) for count in _MINUTES}
    return timed | {f"{count} games": _games(count) for count in _GAMES}


def _minutes(count: float) -> str:
    return _("{minutes} min").format(minutes=number(count))


def _games(count: int) -> str:
    return ngettext("{count} game each", "{count} games each", count).format(count=count)


def _clock(setting: Setting) -> Setting:
    explanation = _("The seconds for each decision. The standard is 60 for people and 5 for bots.")
    return evolve(setting, explanation=explanation, values=setting.values | {0: _("standard")})


def length(info: TournamentInfo) -> str:
    """Return how long a tournament was set to be, and how much longer it is likely to take."""
    if info.minutes:
        return _minutes(info.minutes)
    likely = _("about {minutes} min to go").format(minutes=info.likely_minutes)
    return f"{_games(info.games)}, {likely}" if info.likely_minutes else _games(info.games)


def wait_text(wait: Awaited) -> str:
    text = _("Table {code} has waited {seconds} s for {name}.")
    return text.format(code=wait.table, seconds=wait.seconds, name=wait.name)


def attendance(info: TournamentInfo) -> str:
    """Return how many of the entrants are here, and who is away."""
    entrants = [each for each in info.entrants if not each.removed and each.kind != "house"]
    away = [each.name for each in entrants if not each.connected]
    here = len(entrants) - len(away)
    text = ngettext("{count} is here", "{count} are here", here).format(count=here)
    return f"{text}. {_('Away: {names}.').format(names=all_of(away))}" if away else f"{text}."


def marks(info: TournamentInfo, games: Sequence[PlayedGame]) -> Sheets:
    """Return a sheet with a row for each entrant, and one with a row for each seat of each game."""
    sums = sums_by_name(games)
    headings = (_("Sums right at the first try"), _("Sums done")) if sums else ()
    entrants = [
        _entrant_cells(each) | dict(zip(headings, sums.get(each.name, (0, 0)), strict=False))
        for each in info.entrants
        if each.kind != "house"
    ]
    seats = [
        {
            _("Game"): game.number + 1,
            _("Name"): name,
            _("Place"): game.places[seat],
            description_of(info.game).score_name: game.scores[seat],
            _("Wins"): 1 / len(game.winners) if seat in game.winners else 0,
            _("Forfeits"): int(seat in game.forfeited),
            _("The final"): int(game.final),
        }
        for game in games
        for seat, name in enumerate(game.names)
    ]
    return {_("Standings"): entrants, _("Games"): seats}


def _entrant_cells(entrant: Entrant) -> dict[str, str | float | None]:
    return {
        _("Place"): entrant.rank,
        _("Name"): entrant.name,
        _("Score"): entrant.score,
        _("Wins"): entrant.wins,
        _("Games"): entrant.games,
        _("Forfeits"): entrant.forfeits,
        _("Notes"): note(entrant, is_over=True) or None,
    }
