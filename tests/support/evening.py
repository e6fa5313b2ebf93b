"""An evening in one room: what its people can do, and the promises that must hold throughout.

A step takes whole numbers, which pick among the tabs or the offers that there are just then. So
any steps in any order make an evening, and the same steps make the same one.
"""

from collections import Counter, defaultdict

from marketday_protocol import notices as n
from marketday_protocol import requests as r
from marketday_protocol import room
from marketday_protocol.errors import Code
from marketday_protocol.model import Abandon, Finish, Propose, Undo, Vote
from marketday_protocol.options import spell
from marketday_server.engine.rules import rules_of
from marketday_server.live.tables import policy
from tests.support.raw import cheaply
from tests.support.room import INVITATION, OPTIONS, House

_MOST_PRESSES = 40
_KINDS = (
    *("chat", "hint", "nudge", "hold_rematch", "add_bot", "vouch", "answer_seat", "ask_seat"),
    *("vote", "withdraw", "propose", "undo", "finish", "play", "set_clock", "cover", "stand_in"),
    *("join", "destination", "listed", "watch", "rematch", "remove", "configure", "gather"),
    *("pause", "adjourn", "abandon", "open", "start", "auto"),
)


class Evening(House):
    def __init__(self, folder):
        super().__init__(folder)
        self.tried = Counter()
        """The offers that were taken, by kind."""
        self._lost = Counter()
        """How often each device has been lost or cleared, which gives it another token."""
        self._holders = defaultdict(set)
        """The devices that have been let in as each person."""
        self._face_down = {}
        """The person and the devices that may see each pick that is face down."""
        self._seen = []
        self._wins, self._counted = defaultdict(Counter), set()

    @property
    def present(self):
        return [tab for tab in self.tabs if tab.name or tab.awaiting]

    # Steps

    def arrive(self, name, device, claim, then):
        """Someone gives a name on a device, which may be another's, and goes on as `then` picks."""
        tab = self._open(f"device {device}, cleared {self._lost[device]} times")
        self._identify(tab, name, claim)
        if tab.name:
            self._take(tab, "gather", tab.gathering()) if then is None else self._tap(tab, then, 0)

    def tap(self, who, kind, which):
        if tab := _pick([tab for tab in self.tabs if self._offers(tab)], who):
            self._tap(tab, kind, which)

    def press_on(self, who):
        if tab := _pick(self.present, who):
            self._reach_a_game(tab)

    def play(self, who, moves):
        """The people at one table make this many moves, as far as they can."""
        tab = _pick([tab for tab in self.tabs if tab.view and not tab.view.result], who)
        for _ in range(moves if tab else 0):
            if not (tab.view and self._move_at(tab)):
                break

    def leave(self, who):
        if tab := _pick([tab for tab in self.tabs if tab.table], who):
            self._take(tab, "leave", r.Leave())

    def lock_phone(self, who):
        if tab := _pick(self.tabs, who):
            tab.close()

    def lose_device(self, device):
        for tab in list(self.tabs):
            if tab.device.startswith(f"device {device},"):
                tab.close()
        self._lost[device] += 1

    def become_host(self, who):
        if tab := _pick(self.tabs, who):
            self._take(tab, "become_host", room.BecomeHost(INVITATION))

    def restart_server(self, change, stay_away):
        """Restart, perhaps with another password or address. Then most people come back."""
        before = [(tab.device, tab.name, tab.seated) for tab in self.tabs if tab.name]
        old_password = self.password
        self.restart(f"sesame {self.seconds}" if change == "password" else None)
        if change == "password":
            shut_out = self.connect("device 0", old_password)
            assert (shut_out.refusals, len(shut_out.notices)) == ([Code.WRONG_PASSWORD], 1)
        if change == "address":  # A browser's storage belongs to the old address.
            self._lost.update({int(device.split()[1][:-1]) for device, *_ in before})
        for device, name, seated in before[stay_away:]:
            if change == "address":
                self.arrive(name, int(device.split()[1][:-1]), "same", None)
            else:
                self._come_back(device, name, seated)

    def pass_time(self, seconds):
        self.wait(seconds)

    # Promises

    def check(self):
        self._check_rights()
        self._check_seats()
        self._check_wins()
        self._check_secrets()

    def check_no_dead_end(self):
        """Have each person who is present reach a game. That changes the evening."""
        for tab in self.present:
            if tab.name or tab.awaiting:
                self._reach_a_game(tab)
                self.check()

    def check_every_offer(self):
        """Have each tab take each kind of offer that it has, those that change the least first."""
        for kind in _KINDS:
            for tab in list(self.tabs):
                if requests := self._offers(tab).get(kind):
                    self._take(tab, kind, _pick(requests, self.tried[kind]))
        self.check()

    def _check_rights(self):
        for tab in self.tabs:
            if table := self.lobby.table_of(tab.link):
                assert tab.rights == policy.rights(table, tab.link), "An offer is out of date."

    def _check_seats(self):
        for table in self.lobby.tables.values():
            assert len(set(table.setup.people)) == len(table.setup.people), "One has two seats."
        for tab in self.tabs:
            if tab.table and tab.seat is not None:
                assert tab.names[tab.seat] == tab.name, "Someone is in another's seat."

    def _check_wins(self):
        """Hold each scoreboard against the finished games in the journal."""
        read = self.lobby.resources.journal.read
        for game in read.finished():
            if game.id not in self._counted:
                self._counted.add(game.id)
                setup, result = read.table(game.id).setup, read.finished_game(game.id).public.result
                winners = (setup.seats[at] for at in result.winners)
                earned = (seat.name for seat in winners if seat.person and seat.absence != "left")
                self._wins[setup.code].update(earned)
        for tab in self.tabs:
            if tab.table:
                scores = (each for each in tab.table.scores if each.kind == "person" and each.wins)
                shown = sorted((each.name, each.wins) for each in scores)
                assert shown == sorted(self._wins[tab.code].items()), "The scoreboard is wrong."

    def _check_secrets(self):
        """A pick is for the devices that held its person when it was made, and any they let in."""
        while self._seen:
            tab, name, pick = self._seen.pop()
            assert pick[1] is not None, "A spectator has seen a pick."
            owner, devices = self._face_down.get(pick, (name, {tab.device}))
            assert (name, tab.device in devices) == (owner, True), "A pick has been given away."
        for table in self.lobby.tables.values():
            picks = {}
            for at, seat in enumerate(table.setup.seats) if table.game else ():
                if pick := _pick_in(table.setup.id, table.game.referee.view(at)):
                    first = (seat.name, set(self._holders[seat.name]))
                    picks[pick] = self._face_down.get(pick, first)
            others = {k: v for k, v in self._face_down.items() if k[0] != table.setup.id}
            self._face_down = others | picks

    # Coming

    def _open(self, device):
        tab = self.connect(device)

        def note(notice):
            if isinstance(notice, room.Introduced):
                self._holders[tab.name].add(device)
            elif isinstance(notice, n.Snapshot | n.Update):
                assert tab.view.seat == tab.seat
                if pick := _pick_in(tab.seated.id, tab.view):
                    self._seen.append((tab, tab.name, pick))
            elif isinstance(notice, n.Refused) and notice.code == Code.REPLACED:
                tab.name = ""  # The page stops there.

        tab.on_notice = note
        return tab

    def _identify(self, tab, name, claim):
        if tab.introduce(name) == Code.NAME_TAKEN:
            assert tab.introduce(name, claim) is None
        assert tab.name or tab.awaiting

    def _come_back(self, device, name, seated):
        """Reconnect as a session does, with the ticket that it has."""
        tab = self._open(device)
        self._identify(tab, name, "same")
        if tab.name and seated and seated.seat is None:
            assert tab.ask(r.Watch(name, seated.table)) in (None, Code.UNKNOWN_TABLE)
        elif tab.name and seated:
            # Those who came back first may have drawn this person's seat to another table.
            assert tab.ask(r.Resume(seated.id, tab.player().token)) in (None, Code.BAD_TOKEN)

    # Offers

    def _offers(self, tab):
        """Return the requests that the server's notices offer a tab, by kind."""
        offers = defaultdict(list)
        for asked in tab.vouch_requests:
            offers["vouch"] += [room.Vouch(asked.id, yes) for yes in (True, True, False)]
        if tab.name and not tab.table:
            offers["gather"] = [tab.gathering(), tab.gathering("petshop")]
            offers["open"] = [tab.opening(), tab.opening(3), tab.opening(2, ("steady",))]
            for place in sorted(tab.room.places, key=lambda each: (each.visited, each.names)):
                offers["watch"].append(r.Watch(tab.name, place.code))
                if place.has_room or tab.name in place.mine:
                    kind = "destination" if place.code == tab.room.destination else "listed"
                    offers[kind].append(r.Join(tab.player(), place.code))
            assert tab.room.destination in (None, *tab.places)
        for key, reason in tab.rights.items() if tab.name else ():
            action, _, target = key.partition(" ")
            if not reason:
                offers[action] += _requests(tab, action, target)
        assert offers.keys() <= set(_KINDS)
        return {kind: requests for kind, requests in offers.items() if requests}

    def _tap(self, tab, kind, which):
        offers = self._offers(tab)
        kind = _pick(sorted(offers), kind)
        self._take(tab, kind, _pick(offers[kind], which))

    def _take(self, tab, kind, request):
        self.tried[kind] += 1
        if isinstance(request, room.Vouch) and request.yes:
            self._note_vouch(tab, request.id)
        refusal = tab.ask(request)
        # These also come unasked: a request for a seat lapses, or the last player is removed.
        is_unasked = refusal == Code.DECLINED or (kind, refusal) == ("remove", Code.UNKNOWN_TABLE)
        assert refusal is None or is_unasked, f"An offer was refused with {refusal}: {request}"
        self._check_secrets()

    def _note_vouch(self, voucher, number):
        """A device that the person's own lets in may see whatever that one may."""
        [asker] = (t for t in self.tabs if _claim_number(self, t) == number)
        name = next(each.name for each in voucher.vouch_requests if each.id == number)
        for owner, devices in self._face_down.values():
            if owner == name and voucher.device in devices:
                devices.add(asker.device)

    def _try(self, tabs, *kinds):
        """Have the first of these tabs that is offered one of these kinds take it."""
        for kind in kinds:
            for tab in tabs:
                for request in self._offers(tab).get(kind, ())[:1]:
                    self._take(tab, kind, request)
                    return True
        return False

    def _move_at(self, tab):
        others = [each for each in self.tabs if each.table and each.code == tab.code]
        for mover in others:
            if "play" in self._offers(mover):
                self._take(mover, "play", r.Play(cheaply(mover.prompt.moves()), mover.prompt.id))
                return True
        return False

    def _reach_a_game(self, tab):
        """Press only the buttons that lead on, with the others' help, until a move can be made.

        Nobody leaves a table or opens one against bots, as that would always do.
        """
        for _ in range(_MOST_PRESSES):
            if not (tab.name or tab.awaiting) or "play" in self._offers(tab):
                return
            assert self._press_on(tab), f"{tab.name or 'A new device'} is at a dead end."
        raise AssertionError(f"{tab.name} gets no nearer to a game.")

    def _press_on(self, tab):
        if tab.awaiting:
            return self._try(self.tabs, "vouch")
        if tab.table is None:
            self._take(tab, "gather", tab.gathering(needs_seat=True))
            return True
        if tab.seat is None or tab.table.phase == "over":
            return self._try([tab], "rematch", "join", "gather")
        others = [each for each in self.tabs if each.table and each.code == tab.code]
        if tab.table.phase == "waiting":
            unready = [each for each in others if each.table.phase == "over"]
            return self._try(others, "start") or self._try(unready, "rematch")
        seat = tab.table.seats[tab.seat]
        if tab.table.paused or seat.auto != "off" or seat.stand_in:
            return self._try([tab], "pause" if tab.table.paused else "auto")
        if not (self._move_at(tab) or self._try([tab], "stand_in")):
            self.wait(30)  # Bots wait a while for a vote on an undo.
        return True


def _pick(things, number):
    return things[number % len(things)] if things else None


def _pick_in(game_id, view):
    pick = getattr(view, "pick", None)
    return pick and (game_id, view.seat, view.round, pick)


def _claim_number(house, tab):
    claim = house.room._door._claims.get(tab.link)
    return claim and claim.id


def _requests(tab, action, target):
    """Return the requests that a right stands for. One that needs a target has none without."""
    table, player = tab.table, tab.player()
    if target.isdigit():
        seat = int(target)
        return {
            "remove": [r.Remove(seat)],
            "stand_in": [r.StandIn(seat)],
            "cover": [r.StandInForIdle(seat)],
            "nudge": [r.Nudge(seat)],
            "ask_seat": [r.AskSeat(player, tab.code, seat)],
            "answer_seat": [
                r.AnswerSeat(seat, each.asked_by, yes)
                for each in table.seats[seat : seat + 1]
                for yes in (True, True, False)
                if each and each.asked_by
            ],
        }[action]
    if action == "propose" and target:
        rule, spelt = target.split()
        values = rules_of(table.game).spec.house_rules[rule]
        return [r.Play(Propose(rule, value)) for value in values if spell(value) == spelt]
    if target:
        answers = {"vote": (True, False), "withdraw": (False,)}[action]
        return [r.Play(Vote(target, yes)) for yes in answers]
    if action in policy._ABOUT_A_SEAT or action in ("propose", "vote", "withdraw"):
        return []
    can_move = tab.prompt and not table.paused and not table.seats[tab.seat].stand_in
    next_seats = [each for each in table.scores if each.ready is not None] or table.seats
    sizes = [size for size in (2, 3, 4) if size >= sum(map(_is_player, next_seats))]
    return {
        "start": [r.Start()],
        "configure": [r.Configure(table.game, size, OPTIONS) for size in sizes],
        "add_bot": [r.AddBot()],
        "rematch": [r.Rematch(player)],
        "hold_rematch": [r.HoldRematch()],
        "play": [r.Play(move, tab.prompt.id) for move in tab.prompt.moves()] if can_move else [],
        "hint": [r.Hint()],
        "undo": [r.Play(Undo())],
        "finish": [r.Play(Finish())],
        "abandon": [r.Play(Abandon())],
        "pause": [r.Pause(not table.paused)],
        "set_clock": [r.SetClock(0), r.SetClock(600)],
        "adjourn": [r.Adjourn()],
        "join": [r.Join(player, tab.code)],
        "gather": [tab.gathering(needs_seat=True)],
        "auto": [r.Auto("off"), r.Auto("forced"), r.Auto("all")],
        "chat": [r.Chat("Hello")],
    }[action]


def _is_player(seat):
    return seat is not None and seat.kind != "house"
