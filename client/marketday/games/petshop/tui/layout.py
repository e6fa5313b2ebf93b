"""The board's layout. The viewer's shop is at the bottom left, and the seats follow clockwise."""

from math import ceil, pi, sin

from attrs import frozen
from textual.geometry import Offset, Region

from marketday.screens.tui.boards.canvas import centre_in, inside, window
from marketday.screens.tui.boards.stage import blend

# The table's corners are numbered clockwise from the bottom left.
_CORNERS = {2: (0, 2), 3: (0, 1, 2), 4: (0, 1, 2, 3)}
_NARROWEST_FIELD, _WIDEST_FIELD = 7, 15


@frozen
class Fields:
    """A shop's board. Fields are numbered down the columns, so a new column moves no tile."""

    region: Region
    rows: int
    row_height: int
    width: int
    columns: range
    """The columns that there is room to show."""
    count: int

    @property
    def shown(self) -> range:
        return range(self.columns.start * self.rows, min(self.columns.stop * self.rows, self.count))

    def line(self, field: int) -> Region:
        """Return the line that a tile's name stands on."""
        column, row = divmod(field, self.rows)
        column -= self.columns.start
        left = self.region.x + (self.region.width - len(self.columns) * self.width + 1) // 2
        top = self.region.y + row * self.row_height + (self.row_height == 3)
        return Region(left + column * self.width, top, self.width - 1, 1)


@frozen
class Layout:
    area: Region
    seats: int
    viewer: int

    @property
    def felt(self) -> Region:
        return self.area.shrink((self._shop_height, 0, self._shop_height, 0))

    @property
    def deck(self) -> Region:
        return centre_in(self.felt, *((16, 6) if self._roomy else (12, 4)))

    def shop(self, seat: int) -> Region:
        """Return a shop's region. A shop that is alone on its side of the table takes all of it."""
        x, y, width, _ = self.area
        corner, height = self._corner(seat), self._shop_height
        top = y if corner in (1, 2) else self.area.bottom - height
        if 3 - corner not in _CORNERS[self.seats]:
            return Region(x, top, width, height)
        half = width // 2
        return Region(x if corner < 2 else x + width - half, top, half, height)

    def walls(self, seat: int) -> Region:
        """Return the shop without its awning, which only a tall one has."""
        return self.shop(seat).shrink((int(self._shop_height >= 8), 0, 0, 0))

    def till(self, seat: int) -> Offset:
        """Return where a shop's money is written."""
        return self.walls(seat).top_right - Offset(6, 0)

    def fields(self, seat: int, used: int, count: int, focus: int = 0) -> Fields:
        """Lay out a shop's fields. The fewer are in use, the wider they are."""
        room = inside(self.walls(seat))
        row_height = 3 if room.height >= 9 else 2 if room.height >= 5 else 1
        rows = (room.height + (row_height == 2)) // row_height
        every = ceil(count / rows)
        wanted = min(every, max(ceil(used / rows), ceil((room.width - 1) / _WIDEST_FIELD)))
        fitting = min(wanted, max(1, (room.width - 1) // _NARROWEST_FIELD))
        width = min(_WIDEST_FIELD, (room.width - 1) // fitting)
        return Fields(room, rows, row_height, width, window(wanted, fitting, focus // rows), count)

    def card(self, seat: int, journey: float = 0) -> Region:
        """Return the card's place in front of a shop, or part of its way on to the next."""
        corner = self._corner(seat)
        sides = (self._corner(seat + 1) - corner) % 4
        # Along a long side the card has further to go, and so takes more of the time.
        lengths = [2 if (corner + side) % 2 else 1 for side in range(sides)]
        gone = journey * sum(lengths)
        for length in lengths:
            if gone < length:
                return self._along(corner, gone / length)
            corner, gone = corner + 1, gone - length
        return self._stop(corner)

    @property
    def track(self) -> Region:
        felt = self.felt
        return felt.shrink((int(felt.height >= 12), felt.width // 4) * 2)

    @property
    def _roomy(self) -> bool:
        return self.felt.height >= 11 and self.area.width >= 100

    @property
    def _shop_height(self) -> int:
        return self.area.height // 3

    def _corner(self, seat: int) -> int:
        return _CORNERS[self.seats][(seat - self.viewer) % self.seats]

    def _along(self, corner: int, part: float) -> Region:
        """Return the card's place on its way. It swings wide where it has few rows to cross."""
        start, end = self._stop(corner), self._stop(corner + 1)
        x, y = blend(start.x, end.x, part), blend(start.y, end.y, part)
        if start.x == end.x:
            swing = round((self._stop(0).x - self.felt.x) * sin(pi * part))
            x += swing if end.y > start.y else -swing
        return Region(x, y, *start.size)

    def _stop(self, corner: int) -> Region:
        felt, corner = self.felt, corner % 4
        width, height = (38, 7) if self._roomy else (26, 5)
        margin = max(0, felt.width // 4 - width // 2 - 1)
        x = felt.x + margin if corner < 2 else felt.right - margin - width
        return Region(x, felt.y if corner in (1, 2) else felt.bottom - height, width, height)
