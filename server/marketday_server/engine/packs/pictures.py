"""Pictures: what a pack may call one, and how a user's image file is made fit to keep and show."""

import hashlib
import re
import threading
from io import BytesIO
from typing import TYPE_CHECKING

from attrs import field, frozen

from marketday_protocol.errors import Malformed
from marketday_protocol.model import OWN_PICTURE
from marketday_protocol.text import check_size
from marketday_protocol.translation import _

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_BYTES = 20 * 2**20
MAX_MEGAPIXELS = 52
"""A phone's "50 megapixels" are a little over 50."""
SIDE = 256
"""A picture is shrunk to fit in a square of this many pixels."""
_FORMATS = ("JPEG", "PNG", "WEBP")
_decoding = threading.Lock()
"""One picture is decoded at a time, since the largest take some hundred MiB."""
_SYMBOL = (
    "[\xa9\xae\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
    "[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]{0,8}"
)
# A flag, a key cap, or symbols that are joined into one. Each may have a skin tone or other marks.
EMOJI = f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_SYMBOL}(\u200d{_SYMBOL}){{0,4}}"


@frozen
class OwnPicture:
    """A user's picture as we keep it: a small WebP file that holds nothing but pixels."""

    name: str
    """The name by which a pack refers to it."""
    data: bytes = field(repr=False)


def is_picture(text: str) -> bool:
    """Return whether a pack may hold this as a picture. A later release may have more names."""
    return any(re.fullmatch(form, text) for form in (EMOJI, OWN_PICTURE, "[a-z0-9_]{1,40}"))


def read_picture(data: bytes, name: str) -> OwnPicture:
    """Read the contents of an image file with this name. Raises Malformed, naming the cause.

    The result is lossless and named by its pixels, so reading it again gives the same picture.
    """
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # Our own limit is lower, and gives a message and no warning.
    check_size(len(data), name, MAX_BYTES)
    try:
        with _decoding, Image.open(BytesIO(data), formats=_FORMATS) as image:
            too_large = image.width * image.height > MAX_MEGAPIXELS * 10**6
            small = None if too_large else _shrunk(image)
    except UnidentifiedImageError:
        raise Malformed(_why_unknown(data).format(file=name)) from None
    except Exception:  # Each of Pillow's decoders has errors of its own.
        text = _("{file} is damaged or cut short. Save the picture again.")
        raise Malformed(text.format(file=name)) from None
    if small is None:
        text = _("{file} is over the limit of {limit} megapixels. Make the picture smaller.")
        raise Malformed(text.format(file=name, limit=MAX_MEGAPIXELS))
    encoded = BytesIO()
    small.save(encoded, "WEBP", lossless=True, exact=True)
    digest = hashlib.sha256(str(small.size).encode() + small.tobytes()).hexdigest()
    return OwnPicture(f"{digest[:32]}.webp", encoded.getvalue())


def _shrunk(image: "Image") -> "Image":
    """Return a new image with the visible pixels of this one, upright and small."""
    from PIL import Image, ImageOps

    image.draft(None, (2 * SIDE, 2 * SIDE))  # A JPEG is decoded at a fraction of its size.
    if image.mode.startswith("I"):  # Converting 16 bits of grey would clip them to white.
        image = image.point(lambda grey: grey / 256)
    if image.mode not in ("RGB", "RGBA") or "transparency" in image.info:
        image = image.convert("RGBA")
    image.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS)
    image = ImageOps.exif_transpose(image).convert("RGBA")
    # What was rubbed out of a picture may still be there, in its transparent pixels.
    visible = image.getchannel("A").point(lambda alpha: 255 if alpha else 0)
    fresh = Image.new("RGBA", image.size)
    fresh.paste(image, mask=visible)
    return fresh


def _why_unknown(data: bytes) -> str:
    if data[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1"):
        return _("{file} is a HEIC photo. Export it as a JPEG.")
    return _("{file} is not a JPEG, PNG or WebP picture.")
