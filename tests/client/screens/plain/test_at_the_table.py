from marketday import language
from tests.support.relay import Relay


async def test_a_line_typed_out_of_turn_is_answered_and_never_spent_later(pair):
    ana, bo = await pair()
    await bo.ask("9", "It is not your turn")
    await ana.ask("5", r"Ana bids A\$ 5")
    await bo.hear("Your turn.* 1 to 4 or 6 to 60")
    await bo.ask("3", r"Bo bids A\$ 3")
    assert "Bo bids A$ 9." not in bo.heard


async def test_a_line_typed_twice_is_one_move(pair):
    ana, _ = await pair("petshop")
    ana.type("buy hay", "buy hay")
    await ana.hear("still on its way")
    await ana.hear("You have 45 kr")


async def test_anything_else_is_answered_with_the_choices(pair):
    ana, _ = await pair()
    for line in ("what?", "pass", "61", "buy hay"):
        await ana.ask(line, "open the bidding. Type a number: 1 to 60")


async def test_the_hint_says_what_to_type(pair):
    ana, _ = await pair()
    hint = await ana.ask("hint", r'Hint: Bid (A\$ \d+)\. \w.+\. Type "(.+)"')
    await ana.ask(hint[2], "Ana bids")
    assert f"Ana bids {hint[1]}." in ana.heard


async def test_the_bell_marks_ones_turn_until_it_is_turned_off(pair):
    ana, bo = await pair()
    await bo.ask("bell off", "Sounds: off")
    await ana.ask("5", "It is Bo's turn")
    await bo.hear("Your turn")
    assert (ana.rings, bo.rings) == (1, 0)


async def test_a_vote_needs_a_majority_and_holds_from_the_next_round(pair):
    ana, bo = await pair()
    ana.type("propose raise over")
    await bo.hear('Change it: type "vote yes". Keep it: type "vote no"')
    await bo.ask("vote YES", "The vote is carried")
    ana.type("auto")
    await bo.ask("auto", 'From now on the table plays with "Raise over: the highest bid"')


async def test_a_board_is_rearranged_in_words(pair):
    ana, bo = await pair("petshop")
    ana.type("move Fish Food to 7")
    await bo.hear("Ana rearranges")
    await ana.hear("Ana rearranges")
    await ana.ask("board", "bird food in field 2 and fish food in field 7")


async def test_forced_moves_are_made_without_asking(pair):
    ana, bo = await pair("petshop")
    for player in (ana, bo):
        await player.ask("forced", "it is made for you")
        player.type("done", "yes")
    await ana.hear("Round 2 begins")
    assert not [line for line in ana.heard if '"sell"' in line or '"pass"' in line]


async def test_typing_takes_the_seat_back_from_auto(pair):
    ana, bo = await pair()
    await ana.ask("auto", "Ana bids")
    await ana.ask("", "You play for yourself again")
    await ana.ask("say mine again", "Ana says")
    await bo.hear("Your turn")
    bo.type("60", "yes")
    await ana.hear("Your turn")


async def test_the_clock_is_told_and_a_pause_stops_play(pair):
    ana, bo = await pair(clock=600)
    await ana.hear(r"You have \d+ seconds")
    bo.type("pause")
    await ana.hear("Bo has paused the game")
    await ana.ask("5", "paused, so that move was not made")
    await ana.ask("resume", "Play goes on")
    await ana.ask("5", "Ana bids")


async def test_a_move_made_by_the_clock_is_marked(pair):
    _, bo = await pair(clock=0.05)
    await bo.hear("is out of time")


async def test_an_absent_seat_goes_to_a_bot_until_its_owner_is_back(pair, person):
    ana, bo = await pair()
    await ana.ask("quit", "Your seat is kept")
    await ana.task
    await bo.hear('Ana is away.*"replace Ana"')
    await bo.ask("replace ana", "A bot now plays for Ana")
    again = person("Ana")
    await again.hear("^1. Go back to The Auction")
    await again.ask("1", "You are back in your seat")
    await bo.hear("Ana takes over from the bot")


async def test_a_lost_link_is_told_and_so_is_what_was_missed(server, person):
    async with Relay(server.port) as relay:
        ana = person("Ana", game="auction", seats=2, options={"first": 0})
        await ana.code()
        bo = person("Bo", url=relay.url, game="auction", seats=2, options={"first": 0})
        await bo.hear("It is Ana's turn")
        relay.down = True
        relay.cut()
        await bo.hear("The link to the server is lost")
        await ana.hear("Your turn")
        await ana.ask("5", "Ana bids")
        relay.down = False
        for news in ("The link is back", r"Ana bids A\$ 5", "Your turn"):
            await bo.hear(news)


async def test_a_rematch_seats_the_same_people(pair):
    ana, bo = await pair()
    ana.type("auto")
    await bo.ask("auto", "The deal was checked, and it was fair")
    await ana.hear('type "rematch"')
    ana.type("rematch")
    await bo.hear("Ana is ready to play again")
    await bo.ask("rematch", r"Ana \(host.* and Bo \(you")
    await ana.hear("Your turn")


async def test_a_language_takes_its_own_words_and_the_english_ones(pair):
    ana, _ = await pair("petshop")
    language.switch("da")
    await ana.ask("KØB Hø", "Ana køber en balle hø for 5 kr")
    await ana.ask("buy mouse", "Ana køber en mus for 10 kr")
    await ana.ask("hjaelp", "^sig TEKST")
    await ana.ask("faerdig", "Ana er færdig")
