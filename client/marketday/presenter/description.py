"""What each game's presenter must offer, and the sentences that all games share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from attrs import frozen

from marketday.language import _, all_of, money, ngettext, one_of
from marketday.presenter.lesson import Lesson
from marketday_protocol.analysis import Reason
from marketday_protocol.games import GAMES
from marketday_protocol.model import (
    POLLS,
    ClockRanOut,
    Event,
    GameOver,
    HandedOver,
    Move,
    Pack,
    PlayerChanged,
    Prompt,
    Proposed,
    RuleChanged,
    Scalar,
    SeatForfeited,
    TakenBack,
    Undone,
    View,
    VoteClosed,
    Voted,
)
from marketday_protocol.text import clean

V = TypeVar("V", bound=View)


@frozen
class Section:
    heading: str
    paragraphs: tuple[str, ...]


@frozen
class HouseRule:
    name: str
    explanation: str
    """One line."""
    values: dict[Scalar, str]
    """The name of each value, the default first."""


class GamePresenter(ABC, Generic[V]):
    """All text is plain, with no markup. It explains the rules and never enforces one."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def summary(self) -> str:
        """The game in one line."""

    @property
    @abstractmethod
    def house_rules(self) -> dict[str, HouseRule]:
        """By their keys in a table's options."""

    @property
    @abstractmethod
    def score_name(self) -> str:
        """A heading for the figure that ranks the seats, such as "Money and tiles"."""

    @property
    def who_starts(self) -> str:
        return _("Who starts. If nobody is named, lots are drawn.")

    def aliases(self, name: str) -> tuple[str, ...]:
        """What a player may type for the game: its `name`, its title, or part of that."""
        title = self.title
        return (name, title, *title.split()[1:], title.partition(" ")[2] or title)

    def rules(self, pack: Pack, options: Mapping[str, Scalar] | None = None) -> tuple[Section, ...]:
        """The whole rules with this pack's amounts, and the house rules as `options` has them."""
        variants = []
        for key, rule in self.house_rules.items():
            value = (options or {}).get(key, next(iter(rule.values)))
            choices = _("The choices are {choices}.").format(choices=one_of(rule.values.values()))
            variants.append(f"{self.setting(key, value)}. {rule.explanation} {choices}")
        votes = _(
            "The host sets the house rules. During the game a player may put some of them to the "
            "vote. More than half of the people decide, and the result holds from the next round."
        )
        return (*self._printed_rules(pack), Section(_("House rules"), (votes, *variants)))

    def round_name(self, view: V) -> str:
        """By which a player finds the round again, on a chart and in the log."""
        return _("Round {round}").format(round=view.round)

    def is_last_round(self, view: V) -> bool:
        """Whether the table has voted to finish when this round ends."""
        return False

    def setting(self, rule: str, value: Scalar) -> str:
        """A house rule with a value, such as "Reshuffle: yes"."""
        known = self._rule(rule)
        return f"{known.name}: {known.values.get(value, clean(str(value)))}"

    def in_force(self, options: Mapping[str, Scalar]) -> str:
        """A table's house rules, as one line."""
        settings = (self.setting(rule, options.get(rule)) for rule in self.house_rules)
        return _("House rules. {settings}.").format(settings=". ".join(settings))

    def poll(self, rule: str, name: str) -> str:
        """What `name` asks of the table in one of POLLS."""
        return {
            "undo": _("{name} asks to take back a move."),
            "finish": _("{name} asks to finish after this round."),
            "abandon": _("{name} asks to abandon the game."),
        }[rule].format(name=name)

    def narrate(self, event: Event, view: V, names: Sequence[str]) -> str:
        """Tell an event as one line. `view` is the one after the event, or any later one."""
        names = [clean(name) for name in names]
        match event:
            case GameOver(winners):
                return _narrate_end(winners, view, names)
            case ClockRanOut(seat):
                return _("{name} is out of time, so the clock moves.").format(name=names[seat])
            case SeatForfeited(seat):
                return _("{name} forfeits the game.").format(name=names[seat])
            case HandedOver(seat):
                return _("A bot now plays for {name}.").format(name=names[seat])
            case TakenBack(seat):
                return _("{name} takes over from the bot.").format(name=names[seat])
            case Undone(seat, moves):
                text = ngettext(
                    "{name} takes back a move.", "{count} moves are taken back for {name}.", moves
                )
                return text.format(name=names[seat], count=moves)
            case PlayerChanged(seat, name):
                return _("{name} takes over seat {number}.").format(
                    name=clean(name), number=seat + 1
                )
            case Proposed(seat, rule) if rule in POLLS:
                return self.poll(rule, names[seat])
            case Voted(seat, rule, yes) if rule in POLLS:
                return (_("{name} agrees.") if yes else _("{name} says no.")).format(
                    name=names[seat]
                )
            case VoteClosed(rule, outcome) if rule in POLLS:
                return _poll_outcome(rule, carried=outcome == "carried")
            case Proposed() | Voted() | VoteClosed() | RuleChanged():
                return self._narrate_vote(event, names)
        return self._narrate(event, view, names)

    @abstractmethod
    def describe(self, move: Move, view: V) -> str:
        """An entry of a prompt, or a move that answers one, as an order: "Bid A$ 7"."""

    @abstractmethod
    def last_move(self, view: V, events: Sequence[Event], seat: int, forced: bool) -> Move | None:
        """That of a seat which has asked the table for an undo.

        None if it may be one that was made for a seat whose `forced` moves are automatic, as an
        undo goes back past those.
        """

    @abstractmethod
    def turn(self, view: V, prompt: Prompt) -> str:
        """What the player has to decide."""

    @abstractmethod
    def waiting(self, view: V, names: str) -> str:
        """What the players with these `names` are deciding."""

    @abstractmethod
    def why_not(self, move: Move, view: V, prompt: Prompt) -> str:
        """What on the table explains why `prompt` does not offer `move`."""

    @abstractmethod
    def slip(self, move: Move, view: V, prompt: Prompt) -> str:
        """Why a legal move looks like a slip, as a question. Empty if it does not."""

    @abstractmethod
    def explain(self, reason: Reason, view: V) -> str:
        """Why a hinted move is good. Empty for a reason from a later release."""

    @abstractmethod
    def lesson(self, usual: Any) -> Lesson:
        """Made from the game's default pack."""

    @abstractmethod
    def worth(self, view: V) -> tuple[int, ...]:
        """By seat, what each player has and owns."""

    @abstractmethod
    def _narrate(self, event: Event, view: V, names: Sequence[str]) -> str:
        """Tell one of this game's own events."""

    @abstractmethod
    def _printed_rules(self, pack: Any) -> tuple[Section, ...]: ...

    def _rule(self, key: str) -> HouseRule:
        return self.house_rules.get(key) or HouseRule(clean(key), "", {})

    def _narrate_vote(
        self, event: Proposed | Voted | VoteClosed | RuleChanged, names: Sequence[str]
    ) -> str:
        rule = self._rule(event.rule).name
        match event:
            case Proposed(seat, key, value):
                return _('{name} calls a vote on "{setting}".').format(
                    name=names[seat], setting=self.setting(key, value)
                )
            case Voted(seat, yes=True):
                return _('{name} votes to change "{rule}".').format(name=names[seat], rule=rule)
            case Voted(seat):
                return _('{name} votes to keep "{rule}".').format(name=names[seat], rule=rule)
            case VoteClosed(outcome="carried"):
                return _('The vote is carried: "{rule}" changes next round.').format(rule=rule)
            case VoteClosed(outcome="rejected"):
                return _('The vote is lost: "{rule}" stays as it is.').format(rule=rule)
            case VoteClosed():
                return _('The vote on "{rule}" lapses without a majority.').format(rule=rule)
            case RuleChanged(key, value):
                return _('From now on the table plays with "{setting}".').format(
                    setting=self.setting(key, value)
                )


def no_or_yes() -> dict[Scalar, str]:
    return {False: _("no"), True: _("yes")}


def _poll_outcome(rule: str, *, carried: bool) -> str:
    if not carried:
        return _("The table plays on as before.")
    outcomes = {"finish": _("This is the last round."), "abandon": _("The game is abandoned.")}
    return outcomes.get(rule, _("The table agrees."))


def _narrate_end(seats: Sequence[int], view: View, names: Sequence[str]) -> str:
    if not seats:
        return _("The game is over, and nobody has won.")
    winners = all_of(names[seat] for seat in seats)
    amount = money(view.pack, GAMES[view.tag.name].score(view, seats[0]))
    if len(seats) == 1:
        return _("The game is over: {name} wins with {amount}!").format(name=winners, amount=amount)
    return _("The game is over: {names} share the win with {amount} each!").format(
        names=winners, amount=amount
    )
