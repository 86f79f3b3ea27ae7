"""For `holdsup doctor`: transfer learning as for a large model, on a stand-in and without Lean."""

from holdsup.llm.tiny_random import tiny_random
from holdsup.methods.malot import Lesson, Problem, TransferSettings, transfer_learn


def run(device: str) -> list[float]:
    model, tokenizer = tiny_random()
    lesson = Lesson(learning_rate=1e-4, steps=2, batch=4, save_memory=True)
    worked = [(f"What is {n} + 1?", f"The one after {n}.", str(n + 1)) for n in range(8)]
    proofs = [(Problem(f"theorem t : {n} = {n} := by"), "rfl") for n in range(8)]
    settings = TransferSettings(reasoning=lesson, proofs=lesson)
    report = transfer_learn(
        model.to(device), tokenizer, worked, proofs, None, settings, corrections=[]
    )
    return [loss for losses in report.losses.values() for loss in losses]
