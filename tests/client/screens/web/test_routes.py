"""What the server's port answers over HTTP."""

import asyncio
import gzip
import re
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from marketday.screens.web.assets import picture_called, sprite
from marketday_server.engine.packs import default_pack
from tests.support.raw import seated
from tests.support.server import serving


async def get(server, path, **headers):
    def request():
        connection = HTTPConnection("127.0.0.1", server.port)
        connection.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    return await asyncio.to_thread(request)


async def test_the_first_load_is_small_and_all_our_own(server):
    page = await get(server, "/", Accept_Encoding="gzip")
    html = gzip.decompress(page.body).decode()
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    wanted, sizes = re.findall(r'(?:src|href)="([^#"]+)"', html), {"/": len(page.body)}
    for path in wanted:
        file = await get(server, path, Accept_Encoding="gzip")
        assert file.status == 200
        sizes[path] = len(file.body)
        imports = re.findall(r'from "\./(.+)"', gzip.decompress(file.body).decode())
        wanted += [f"{path.rpartition('/')[0]}/{name}" for name in imports]
    assert any(path.endswith("socket.js") for path in sizes)
    assert sum(sizes.values()) < 200_000


@pytest.mark.parametrize(
    "path", ["/static/../app.py", "/static/0/page.js", "/t", "/t/A/B", "/pictures/", "/%2e%2e/"]
)
async def test_no_path_leads_outside_the_fixed_list(server, path):
    assert (await get(server, path)).status == 404


@pytest.mark.parametrize(
    ("host", "status"), [("laptop.local", 200), ("192.168.1.9:7117", 200), ("rebound.example", 403)]
)
async def test_a_foreign_host_is_refused(server, host, status):
    assert (await get(server, "/tv", Host=host)).status == status


async def test_a_preview_of_a_link_takes_no_seat(server):
    [host, _guest] = await seated(server, seats=2, start=False)
    before = host.table
    assert (await get(server, f"/t/{host.code}?from=chat")).status == 200
    await host.settle()
    assert host.table == before


async def test_the_page_is_in_the_browsers_language_before_any_script_runs(server):
    page = await get(server, "/", Accept_Language="de-DE,de;q=0.9,da;q=0.8,en;q=0.5")
    assert b'<html lang="da">' in page.body


async def test_serve_prints_its_links_unless_told_to_serve_no_page():
    with serving() as process:
        assert (await get(process, "/")).status == 200
        assert (
            f"http://127.0.0.1:{process.port}\n"
            in process.stdout.readline() + process.stdout.readline()
        )
    with serving("--no-web") as process:
        assert (await get(process, "/")).status == 426
        assert "http://" not in process.stdout.readline()


def test_a_server_that_no_browser_visits_loads_nothing_of_the_page():
    code = (
        "import asyncio, sys, marketday.app.cli;"
        "serve = sys.modules['marketday.app.cli.hosting'];"
        "serve._open_for_ever = lambda *_, **__: asyncio.sleep(0, print(*sys.modules));"
        "marketday.app.cli.main()"
    )
    arguments = [sys.executable, "-c", code, "serve", "--port", "0"]
    modules = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
    assert "marketday.app.hosting.serving" in modules
    assert not {"jinja2", "marketday.screens.web", "segno"} & set(modules)


def test_everything_in_our_packs_has_a_picture_of_its_own():
    names = [tile.name for tile in default_pack("petshop").tiles] + [
        *default_pack("auction").products
    ]
    pictures = {picture_called(*name.values()) for name in names}
    assert len(pictures) == len(names)
    assert all(f'id="art-{picture}"' in sprite() for picture in pictures)


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("Baby Rabbit", "rabbit"),
        ("kanin", "rabbit"),
        ("DOG", "puppy"),
        ("dragon", ""),
    ],
)
def test_a_users_tile_gets_the_picture_that_its_name_matches(name, picture):
    assert picture_called(name) == picture
