"""The program that `trajectories.py` runs: MDTraj's frames, as a stream on stdout.

The request is JSON on stdin. Each chunk is a CHUNK header, and then the kept frames as float32.
A frame is its atoms, followed by the three edges of its periodic box, or by zeros.
"""

import json
import os
import struct
import sys

CHUNK = struct.Struct("3q")  # frames read, atoms in each, frames kept
_CHUNK_ATOMS = 2**22


def main() -> None:
    import numpy as np
    from mdtraj.formats import DCDTrajectoryFile, XTCTrajectoryFile
    from mdtraj.utils import lengths_and_angles_to_box_vectors

    request = json.load(sys.stdin)
    reader = XTCTrajectoryFile if request["format"] == "xtc" else DCDTrajectoryFile
    stride, seen, count = request["stride"], 0, 1  # one frame, until its size is known to be right
    with os.fdopen(os.dup(1), "wb") as stream:
        os.dup2(2, 1)  # the C readers print
        with reader(request["path"]) as file:
            while len(frames := (parts := file.read(count))[0]):
                if frames.shape[1] != request["atoms"]:
                    stream.write(CHUNK.pack(*frames.shape[:2], 0))
                    return
                if parts[-1] is None:
                    boxes = np.zeros((len(frames), 3, 3))
                elif reader is XTCTrajectoryFile:
                    boxes = parts[-1]
                else:
                    edges = lengths_and_angles_to_box_vectors(*parts[1].T, *parts[2].T)
                    boxes = np.stack([edge.reshape(-1, 3) for edge in edges], axis=1)
                rows = slice(-seen % stride, None, stride)
                kept = np.hstack([frames[rows].take(request["indices"], axis=1), boxes[rows]])
                stream.write(CHUNK.pack(*frames.shape[:2], len(kept)))
                stream.write(kept.astype("float32").tobytes())
                seen, count = seen + len(frames), max(1, _CHUNK_ATOMS // frames.shape[1])


if __name__ == "__main__":
    main()
