"""Matching a client's move to the prompt that it quotes. These raise Refusal."""

from marketday_protocol.errors import Code, Refusal
from marketday_protocol.model import Move, Prompt
from marketday_protocol.record import Turn
from marketday_server.engine.referee import Referee


def open_prompt(referee: Referee, seat: int) -> Prompt:
    if prompt := referee.prompt(seat):
        return prompt
    if referee.public.result:
        raise Refusal(Code.GAME_OVER, "The game is over.")
    raise Refusal(Code.NOT_YOUR_TURN, "It is not your turn.")


def quoted_prompt(
    referee: Referee, seat: int, move: Move, prompt_id: int | None, held: Move | None
) -> Prompt:
    """The open prompt, if the move quotes it. `held` is a move already accepted for that prompt."""
    prompt = referee.prompt(seat)
    if prompt and prompt.id == prompt_id:
        if held is None:
            return prompt
        answer: Turn | None = Turn(seat, held)
    else:
        answer = referee.answer_to(seat, prompt_id or 0)
    if answer is None:
        open_prompt(referee, seat)
        raise Refusal(Code.STALE_PROMPT, "A move must quote the id of your open prompt.")
    if answer.timed_out:
        raise Refusal(Code.TOO_LATE, "Your time ran out, and a move was made for you.")
    if answer.move == move:
        raise Refusal(Code.ALREADY_MOVED, "That move has been made already.")
    raise Refusal(Code.STALE_PROMPT, "That decision has been made already.")
