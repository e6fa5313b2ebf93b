"""The memory and the CPU time of a match among a folder of one-line bots.

Usage: python bench/big_class.py BOTS GAMES [MARKETDAY], where MARKETDAY is another install's
command. Memory is the peak of the sum over all processes. It needs Linux.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

PR_SET_CHILD_SUBREAPER = 36
BOT = """from marketday import Bot
class Mine(Bot):
    def move(self, view, legal): return self.rng.choice(legal[:{reach}])
"""


def usage(root):
    """Return the count, the RSS and the PSS of a process and its descendants."""
    sizes = []
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                sizes.append(process.memory_full_info())
    return len(sizes), sum(one.rss for one in sizes), sum(one.pss for one in sizes)


def main(bots, games, command="marketday"):
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)  # So that orphans' CPU time is counted too.
    with TemporaryDirectory() as name:
        folder, rows = Path(name, "class"), Path(name, "games.csv")
        folder.mkdir()
        for bot in range(int(bots)):
            (folder / f"pupil{bot}.py").write_text(BOT.format(reach=2 + bot % 7))
        flags = ["--games", games, "--seed", "1", "--csv", rows]
        match = psutil.Popen(
            [command, "arena", "auction", folder, *flags], stdout=subprocess.DEVNULL
        )
        peak = (0, 0, 0)
        while match.poll() is None:
            peak = tuple(map(max, peak, usage(match)))
            time.sleep(0.5)
        with suppress(ChildProcessError):
            while True:
                os.wait()
        times = os.times()
        print(
            f"{peak[0]} processes, RSS {peak[1] / 1e6:.0f} MB, PSS {peak[2] / 1e6:.0f} MB, "
            f"CPU {times.children_user + times.children_system:.1f} s, "
            f"results {hashlib.sha256(rows.read_bytes()).hexdigest()[:8]}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
