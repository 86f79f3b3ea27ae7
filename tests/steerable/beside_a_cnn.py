"""`train` with its defaults beside an augmented CNN with as much processor time.

python tests/steerable/beside_a_cnn.py FOLDER, with a subfolder of grey images for each class.
"""

import sys
import time

import numpy as np
import torch

from holdsup.core.seeds import stream
from holdsup.methods import steerable as st
from holdsup.methods.steerable.fitting import minimise
from holdsup.methods.steerable.holdout import hold_out
from holdsup.methods.steerable.learning import _augmented
from holdsup.methods.steerable.rotations import random_rotations
from holdsup.studies.steerable.baselines import PlainCNN
from holdsup.training.devices import seeded

WIDTHS = (8, 16, 32, 32, 64)


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def main(folder):
    examples = st.read_examples(folder)
    held = np.array(hold_out(examples, 0.2, 0).items)
    kept = np.setdiff1d(np.arange(len(examples.targets)), held)
    training = [examples.samples[i] for i in kept], [examples.targets[i] for i in kept]
    model, budget = timed(lambda: st.fit(*training))
    inputs = torch.stack([model.prepare(sample) for sample in examples.samples])
    labels = torch.from_numpy(np.searchsorted(model.classes, examples.targets))
    turns = random_rotations(2, len(held), stream("turns"))
    turned = torch.cat([st.rotate(inputs[i, None], r) for i, r in zip(held, turns, strict=True)])

    @torch.no_grad()
    def report(name, network, seconds):
        scores = (
            (torch.cat([network(part) for part in given.split(16)]).argmax(1) == labels[held])
            for given in (inputs[held], turned)
        )
        accuracies = (f"{right.float().mean():.1%}" for right in scores)
        weights = sum(weight.numel() for weight in network.parameters())
        print(
            name, f"{weights} weights, {seconds:.0f} s; as given, turned:", *accuracies, flush=True
        )

    def cnn(steps):
        with seeded("cnn"):
            network = PlainCNN(2, len(model.classes), False, st.Architecture(widths=WIDTHS))
        batch = _augmented(lambda items, _: (inputs[items], labels[items]), len(model.classes))
        network.to(memory_format=torch.channels_last)
        minimise(network, kept, batch, st.Training(steps=steps, learning_rate=0.005), 0)
        return network

    report(f"steerable at {model.prepare.side} pixels:", model.network, budget)
    steps = round(20 * budget / timed(lambda: cnn(20))[1])
    report(f"CNN, {steps} steps:", *timed(lambda: cnn(steps)))


if __name__ == "__main__":
    main(sys.argv[1])
