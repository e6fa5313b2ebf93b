"""The board of any game: it has a skin draw the scene, and turns keys and clicks into moves."""

from collections.abc import Callable, Hashable
from math import inf
from time import monotonic

from attrs import evolve
from textual import events, getters
from textual.geometry import Size
from textual.message import Message

from marketday.language import _
from marketday.presenter.beats import Beat
from marketday.presenter.description import description_of
from marketday.presenter.scene import Choice, Piece, Scene, Zone
from marketday.presenter.table.board import Playhead
from marketday.screens.tui.boards import default_skin
from marketday.screens.tui.boards.canvas import Canvas, Picture, centre_in
from marketday.screens.tui.boards.lettering import first_fit
from marketday.screens.tui.boards.parts import Button, chip_text
from marketday.screens.tui.boards.sheet import SheetDialog
from marketday.screens.tui.boards.stage import Place, Stage
from marketday.screens.tui.widgets.bars import Key
from marketday.screens.tui.widgets.base_app import BaseApp
from marketday_protocol.games import Part
from marketday_protocol.model import Move, View

_REACTION = 0.3
"""Nobody reads a new prompt and answers it sooner."""
_FIRST_REPEAT = 0.75
"""A held key starts to repeat within this time, on every common system."""
_REPEAT = 0.15
"""A held key that has started to repeat does so at shorter intervals than this."""


class KeyGuard:
    """A terminal does not say that a key is held, so the times of the presses have to tell.

    Moving the highlight proves that the player is awake, and nothing is held back after it.
    """

    def __init__(self) -> None:
        self.aimed = False
        self._offered = self._moved = self._pressed = self._pressed_before = -inf

    def offered(self, time: float) -> None:
        self._offered = time

    def pressed(self, time: float) -> None:
        """Note every key and click, those between prompts too."""
        self._pressed_before, self._pressed = self._pressed, time

    def moved(self) -> None:
        """Note that the latest press made a move."""
        self._moved, self.aimed = self._pressed, False

    def may_choose(self) -> bool:
        """Return whether the latest press may take one of several moves."""
        return self.aimed or self._pressed - self._moved >= _REACTION

    def may_spend(self) -> bool:
        return self.aimed or (
            self._pressed - self._offered >= _REACTION
            and self._pressed - self._moved >= _FIRST_REPEAT
            and self._pressed - self._pressed_before >= _REPEAT
        )


SKIN = Part[Callable[[Stage], None]]("marketday.games.{}.tui", "TUI_SKIN")
_FRAME = 1 / 30
_SMALLEST, _LARGEST = Size(66, 17), Size(168, 46)
_STATUS_WIDTH, _MOST_DIGITS, _ALL_THE_WAY = 76, 6, 10**6
_FORWARD = {"right": 1, "up": 1, "pageup": 10, "end": _ALL_THE_WAY}
_STEPS = _FORWARD | {"left": -1, "down": -1, "pagedown": -10, "home": -_ALL_THE_WAY}


class Board(Picture, can_focus=True):
    """A game's table. It fills the room that it is given, and wants 80x20 and the focus.

    It leaves to the screen every key that it has no use for just now.
    """

    app = getters.app(BaseApp)

    class Changed(Message):
        """The board's beat, `status` or `keys` may have changed."""

    class Progressed(Message):
        """The board has drawn another frame of its beat."""

    def __init__(self, source: Playhead, play: Callable[[Move], None] = lambda move: None) -> None:
        super().__init__()
        assert source.beat is not None, "there is no board before the deal"
        self.beat, self.scene = source.beat, source.scene
        self._source, self._play = source, play
        self._game = description_of(self.beat.table.view.tag.name)
        self._skin = SKIN.of(self.beat.table.view.tag.name) or default_skin.draw
        self._guard = KeyGuard()
        self._stage: Stage | None = None
        self._before: Stage | None = None
        self._made: Move | None = None
        """The move that the player has just made."""
        self._typing = False
        """The next digit is added to the amount on the dial."""
        self._cursor: Place | None = None
        """The place that the player points at while arranging."""
        self._lifted: int | None = None
        self._pressed_on: Hashable = None
        """The thing that was under the mouse when its button went down."""

    def on_mount(self) -> None:
        self._frames = self.set_interval(_FRAME, self._draw_frame, pause=True)

    # What the screen tells the board

    def update(self) -> None:
        """Show what the source shows now."""
        if self._source.beat is None:  # The table is being left.
            return
        if self._source.beat is not self.beat:
            self.beat, self._before = self._source.beat, self._stage
        earlier, self.scene = self.scene.choice, self._source.scene
        if (choice := self.scene.choice) and (not earlier or earlier.prompt.id != choice.prompt.id):
            self._offer(choice)
        if not self._arranged:
            self._cursor = self._lifted = None
        if self.progress < 1 and self.is_mounted:
            self._frames.resume()
        self.repaint()
        self.post_message(self.Changed())

    def choose(self, move: Move) -> None:
        """Put the highlight on a move, as an arrow key or a hint does."""
        self._source.select(move)
        self._cursor, self._typing = None, False
        self.update()
        self._guard.aimed = True

    def _offer(self, choice: Choice) -> None:
        made, self._made, self._typing, self._guard.aimed = self._made, None, False, False
        self._guard.offered(monotonic())
        # The highlight stays on a piece that is still listed, so that Enter takes another.
        listed = made is not None and made in self._listed() and not choice.forced
        if made and listed and choice.chosen.move == choice.default:
            self._source.select(made)
            self.scene = self._source.scene

    # What the screen asks of it

    @property
    def view(self) -> View:
        view: View = self.beat.table.view
        return view

    @property
    def progress(self) -> float:
        """Return how far the beat has come, which is always 1 if motion is turned off."""
        return self._source.progress if self.app.moving else 1

    @property
    def untold(self) -> int:
        """Return how many of the beat's sentences tell of what the board has yet to show."""
        count = len(self.beat.sentences)
        return max(0, count - 1 - int(self.progress * count))

    @property
    def status(self) -> str:
        """Return what is going on and what Enter does, as plain text with players' names in it."""
        scene, choice = self.scene, self.scene.choice
        if self._cursor:
            doing = self._arranging_status(self._cursor)
            return f"{doing} {_('It is your turn: r stops arranging.')}" if choice else doing
        if choice is None or choice.chosen.why_not:
            return choice.chosen.why_not if choice else scene.status
        enter = _("Enter: {move}.").format(move=choice.chosen.label)
        return first_fit(_STATUS_WIDTH, f"{scene.status} {enter}", f"{_('Your turn.')} {enter}")

    @property
    def keys(self) -> list[Key]:
        """The keys that lead to a move just now, the most useful first."""
        if self._cursor:
            does = _("lift") if self._lifted is None else _("put down")
            return [Key("←↑↓→", _("choose")), Key("Enter", does), Key("r", _("stop"))]
        if (choice := self.scene.choice) is None:
            return []
        chosen = choice.chosen
        dial = choice.dial
        all_amounts = dial and all(type(piece.move) is dial.move for piece in choice.pieces)
        arrows = Key("←→ 0-9", _("amount")) if all_amounts else Key("←↑↓→", _("choose"))
        keys = [] if choice.forced else [arrows]
        keys += [] if chosen.why_not else [Key("Enter", chosen.verb.word.lower())]
        verbs = dict.fromkeys(button.verb for button in choice.buttons if button != chosen)
        return keys + [Key(verb.key, verb.word.lower()) for verb in verbs if verb.key]

    @property
    def side_keys(self) -> list[Key]:
        """The keys for the game's sheets, and for arranging."""
        keys = [Key(page.key, page.title.lower()) for page in self._game.pages]
        return keys + [Key("r", _("arrange"))] * bool(self._arranged and not self._cursor)

    # Drawing

    def _draw_frame(self) -> None:
        if self.progress == 1:
            self._frames.pause()
        self.next_frame()
        self.post_message(self.Progressed())

    def _paint(self, size: Size, *, colour: bool) -> Canvas:
        canvas = Canvas(*size, colour=colour)
        if not _has_room(size):
            canvas.centred(canvas.area, size.height // 2, _("Make the window larger."), "gold")
            return canvas
        area = centre_in(size.region, *map(min, _LARGEST, size))
        scene = self._while_arranging(self._cursor) if self._cursor else self.scene
        seconds = self.beat.seconds if self.app.moving else 0
        stage = Stage(canvas, area, scene, self._cursor, self._before, self.progress, seconds)
        self._skin(stage)
        stage.finish()
        self._stage = stage
        return canvas

    # Keys and clicks

    def on_key(self, event: events.Key) -> None:
        self._guard.pressed(event.time)
        if _has_room(self.size) and self._press("enter" if event.key == "space" else event.key):
            event.stop()
            event.prevent_default()
            self.update()

    def _press(self, key: str) -> bool:
        """Return whether the board had a use for the key."""
        choice, pages = self.scene.choice, {page.key: page for page in self._game.pages}
        buttons = {b.verb.key: b.move for b in reversed(choice.buttons)} if choice else {}
        if key in buttons:
            self._make(buttons[key])
        elif key in pages:
            self.app.push_screen(SheetDialog(pages[key], self.beat.table))
        elif self._cursor:
            return self._press_arranging(key, self._cursor)
        elif key == "r" and self._arranged:
            self._cursor, self._lifted = Place(self._arranged.key, 0), None
        elif choice and key == "enter":
            self._make(choice.chosen.move)
        elif choice and key in _STEPS:
            self.choose(self._stepped(choice, key))
        elif choice and choice.dial and (key == "backspace" or key in tuple("0123456789")):
            self._type(choice, key)
        else:
            return False
        return True

    def _stepped(self, choice: Choice, key: str) -> Move:
        """Return the move that a key steps to. A list also stops at illegal ones, to say why."""
        listed = self._listed()
        if not listed:
            return self._in_next_row(choice, key) or choice.stepped(_STEPS[key])
        moves, chosen = [*(button.move for button in choice.buttons), *listed], choice.chosen.move
        steps = self._steps_in(listed.get(chosen, ""), key)
        at = (moves.index(chosen) if chosen in moves else 0) + steps
        # Up from the first leads to the last, and down from the last to the first.
        return moves[at % len(moves) if abs(steps) == 1 else max(0, min(at, len(moves) - 1))]

    def _in_next_row(self, choice: Choice, key: str) -> Move | None:
        """Return the nearest piece or button above or below, going round. A dial keeps its keys."""
        on_dial = choice.dial.amount_of if choice.dial else lambda move: None
        spots = {
            target.move if isinstance(target, Button) else target: region
            for region, target in self.canvas.targets
            if isinstance(target, Button) or (isinstance(target, Move) and on_dial(target) is None)
        }
        here = spots.get(choice.chosen.move)
        if key not in ("up", "down") or not here or on_dial(choice.chosen.move) is not None:
            return None
        ahead = {
            move: ((here.y - there.y) * _STEPS[key] % self.size.height, abs(there.x - here.x))
            for move, there in spots.items()
            if there.y != here.y
        }
        return min(ahead, key=ahead.__getitem__, default=None)

    def _listed(self) -> dict[Move, str]:
        """Return the moves of the pieces that the skin lists in columns, each with its zone."""
        zones = [zone for zone in self.scene.zones if zone.key in self.canvas.column_heights]
        return {piece.move: zone.key for zone in zones for piece in zone if piece.move}

    def _steps_in(self, zone: str, key: str) -> int:
        """Return how far a key goes in a zone that is read down its columns."""
        rows = self.canvas.column_heights.get(zone, 1)
        across = {"left": -rows, "right": rows, "home": -_ALL_THE_WAY, "end": _ALL_THE_WAY}
        return across.get(key, -_STEPS[key])

    def _type(self, choice: Choice, key: str) -> None:
        assert choice.dial is not None
        amount = choice.dial.amount_of(choice.chosen.move) or 0
        rubbing_out = key == "backspace"
        amount = amount // 10 if rubbing_out else amount * 10 * self._typing + int(key)
        if rubbing_out and not amount:
            self.choose(choice.default)
        elif amount < 10**_MOST_DIGITS:
            self.choose(choice.dial.move(amount))
            self._typing = True

    def _make(self, move: Move) -> None:
        """Make a move, if it is legal and the latest press was meant for this choice."""
        choice, guard = self.scene.choice, self._guard
        if choice and choice.prompt.allows(move):
            spends = self._game.verb(type(move)).spends
            if guard.may_spend() if spends else choice.forced or guard.may_choose():
                guard.moved()
                self._made = move
                self._play(move)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed_on = self.canvas.target_at(event.offset)

    def on_click(self, event: events.Click) -> None:
        self._guard.pressed(event.time)
        match self.canvas.target_at(event.offset):
            case Place() as place:
                self._click_place(place)
            case Button(move):
                self._make(move)
            case Move() as move if self.scene.choice and move == self.scene.choice.chosen.move:
                self._make(move)
            case Move() as move:
                self.choose(move)
        self.update()

    def on_mouse_scroll_up(self) -> None:
        self._press("up")
        self.update()

    def on_mouse_scroll_down(self) -> None:
        self._press("down")
        self.update()

    # Arranging

    @property
    def _arranged(self) -> Zone | None:
        """The zone that the player is arranging, or else the first that they may arrange."""
        zones = (zone for zone in self.scene.zones if zone.rearrange)
        return next((z for z in zones if not self._cursor or z.key == self._cursor.zone), None)

    def _places(self) -> list[Piece | None]:
        zone = self._arranged or Zone("")
        return [*zone.pieces, *[None] * (zone.size - len(zone.pieces))] or [None]

    def _press_arranging(self, key: str, cursor: Place) -> bool:
        if key in ("r", "escape"):
            self._cursor = None
        elif key == "enter":
            self._lift_or_put_down(cursor)
        elif key not in _STEPS:
            return False
        elif 0 <= (index := cursor.index + self._steps_in(cursor.zone, key)) < len(self._places()):
            self._cursor = Place(cursor.zone, index)
        return True

    def _click_place(self, place: Place) -> None:
        """Lift the piece at this place, or put down the lifted one. A drag does both."""
        start, self._cursor = self._pressed_on, place
        if isinstance(start, Place) and start.zone == place.zone and start != place:
            self._lifted = start.index
        self._lift_or_put_down(place)
        if self._lifted is None:
            self._cursor = None

    def _lift_or_put_down(self, place: Place) -> None:
        zone, lifted, self._lifted = self._arranged, self._lifted, None
        if lifted is None or not self._piece_at(lifted):
            self._lifted = place.index if self._piece_at(place.index) else None
        elif lifted != place.index and zone and zone.rearrange:
            self._play(zone.rearrange(lifted, place.index))

    def _piece_at(self, index: int) -> Piece | None:
        return next(iter(self._places()[index:]), None)

    def _while_arranging(self, cursor: Place) -> Scene:
        """Return the scene with no choice, and with a lifted piece where it would be put down."""
        zones, places = self.scene.zones, self._places()
        if (lifted := self._lifted) is not None and max(lifted, cursor.index) < len(places):
            places[lifted], places[cursor.index] = places[cursor.index], places[lifted]
            pieces = tuple(places)
            zones = tuple([evolve(z, pieces=pieces) if z.key == cursor.zone else z for z in zones])
        return evolve(self.scene, zones=zones, choice=None)

    def _arranging_status(self, cursor: Place) -> str:
        piece = self._piece_at(cursor.index if self._lifted is None else self._lifted)
        if piece is None:
            return _("Choose a piece to move.")
        text = _("Enter lifts: {tile}.") if self._lifted is None else _("Enter puts down: {tile}.")
        return text.format(tile=chip_text(piece))


def help_keys(game: str, beat: Beat | None) -> list[Key]:
    """Return all the keys that a game's board may take, given the beat on show if there is one."""
    description = description_of(game)
    verbs = description.verbs.values()
    dial = [Key("0-9", _("Type an amount; Backspace rubs out"))] * any(verb.dial for verb in verbs)
    arranges = any(zone.rearrange for zone in (beat.scene().zones if beat else ()))
    return [
        Key("←↑↓→", _("Move the highlight")),
        Key("PgUp PgDn", _("Ten steps at a time")),
        *dial,
        Key("Enter", _("Make the move that is highlighted")),
        *(Key(verb.key, verb.word) for verb in verbs if verb.key),
        *(Key(page.key, page.title) for page in description.pages),
        *[Key("r", _("Arrange your pieces"))] * arranges,
        Key(_("Mouse"), _("Click a piece to choose it, and again to play it")),
    ]


def _has_room(size: Size) -> bool:
    return size.width >= _SMALLEST.width and size.height >= _SMALLEST.height
