"""A list of things to do and to set, worked with the arrows and Enter, or the mouse."""

from collections.abc import Callable, Sequence

from attrs import frozen
from textual import events
from textual.content import Content
from textual.css.styles import RulesMap
from textual.message import Message
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from marketday.screens.tui.widgets.bars import NOTHING, spread, text


@frozen
class Row:
    """One line of a menu."""

    id: str
    """Keeps the highlight in its place while rows come and go. A row without one is a caption."""
    label: str | Content
    act: Callable[[], object] | None = None
    value: str = ""
    step: Callable[[int], object] | None = None
    """Changes the value, back for -1 and on for 1."""
    help: str = ""
    detail: str = ""
    """A second line."""


def caption(words: str = "") -> Row:
    return Row("", words)


class Menu(OptionList):
    """A list of rows. Past its ends, and sideways, the arrows lead to the screen's other menus."""

    BINDINGS = [("left", "step(-1)"), ("right", "step(1)"), ("space", "select")]

    class Moved(Message):
        """The player is now on `row`."""

        def __init__(self, row: Row) -> None:
            super().__init__()
            self.row = row

    def __init__(self, rows: Sequence[Row] = (), *, id: str | None = None) -> None:
        super().__init__(id=id, markup=False)
        self._rows = list(rows)

    @property
    def row(self) -> Row | None:
        return None if self.highlighted is None else self._rows[self.highlighted]

    def show(self, rows: Sequence[Row]) -> None:
        was, scrolled = self.row, self.scroll_y
        self.highlighted = None
        self._rows = list(rows)
        self.set_options(Option(_Drawn(row), disabled=not row.id) for row in rows)
        self.scroll_y = scrolled
        ids = [row.id for row in rows]
        self.can_focus = any(ids)
        if was and was.id in ids:
            self.highlighted = ids.index(was.id)
        else:
            self.action_first()

    def on_mount(self) -> None:
        self.show(self._rows)

    def on_focus(self) -> None:
        self.call_later(self._point)

    def on_blur(self) -> None:
        self.call_later(self._point)

    def watch_highlighted(self, highlighted: int | None) -> None:
        super().watch_highlighted(highlighted)
        if highlighted is not None:
            self._point()

    def on_click(self, click: events.Click) -> None:
        at = click.style.meta.get("option")
        if at is not None and (step := self._rows[at].step):
            click.prevent_default()
            self.highlighted = at
            back = self.scrollable_content_region.right - text(self._rows[at].value).cell_length - 5
            step(-1 if abs(click.screen_x - back) <= 1 else 1)

    def action_select(self) -> None:
        if self.row and self.row.act:
            self.row.act()

    def action_step(self, by: int) -> None:
        if self.row and self.row.step:
            self.row.step(by)
        else:
            self._neighbour(by).focus()

    def action_cursor_down(self) -> None:
        was = self.highlighted or 0
        super().action_cursor_down()
        if (self.highlighted or 0) <= was:
            self._neighbour(1).focus().action_first()

    def action_cursor_up(self) -> None:
        was = self.highlighted or 0
        super().action_cursor_up()
        if (self.highlighted or 0) >= was:
            self._neighbour(-1).focus().action_last()

    def _neighbour(self, by: int) -> "Menu":
        menus = [menu for menu in self.screen.query(Menu) if menu.can_focus or menu is self]
        return menus[(menus.index(self) + by) % len(menus)]

    def _point(self) -> None:
        for at, (row, option) in enumerate(zip(self._rows, self.options, strict=True)):
            drawn = _Drawn(row, pointed=self.has_focus and at == self.highlighted)
            if drawn != option.prompt:
                self.replace_option_prompt_at_index(at, drawn)
        if self.has_focus and self.row:
            self.post_message(self.Moved(self.row))


@frozen
class _Drawn(Visual):
    """A row, laid out for whatever width it is given."""

    row: Row
    pointed: bool = False

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return self._content(width).plain.count("\n") + 1

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return self._content(width).render_strips(width, height, style, options)

    def _content(self, width: int) -> Content:
        row, pointed, width = self.row, self.pointed, max(8, width)
        label = text(row.label) if isinstance(row.label, str) else row.label
        if not row.id:
            return Content("\n").join(line.pad_left(2) for line in label.wrap(width - 3))
        value = text(row.value).truncate(width * 3 // 5, ellipsis=True)
        if row.step:
            value = Content.assemble("◂ ", value, " ▸")
        if pointed:
            label = label.without_spans
        line = spread(Content("▸ " if pointed else "  ") + label, value or NOTHING, width - 1)
        if not row.detail:
            return line
        detail = text(f"  {row.detail}", "not bold" if pointed else "$muted")
        return Content.assemble(line, "\n", detail.truncate(width - 1, ellipsis=True))
