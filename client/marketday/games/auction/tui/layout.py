"""Where things stand. The felt has two rows of places, with one place in each for every seat."""

from attrs import frozen
from textual.geometry import Region

from marketday.screens.tui.boards.paint.motion import centre_in

_DIAL = 40


@frozen
class Layout:
    area: Region
    seats: int
    has_hand: bool
    """Where there is no hand to show, the rest takes its room."""

    @property
    def card_height(self) -> int:
        return min(9, self.area.height // 4 if self.has_hand else self.area.height * 3 // 10)

    @property
    def widest_card(self) -> int:
        return max(14, min(18, 2 * self.card_height + 2))

    @property
    def card_width(self) -> int:
        return min(self.widest_card, self.area.width // self.seats - 1)

    @property
    def felt(self) -> Region:
        height = self.area.height - self.hand.height - self._panel_height
        return Region(*self.area.offset, self.area.width, height)

    @property
    def heading(self) -> Region:
        y = min(self._top - 1 - self._gap, self.area.y + 1)
        return Region(self.area.x + 1, y, self.area.width - 2, 1)

    @property
    def hand(self) -> Region:
        height = self.card_height if self.has_hand else 0
        return Region(self.area.x, self.area.bottom - height, self.area.width, height)

    @property
    def dial(self) -> Region:
        width = max(_DIAL, self.area.width * 2 // 5)
        return self.hand.shrink((0, 0, 0, self.area.width - width))

    @property
    def pile(self) -> Region:
        """Cards are dealt from beyond the table's edge."""
        return Region(self.area.right, self._top, self.card_width, self.card_height)

    def panel(self, seat: int) -> Region:
        width = self.area.width // self.seats
        left = self.area.x + self.area.width % self.seats // 2
        return Region(left + seat * width, self.felt.bottom, width, self._panel_height)

    def product(self, rank: int) -> Region:
        return self._slot(rank, 0, self.card_height)

    def bid(self, rank: int) -> Region:
        return self._slot(rank, self.card_height + 1, self._bid_height)

    def cheque(self, rank: int) -> Region:
        return self._slot(rank, 0, min(7, self.card_height - 1))

    def pick(self, index: int) -> Region:
        return self._slot(index, self.card_height - 1, self.card_height)

    def challenge(self, seat: int) -> Region:
        """As wide as there is room for, since it holds a sentence."""
        column, height = self.panel(seat), min(11, 2 * self.card_height - 1)
        above = Region(column.x, self._top, column.width, 2 * self.card_height - 1)
        return centre_in(above, min(26, column.width - (column.width > 13)), height)

    @property
    def _panel_height(self) -> int:
        spare = self.area.height - self.hand.height - 2 * self.card_height
        return min(7, max(5, spare - 2))

    @property
    def _bid_height(self) -> int:
        return 5 if self.card_height >= 7 else 3

    @property
    def _gap(self) -> int:
        return int(self.felt.height >= 2 * self.card_height + 2)

    @property
    def _top(self) -> int:
        spare = self.felt.height - 2 * self.card_height - self._gap
        lowest = self.felt.height - self.card_height - 1 - self._bid_height
        return self.area.y + max(1 + self._gap, min(1 + self._gap + (spare + 1) // 2, lowest))

    def _slot(self, column: int, down: int, height: int) -> Region:
        pitch = min(self.area.width // self.seats, self.card_width + 4)
        left = self.area.x + (self.area.width - pitch * self.seats + pitch - self.card_width) // 2
        return Region(left + column * pitch, self._top + down, self.card_width, height)
