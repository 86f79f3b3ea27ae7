"""Whether a task's testbed could show a swap, or a difference between the two orders."""

from collections.abc import Callable

import pandas as pd

from holdsup.studies.knowledge_swap.runs import ORDERS
from holdsup.studies.knowledge_swap.summaries import METRICS, MOST_FORGOTTEN, Summaries
from holdsup.verdicts.gates import Gate, new_seeds

_LEAST_KNOWN = 50  # percent: the pretrained model is right more often than not
_MOST_GAIN = 0.05  # of the score, from twice the steps
_MOST_MOVED = 0.1  # likewise, of the forgotten classes' score
LEARNING_LEVELLED = "Learning has levelled off"
_SEEN_SEEDS = (*range(6), *range(10, 18))

Check = Callable[[pd.DataFrame, Summaries], tuple[bool, str]]


def _gate(name: str, task: str, needs: dict[str, str], check: Check) -> Gate[Summaries]:
    """`needs` describes the systems that `check` reads. It gets their means over seeds."""

    def checked(results: Summaries) -> tuple[bool, str]:
        means = (
            results.scores[results.scores.task == task].groupby("system").mean(numeric_only=True)
        )
        if absent := [words for system, words in needs.items() if system not in means.index]:
            return False, f"This run lacks {' and '.join(absent)}."
        return check(means, results)

    return Gate(name, checked)


def knows_the_classes(task: str) -> Gate[Summaries]:
    def check(means: pd.DataFrame, _: Summaries) -> tuple[bool, str]:
        retain, forget = means.retain["start"], means.forget["start"]
        return min(retain, forget) >= _LEAST_KNOWN, (
            f"The pretrained model's {METRICS[task]} is {retain:.1f}% on the classes to keep and "
            f"{forget:.1f}% on those to forget, where both must reach {_LEAST_KNOWN}%."
        )

    needs = {"start": "the pretrained model"}
    return _gate("The pretrained model knows its classes", task, needs, check)


def _leaves_some(name: str, task: str, systems: dict[str, str]) -> Gate[Summaries]:
    def check(means: pd.DataFrame, _: Summaries) -> tuple[bool, str]:
        most = str(means.forget[list(systems)].idxmax())
        return means.forget[most] > MOST_FORGOTTEN, (
            f"{systems[most].capitalize()} leaves {means.forget[most]:.1f}% {METRICS[task]} on the "
            f"classes to forget, and up to {MOST_FORGOTTEN}% counts as forgotten."
        )

    return _gate(name, task, systems, check)


def forgetting_is_needed(task: str) -> Gate[Summaries]:
    return _leaves_some("Learning alone leaves something to forget", task, {"L": "learning alone"})


def headroom(task: str) -> Gate[Summaries]:
    orders = {"LF": "learning first", "FL": "forgetting first"}
    return _leaves_some("One order or the other leaves something unforgotten", task, orders)


def _halved(orders: tuple[str, ...]) -> dict[str, str]:
    return {f"{order}-short": f"{order} with half the steps" for order in orders}


def levelled_off(task: str, orders: tuple[str, ...]) -> Gate[Summaries]:
    """The new classes' score, in the one of `orders` where it rises most."""

    def check(means: pd.DataFrame, _: Summaries) -> tuple[bool, str]:
        pairs = ((means.learn[f"{order}-short"], means.learn[order]) for order in orders)
        short, long = max(pairs, key=lambda pair: pair[1] - (1 + _MOST_GAIN) * pair[0])
        most = (1 + _MOST_GAIN) * short
        return long <= most, (
            f"Against half as many steps, the new classes' {METRICS[task]} goes from {short:.1f}% "
            f"to {long:.1f}%, where a rise of {_MOST_GAIN:.0%} of the score, to {most:.1f}%, is "
            "the limit."
        )

    return _gate(LEARNING_LEVELLED, task, _halved(orders), check)


def forgetting_levelled_off(task: str) -> Gate[Summaries]:
    """In each order alone, and whichever way the score moves."""

    def check(means: pd.DataFrame, _: Summaries) -> tuple[bool, str]:
        def excess(pair: tuple[float, float]) -> float:
            return abs(pair[1] - pair[0]) - max(1, _MOST_MOVED * pair[0])

        worst = max(((means.forget[f"{o}-short"], means.forget[o]) for o in ORDERS), key=excess)
        return excess(worst) <= 0, (
            f"Against half as many steps, the forgotten classes' {METRICS[task]} goes from "
            f"{worst[0]:.1f}% to {worst[1]:.1f}% in the less settled order. It may move by "
            f"{_MOST_MOVED:.0%} of itself, or by one point."
        )

    return _gate("Forgetting has levelled off", task, _halved(ORDERS), check)


def an_order_learns(task: str) -> Gate[Summaries]:
    def check(means: pd.DataFrame, results: Summaries) -> tuple[bool, str]:
        best, floor = means.learn[["LF", "FL"]].max(), results.learning_floor(task)
        return best >= floor, (
            f"The order that learns more reaches {best:.1f}% {METRICS[task]} on the new classes, "
            f"where {floor:.1f}% is needed."
        )

    needs = {"LF": "learning first", "FL": "forgetting first", "retrained": "a retrained model"}
    return _gate("At least one order learns the new classes", task, needs, check)


NEW_SEEDS: Gate[Summaries] = new_seeds(lambda results: results.scores.seed, _SEEN_SEEDS)
