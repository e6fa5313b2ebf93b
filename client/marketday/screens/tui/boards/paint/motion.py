"""Turning an animation's progress, from 0 to 1, into places."""

from textual.geometry import Offset, Region


def during(progress: float, start: float, end: float) -> float:
    """The progress of a part of an animation: 0 until `start`, and 1 from `end`."""
    return min(1.0, max(0.0, (progress - start) / (end - start)))


def eased(progress: float) -> float:
    """Off at once, and slowing into place."""
    return 1 - (1 - progress) ** 2


def blend(start: int, end: int, progress: float) -> int:
    return round(start + (end - start) * progress)


def glide(start: Region, end: Region, progress: float) -> Region:
    return Region(*(blend(a, b, eased(progress)) for a, b in zip(start, end, strict=True)))


def middle(region: Region) -> Offset:
    return Offset(region.x + region.width // 2, region.y + region.height // 2)


def centre_in(region: Region, width: int, height: int) -> Region:
    x, y = (region.width - width) // 2, (region.height - height) // 2
    return Region(region.x + x, region.y + y, width, height)


def window(count: int, room: int, focus: int) -> range:
    """The page that holds `focus`. It turns and does not slide, so a click moves nothing."""
    start = max(0, min(focus - focus % room, count - room))
    return range(start, min(count, start + room))


def dealt(progress: float, card: int, cards: int) -> float:
    """How far one card has come, when several are dealt one after another."""
    delay = card / cards / 2
    return during(progress, delay, delay + 0.5)
