"""Users' image files, and the folders and zips that they come in."""

import sys
import zipfile
from io import BytesIO

import pytest
from PIL import ExifTags, Image

from marketday_protocol.errors import MarketDayError
from marketday_server.engine.packs import load_edition, read_edition
from marketday_server.engine.packs.pictures import MAX_BYTES, read_picture
from tests.support.packs import mistakes
from tests.support.pictures import image_file, saved, with_picture, zip_file

RED = image_file()
RED_NAME = read_picture(RED, "").name


def opened(data):
    return Image.open(BytesIO(read_picture(data, "photo").data)).convert("RGBA")


def test_a_phones_photo_is_turned_upright_and_shrunk_and_loses_its_hidden_data():
    photo = Image.new("RGB", (4000, 3000), "blue")
    photo.paste("red", (0, 0, 2000, 3000))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = "SECRET"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (55.0, 40.0, 0.0)
    data = saved(photo, "JPEG", exif=exif, comment="SECRET", xmp=b"SECRET", icc_profile=b"SECRET")
    kept = read_picture(data + b"SECRET", "photo").data
    assert kept[12:16] == b"VP8L"  # The simplest form of WebP, which has no room for other data.
    assert b"SECRET" not in kept
    small = opened(data)
    assert small.size == (192, 256)
    assert small.getpixel((96, 10))[0] > 240
    assert small.getpixel((96, 245))[2] > 240


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        (image_file((9, 8, 7, 128), mode="RGBA"), (9, 8, 7, 128)),
        (image_file((9, 8, 7, 0), mode="RGBA"), (0, 0, 0, 0)),
        (image_file(0, mode="P", transparency=0), (0, 0, 0, 0)),
        (image_file(0x8000, mode="I;16"), (128, 128, 128, 255)),
        (image_file((0, 255, 255, 0), kind="JPEG", mode="CMYK"), (255, 0, 0, 255)),
        (image_file("lime", kind="WEBP", lossless=True), (0, 255, 0, 255)),
        (
            image_file(
                "white", kind="MPO", save_all=True, append_images=[Image.new("RGB", (9, 9))]
            ),
            (255,) * 4,
        ),
    ],
    ids=["translucent", "rubbed out", "palette", "16 bits", "CMYK", "WebP", "iPhone"],
)
def test_a_picture_keeps_the_colours_that_can_be_seen_and_no_others(data, colour):
    assert opened(data).getpixel((5, 5)) == colour


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\0\0\0\x18ftypheic" + bytes(99), "is a HEIC photo"),
        (image_file(kind="GIF"), "is not a JPEG, PNG or WebP"),
        (b"<svg onload='alert(1)'/>", "is not a JPEG, PNG or WebP"),
        (b"", "is not a JPEG, PNG or WebP"),
        (image_file(size=(400, 400))[:200], "is damaged"),
        (image_file(0, (8000, 8000), mode="1")[:200], "is over the limit of 52 megapixels"),
        (RED + bytes(MAX_BYTES), "is over the limit of 20 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(MarketDayError, match=f"^photo {cause}"):
        read_picture(data, "photo")


@pytest.mark.parametrize("written", ["Fotos/Bjørn.png", "./fotos\\bjørn.PNG"])
def test_a_picture_is_found_however_its_path_is_spelt(tmp_path, written):
    files = {"box/pack.toml": with_picture(written).encode(), "box/Fotos/Bjørn.png": RED}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    edition = load_edition(tmp_path / "box/pack.toml")
    assert edition.pack.tile("hay").picture == RED_NAME
    assert read_edition(zip_file(files | {"__MACOSX/box/._pack.toml": "x"}), "box.zip") == edition


@pytest.mark.parametrize(
    "written",
    ["../red.png", "a/../../red.png", "..\\red.png", "{top}/red.png", "C:\\red.png", "link.png"],
)
def test_no_path_leads_out_of_the_packs_folder(tmp_path, written):
    (tmp_path / "red.png").write_bytes(RED)
    (tmp_path / "box").mkdir()
    if written == "link.png":
        if sys.platform == "win32":
            pytest.skip("Making a link takes an administrator.")
        (tmp_path / "box/link.png").symlink_to(tmp_path / "red.png")
    (mistake,) = mistakes(tmp_path / "box", with_picture(written.format(top=tmp_path)))
    assert "is outside the pack's folder" in mistake


def test_a_picture_that_is_not_there_is_a_mistake_at_its_line(tmp_path):
    assert mistakes(tmp_path, with_picture("hay.jpg")) == [
        'line 3, tiles, hay, picture: there is no file "hay.jpg" beside the pack.'
    ]


PACK = {"pack.toml": with_picture("hay.png")}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: with_picture("hay.png").encode(), "Put the pack and its pictures in one zip"),
        (lambda: zip_file({"word/document.xml": "x"}), "no pack in it"),
        (lambda: zip_file(PACK | {"old.toml": "x"}), "several packs"),
        (lambda: zip_file(PACK), 'there is no file "hay.png"'),
        (lambda: zip_file({"a/pack.toml": with_picture("../x.png"), "x.png": RED}), "is outside"),
        (lambda: zip_file(PACK | {f"{n}.png": "" for n in range(256)}), "limit of 256 files"),
        (lambda: zip_file(PACK | {"hay.png": bytes(21 * 2**20)}), "limit of 20 MiB"),
        (lambda: zip_file(PACK | {"film.mov": bytes(64 * 2**20)}), "limit of 64 MiB"),
        (lambda: zip_file({"pack.toml": "#" * 2**18}), "limit of 128 KiB"),
        (lambda: zip_file(PACK)[:-30], "is damaged"),
        (lambda: zip_file(PACK, zipfile.ZIP_STORED).replace(b"tiles", b"files"), "is damaged"),
        (lambda: zip_file(PACK, zipfile.ZIP_BZIP2), "unusual zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_upload_is_refused_with_the_cause(make, cause):
    with pytest.raises(MarketDayError, match=cause):
        read_edition(make(), "box.zip")
