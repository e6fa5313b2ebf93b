"""Image files and zips, as users bring them."""

import zipfile
from io import BytesIO

from PIL import Image

from marketday.link.connection import Connection
from marketday_protocol.editions import NewEdition
from marketday_protocol.room import Introduce
from marketday_server.engine.packs import read_edition


def image_file(colour="red", size=(40, 30), kind="PNG", mode="RGB", **saving):
    return saved(Image.new(mode, size, colour), kind, **saving)


def saved(image, kind, **saving):
    file = BytesIO()
    image.save(file, kind, **saving)
    return file.getvalue()


def zip_file(files, method=zipfile.ZIP_DEFLATED):
    zipped = BytesIO()
    with zipfile.ZipFile(zipped, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return zipped.getvalue()


def with_picture(picture):
    """The text of a Pet Shop whose hay has this picture."""
    return f"based_on = 'default'\n[tiles]\nhay = {{ picture = '{picture}' }}\n"


UNICORN = """
based_on = "easy"
title = "Mia's Zoo"
winning_tile = "unicorn"
customers = [
  { wants = ["carrot"], pays = 4 }, { wants = ["capybara"], pays = 6 },
  { wants = ["McFluffy"], pays = 7 }, { wants = ["Rex", "fish food"], pays = 9 },
  { wants = ["unicorn"], pays = 20 },
]
[tiles]
carrot = { price = 1, stock = 8 }
capybara = { price = 2, stock = 8 }
McFluffy = { price = 3, stock = 8, picture = "fluffy.png" }
Rex = { price = 3, stock = 8, picture = "puppy" }
Unicorn = { price = 12, stock = 8, picture = "\U0001f984" }
"""
UNICORN_ZIP = zip_file({"zoo.toml": UNICORN, "fluffy.png": image_file()})


async def keep_edition(server):
    """Mia gives her zoo to a server."""
    async with await Connection.open(server.address) as connection:
        await connection.ask(Introduce("the phone that Mia has", "Mia"))
        await connection.ask(NewEdition(read_edition(UNICORN_ZIP, "zoo.zip").pack))
