"""How often the shipped model hears line of sight: line_of_sight.py SOUNDS RESPONSES

SOUNDS is a folder of dry recordings. They are played through 100 traced rooms and through the
measured RESPONSES, each with its direct sound and without, at 30 dB above white noise.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from holdsup.core.seeds import stream
from holdsup.io.audio import find_audio
from holdsup.methods import acorn
from holdsup.methods.acorn.channel import convolve
from holdsup.methods.acorn.scenes import add_noise
from holdsup.methods.acorn.sources import Jukebox
from holdsup.studies.acorn.measured import read_response

RATE = 16_000


def responses(folder, rng):
    for _ in range(100):
        size = rng.uniform([3, 3, 2.5], [9, 7, 3.5])
        places = {"source": np.zeros(3), "microphones": np.zeros(3)}
        while not 0.5 <= np.linalg.norm(np.subtract(*places.values())) <= 3:
            places = {name: rng.uniform(0.5, size - 0.5) for name in places}
        absorption = rng.uniform(0.25, 0.6)
        for los in (True, False):
            room = acorn.make_room(size, absorption=absorption, los=los, **places)
            yield "traced", los, room.response.taps
    for room in map(read_response, find_audio(folder)):
        louder = [np.square(room.taps).sum(axis=1).argmax()]
        for los, taps in 3 * [(True, room.taps), (False, room.blocked)]:
            if taps is not None:
                yield "measured", los, taps[louder].astype(np.float32)


def main(sounds, measured):
    model, rng, rows = acorn.load_shipped(), stream("line of sight"), []
    jukebox = Jukebox(acorn.Source(path, path.name) for path in find_audio(sounds))
    for rooms, los, taps in responses(measured, rng):
        sound = jukebox.play(jukebox.choose(rng), 14 * RATE, rng)
        heard = add_noise(convolve(sound, taps, 2 * RATE, 14 * RATE), 30, rng)
        for seconds in (3, 12):
            said = acorn.ask(model, heard[:, : seconds * RATE], "Is there a line of sight?")
            rows.append(
                (rooms, seconds, los, (said.answer == "Yes") == los, said.confidence >= 0.9)
            )
    table = pd.DataFrame(rows, columns=["rooms", "seconds", "los", "right", "sure"])
    for by in ([], ["los"], ["sure"]):
        print(table.groupby(["rooms", "seconds", *by]).right.agg(["mean", "size"]).round(3))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
