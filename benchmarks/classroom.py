"""Thirty students in the overlap lab and three analysts who upload and rank, on one loopback server.

python -m benchmarks.classroom [SECONDS]      default 120; exits with 1 on a fault or a missed target

The same lesson is held twice: with the last release, and then with this checkout.
"""

import asyncio
import json
import random
import sys
import time
from dataclasses import dataclass, field
from statistics import median

import numpy as np
import psutil

from benchmarks.release import Tree, release_and_checkout, report
from benchmarks.serving import serve
from benchmarks.timing import customers
from benchmarks.visitor import Visitor
from coat_core.experiments.overlap import SCALES

STUDENTS, ANALYSTS, PAUSE_SECONDS = 30, 3, 10
SLOWEST_ANSWER = 2.0
MOST_OF_RELEASE = 0.5
SLIDER_NOISE = 1.25  # Sliders must be as quick as in the release. Two runs of one version differ by this much.
SCALE = "Overlap scale"


@dataclass
class Log:
    until: float
    scale_moves: list[float] = field(default_factory=list)
    other_moves: list[float] = field(default_factory=list)
    uploads: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    faults: int = 0
    stops_abandoned_work: bool = False

    @property
    def moves(self) -> list[float]:
        return self.scale_moves + self.other_moves


async def student(address: str, number: int, log: Log) -> None:
    """Two moves in three are of the scale; the third is of any other slider, to a value that is rarely cached."""
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, PAUSE_SECONDS))
    async with Visitor(address, "overlap") as visitor:
        sliders = {label: widget for label, (widget, _) in visitor.widgets.items() if hasattr(widget, "step")}
        scale, due = 25, time.monotonic() + PAUSE_SECONDS
        while due < log.until:
            await asyncio.sleep(due - time.monotonic())
            moves_scale, started = rng.random() < 2 / 3, time.monotonic()
            if moves_scale:
                scale = rng.choice(SCALES)
                await visitor.ask(SCALE, json_value=json.dumps({"value": scale}))
            else:
                label, slider = rng.choice(list(sliders.items()))
                value = rng.randrange(int(slider.min), int(slider.max) + 1, int(slider.step))
                await visitor.ask(label, double_array_value={"data": [value]})
            await visitor.answer()
            (log.scale_moves if moves_scale else log.other_moves).append(time.monotonic() - started)
            due += PAUSE_SECONDS
            log.faults += f"scale {scale}," not in visitor.finding
        log.faults += visitor.faults


async def analyst(address: str, number: int, log: Log) -> None:
    """Each upload is a new table under one file name. Its outcome's name shows whose verdict came back."""
    async with Visitor(address) as visitor:
        while time.monotonic() < log.until:
            serial = int(time.monotonic() * 1000) * ANALYSTS + number
            table = customers(7_043, serial).rename(columns={"left": f"left {serial}"})
            content = (await asyncio.to_thread(table.to_csv, index=False)).encode()
            started = time.monotonic()
            await visitor.upload("customers.csv", content)
            await visitor.answer()
            log.uploads.append(time.monotonic() - started)
            log.faults += f"'left {serial}'" not in visitor.finding
            await asyncio.sleep(PAUSE_SECONDS)
        log.faults += visitor.faults


async def watch_memory(server: psutil.Process, log: Log) -> None:
    while time.monotonic() < log.until:
        log.megabytes.append(server.memory_info().rss / 1e6)
        await asyncio.sleep(1)


async def abandoned_work(address: str, server: psutil.Process) -> tuple[float, float]:
    """The server's processor load during an exact count of many minutes, and a second after its visitor has left."""

    async def load() -> float:
        await asyncio.sleep(1)
        return float(await asyncio.to_thread(server.cpu_percent, 2))

    async with Visitor(address) as visitor:
        await visitor.upload("large.csv", customers(50_000).to_csv(index=False).encode())
        await visitor.answer()
        for fold in [label for label in visitor.widgets if label.startswith("The full ranking")]:
            await visitor.ask(fold, bool_value=True)
            await visitor.answer()
        await visitor.ask("Use every row", bool_value=True)
        during = await load()
    return during, await load()


async def lesson(address: str, server: psutil.Process, seconds: float) -> Log:
    async with Visitor(address, "overlap"):  # The teacher comes first, and the server warms up.
        for _ in range(90):
            if await asyncio.to_thread(server.cpu_percent, 1) < 10:
                break
    log = Log(time.monotonic() + seconds)
    visitors = [student(address, k, log) for k in range(STUDENTS)] + [analyst(address, k, log) for k in range(ANALYSTS)]
    await asyncio.gather(watch_memory(server, log), *visitors)
    waits = {"all sliders": log.moves, "scale": log.scale_moves, "others": log.other_moves, "uploads": log.uploads}
    for name, times in waits.items():
        middle, high = np.percentile(times, [50, 95])
        print(f"{name}: {len(times)} answers, median {middle:.2f} s, 95th percentile {high:.2f} s")
    quarters = [f"{part.max():.0f}" for part in np.array_split(log.megabytes, 4)]
    print(f"Errors, and answers that were not the visitor's own: {log.faults}. Memory by quarter: {quarters} MB")
    during, after = await abandoned_work(address, server)
    print(f"Load during an exact count: {during:.0f}%; after its visitor left: {after:.0f}%")
    log.stops_abandoned_work = after < 20 < during
    return log


def lesson_with(tree: Tree, seconds: float) -> Log:
    print(f"With {tree.name}:", flush=True)
    with serve((), tree.folder, **tree.environment) as running:
        return asyncio.run(lesson(running.address, psutil.Process(running.pid), seconds))


def main() -> bool:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 120.0
    with release_and_checkout() as (release, checkout):
        checkout.python("-m", "coat_core.ui.startup")  # As `make run` does. The release compiles once it is running.
        before, now = lesson_with(release, seconds), lesson_with(checkout, seconds)
    uploads_met = report("An upload, at the median", median(now.uploads), median(before.uploads), MOST_OF_RELEASE)
    sliders_met = report("A slider, at the median", median(now.moves), median(before.moves), SLIDER_NOISE)
    sound = not now.faults and now.stops_abandoned_work and np.percentile(now.moves, 95) <= SLOWEST_ANSWER
    return bool(uploads_met and sliders_met and sound)


if __name__ == "__main__":
    sys.exit(not main())
