import numpy as np
import pytest
from PIL import Image

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.methods.steerable.examples import Examples, read_examples
from holdsup.methods.steerable.holdout import hold_out

LAYOUTS = [
    "p{who:02}/{slice}",
    "patient {who}_slice{slice}",
    "BraTS20_Training_{who:03}_t1_{slice}",
    "TCGA_CS_{who}_19960909_{slice}",
    "sub-{who}/ses-1/anat/{slice}",
    "IMG_{who} ({slice})",
    "study2/{name}/{slice}",
]


def slices(layout, label_of=lambda who, slice: who % 2, people=20, each=6):
    pairs = [(who, slice) for who in range(people) for slice in range(each)]
    names = [layout.format(who=who, slice=n, name=chr(97 + who) * 3) for who, n in pairs]
    labels = [label_of(*pair) for pair in pairs]
    return Examples([None] * len(pairs), labels, names=names), np.array(pairs)[:, 0]


def on_both_sides(owners, items):
    return set(owners[items]) & set(np.delete(owners, items))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "label_of",
    [lambda who, n: who % 2, lambda who, n: n % 2, lambda who, n: np.zeros((2, 2))],
    ids=["a class for each subject", "both classes in each", "masks"],
)
def test_no_subject_is_on_both_sides(layout, label_of):
    examples, owners = slices(layout, label_of)
    for seed in range(5):
        split = hold_out(examples, 0.2, seed)
        assert not on_both_sides(owners, split.items)
        assert (len(split.items), len(split.subjects)) == (24, 4)
        assert "20 subjects" in split.notes[0]


def test_each_class_gives_its_share_and_the_seed_chooses():
    examples, _ = slices(LAYOUTS[0], lambda who, n: int(who < 5))
    splits = [hold_out(examples, 0.2, seed).items for seed in range(5)]
    assert all(list(np.bincount(np.array(examples.targets)[s])) == [18, 6] for s in splits)
    assert len(set(map(tuple, splits))) > 1


@pytest.mark.parametrize("layout", ["{who}", "crazing_{who}", "v2_{who}_final", "{name}"])
def test_files_that_stand_alone_are_held_out_singly_though_classes_repeat_their_names(layout):
    names = slices(layout, each=1)[0].names * 2
    split = hold_out(Examples([None] * 40, [0] * 20 + [1] * 20, names=names), 0.2, 0)
    assert (len(split.items), split.subjects, split.notes) == (8, None, [])


def test_a_pattern_finds_a_subject_that_is_named_last():
    examples, owners = slices("slice{slice}_of_p{who}")
    assert on_both_sides(owners, hold_out(examples, 0.2, 0, ".*").items)
    split = hold_out(examples, 0.2, 0, r"p\d+")
    assert len(split.items) == 24 and not on_both_sides(owners, split.items) and not split.notes


@pytest.mark.parametrize(("pattern", "message"), [("(", "no regular"), ("p1", "not found in p00")])
def test_a_bad_pattern_is_refused(pattern, message):
    with pytest.raises(InputError, match=message):
        hold_out(slices(LAYOUTS[0])[0], 0.2, 0, pattern)


def test_too_few_subjects_give_no_score_or_say_which_class_it_lacks():
    split = hold_out(slices(LAYOUTS[0], people=4)[0], 0.2, 0)
    assert not split.items and "too few" in split.notes[0] and "--subject" in split.notes[0]
    examples, owners = slices(LAYOUTS[0], lambda who, n: "rare" if who < 2 else "usual")
    split = hold_out(examples, 0.2, 0)
    assert not on_both_sides(owners, split.items) and "leaves out rare" in split.notes[1]


def test_a_class_with_one_subject_is_not_split_by_slice():
    examples, owners = slices(LAYOUTS[0], lambda who, n: "rare" if who < 1 else "usual")
    split = hold_out(examples, 0.2, 0)
    assert not on_both_sides(owners, split.items) and "leaves out rare" in split.notes[1]


def test_an_archive_states_its_subjects(tmp_path):
    owners, path = np.arange(60) // 6, tmp_path / "a.npz"
    np.savez(path, x=np.zeros((60, 8, 8)), y=np.arange(60) % 2, Subjects=owners)
    items = hold_out(read_examples(path), 0.2, 0).items
    assert len(items) == 12 and not on_both_sides(owners, items)
    np.savez(path, x=np.zeros((60, 8, 8)), y=np.arange(60) % 2, subjects=owners[:9])
    with pytest.raises(InputError, match="has 9 subjects"):
        read_examples(path)


def test_the_command_holds_out_whole_subjects(tmp_path, holdsup):
    rng = stream("subjects")
    for who, n in np.ndindex(10, 3):
        (folder := tmp_path / "scans" / "ab"[who % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 255, (8, 8), np.uint8)).save(folder / f"p{who}_{n}.png")
    small = ("--widths", "2,2", "--max-order", 1, "--steps", 2, "--json")
    result = holdsup("steerable", "train", tmp_path / "scans", "-o", tmp_path / "m", *small).json
    assert (result["held_out"], result["held_out_subjects"]) == (6, 2)
    assert "10 subjects, such as 'p0'" in result["warnings"][0]
