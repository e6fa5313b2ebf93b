"""What a table will play: the game, the seats, the options and the pack."""

from typing import Self

from attrs import Factory, evolve, frozen

from marketday.link.join_options import JoinOptions
from marketday_protocol.games import GAMES, OWN_GAMES
from marketday_protocol.model import DEFAULT_SEATS, Pack, Scalar
from marketday_protocol.notices import TableInfo
from marketday_protocol.requests import AddBot, Configure, Open, Player


@frozen
class LobbySetup:
    game: str = OWN_GAMES[0].name
    seats: int = DEFAULT_SEATS
    options: dict[str, Scalar] = Factory(dict)
    """Those left out have their defaults."""
    pack: Pack | None = None
    """None keeps the pack that the table has, or takes the server's."""
    bot: str = AddBot().bot
    """The house bot that takes the other seats in a game against bots."""

    @classmethod
    def from_options(cls, options: JoinOptions) -> "LobbySetup":
        """Return what the command line asked for, in the first game that it fits."""
        bot = next(iter(options.bots), AddBot().bot)
        for game in options.fitting_games():
            setup = cls(game, options=options.options, pack=options.pack, bot=bot)
            return setup.with_seats(options.seats or DEFAULT_SEATS)
        return cls(bot=bot)

    @classmethod
    def of(cls, table: TableInfo) -> Self:
        return cls(table.game, len(table.seats), table.options)

    def with_game(self, game: str) -> "LobbySetup":
        """Return the set-up for another game, with all that fits that game too."""
        if game == self.game:
            return self
        own = GAMES[self.game].house_rules
        kept = {key: value for key, value in self.options.items() if key not in own}
        return evolve(self, game=game, options=kept, pack=None).with_seats(self.seats)

    def with_seats(self, seats: int) -> "LobbySetup":
        """Return the set-up with the nearest number of seats that its game allows."""
        seats = min(GAMES[self.game].seats, key=lambda allowed: abs(allowed - seats))
        first = self.options.get("first")
        gone = isinstance(first, int) and first >= seats
        return evolve(self.with_option("first", None) if gone else self, seats=seats)

    def with_option(self, key: str, value: Scalar) -> "LobbySetup":
        return evolve(self, options=self.options | {key: value})

    def with_pack(self, pack: Pack) -> "LobbySetup":
        pack = GAMES[self.game].fitted(pack)
        return evolve(self.with_game(pack.tag.name), pack=pack)

    def opening(self, player: Player, bots: tuple[str, ...] = ()) -> Open:
        return Open(player, self.game, self.seats, self.options, bots, self.pack)

    def request(self) -> Configure:
        return Configure(self.game, self.seats, self.options, self.pack)
