"""The encoder that comes with holdsup, as the study's stage `shipped` made it.

No stage may reach this module: renewing the files beside it would then outdate the study.
"""

from pathlib import Path

import torch

from holdsup.methods.acorn.encoder import Encoder
from holdsup.methods.acorn.storage import load_encoder

FOLDER = Path(__file__).parent


def load_shipped(device: str | torch.device = "cpu") -> Encoder:
    return load_encoder(FOLDER, device)
