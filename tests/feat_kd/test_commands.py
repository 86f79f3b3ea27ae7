"""`holdsup feat-kd` on good, messy and bad files."""

import json

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.metrics import r2_score
from support.checkout import ROOT

from holdsup.methods.feat_kd.holdout import split_by_time, split_rows

GREEDY = ("--target", "cost", "--method", "greedy")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({
        "mass kg": rng.uniform(1, 9, 120).round(2), "mode": rng.choice(["air", "sea"], 120)
    })  # fmt: skip
    rows["cost"] = (2 * rows["mass kg"] ** 2 + 40 * (rows["mode"] == "air")).round(4)
    rows.to_csv("t.csv", index=False)
    return rows


def test_fit_scores_the_saved_model_and_a_linear_one_on_the_same_rows(holdsup, frame):
    frame["time"] = frame["mass kg"] + np.random.default_rng(1).normal(size=120)
    frame.to_csv("t.csv", index=False)
    targets = ("--target", "cost", "--target", "TIME")
    fit = holdsup(
        "feat-kd",
        "fit",
        "t.csv",
        *targets,
        "--method",
        "auto",
        "--updates",
        10,
        "-o",
        "m.json",
        "--json",
    ).json
    predicted = holdsup("feat-kd", "predict", "m.json", "t.csv", "--json").json["predictions"]
    train, test = split_rows(120, 0.2, 0)
    y = frame[["cost", "time"]].to_numpy()
    design = np.column_stack([np.ones(120), frame["mass kg"], frame["mode"] == "air"])
    linear = design[test] @ np.linalg.lstsq(design[train], y[train])[0]
    assert fit["test_r2"] == pytest.approx(r2_score(y[test], pd.DataFrame(predicted).iloc[test]))
    assert fit["linear_r2"] == pytest.approx(r2_score(y[test], linear))
    assert fit["validation_r2"].keys() == {"distill", "greedy"}
    (chosen,) = (point for point in fit["front"] if point["chosen"])
    assert (chosen["formula"], chosen["test_r2"]) == (fit["formula"], fit["test_r2"])
    assert fit["size"] <= 49
    assert [line.split(" = ")[0] for line in fit["formula"].splitlines()] == ["cost", "time"]


def test_predict_warns_outside_the_training_range_and_export_prints(holdsup, frame):
    assert "method: greedy" in holdsup("feat-kd", "fit", "t.csv", *GREEDY, "-o", "m.json").out
    pd.DataFrame({"Mode": ["air", "air", "rail"], "MASS_KG": [3, 20, 3]}).to_csv(
        "n.csv", index=False
    )
    result = holdsup("feat-kd", "predict", "m.json", "n.csv", "--json")
    assert result.json["predictions"]["cost"][:2] == pytest.approx([58, 840])
    assert result.json["outside_range"] == [False, True, True]
    assert "'mass kg' is outside the training range" in result.err and "'rail'" in result.err
    holdsup("feat-kd", "predict", "m.json", "n.csv", "-o", "p.csv")
    assert pd.read_csv("p.csv").outside_range.tolist() == [0, 1, 1]
    text, code, latex = (
        holdsup("feat-kd", "export", "m.json", "--as", form).out
        for form in ("text", "sympy", "latex")
    )
    assert "Symbol('mass_kg')" in code and "mass" in latex and "**" not in latex
    # Rounding decides between exact spellings of the law, such as one with (mass + air)^2.
    formula = sympy.sympify(text.splitlines()[0].removeprefix("cost = "))
    for mass, air in ((2, 0), (2, 1), (7, 0), (7, 1), (4, 1)):
        value = formula.subs({"mass_kg": mass, "mode_air": air, "mode_sea": 1 - air})
        assert float(value) == pytest.approx(2 * mass**2 + 40 * air, rel=1e-3)  # as printed


def test_a_pole_gives_an_empty_cell(holdsup, frame, tmp_path):
    frame.assign(cost=1 / frame["mass kg"]).to_csv("t.csv", index=False)
    holdsup("feat-kd", "fit", "t.csv", *GREEDY, "-o", "m.json")
    (tmp_path / "n.csv").write_text("mass kg\n0\n4\n")
    result = holdsup("feat-kd", "predict", "m.json", "n.csv", "--json")
    assert result.json["predictions"]["cost"] == [None, 0.25]
    assert "no finite value" in result.err


def test_dates_count_days_however_far_off(holdsup, frame, tmp_path):
    days = pd.date_range("2020-01-01", periods=120)
    pd.DataFrame({"due": days, "cost": range(120)}).to_csv("t.csv", index=False)
    holdsup("feat-kd", "fit", "t.csv", *GREEDY, "-o", "m.json")
    (tmp_path / "n.csv").write_text("due\n2020-02-01\n2420-01-01\n")
    result = holdsup("feat-kd", "predict", "m.json", "n.csv", "--json")
    assert result.json["predictions"]["cost"] == [31, 146097]  # the days of 400 years
    assert "training range, 2020-01-0" in result.err


def test_two_unrelated_drifting_series_do_not_seem_to_predict_each_other(holdsup, frame):
    def scores(seed):
        rng = np.random.default_rng(seed)
        walks = pd.DataFrame(rng.normal(size=(150, 2)).cumsum(axis=0), columns=["other", "cost"])
        walks["day"] = pd.date_range("2020-01-01", periods=150)
        walks.sample(frac=1, random_state=seed).to_csv("t.csv", index=False)
        fit = ("feat-kd", "fit", "t.csv", *GREEDY, "--operators", "none", "--json")
        return [holdsup(*fit, *flag).json["test_r2"] for flag in ((), ("--shuffle",))]

    latest, shuffled = np.median([scores(seed) for seed in range(5)], axis=0)
    assert latest < 0 and shuffled > 0.3


def test_rows_of_one_date_stay_on_one_side_and_a_few_dates_are_no_time_axis():
    days = pd.Series(pd.date_range("2020-01-01", periods=10).repeat(7)[::-1])
    x = pd.DataFrame({"gaps": days.where(days.index > 0), "batch": days.min(), "day": days})
    name, train, test = split_by_time(x, 0.25)
    assert (name, test.tolist(), train.tolist()) == ("day", [*range(21)], [*range(21, 70)])
    assert split_by_time(x.drop(columns="day"), 0.25) is None


def test_one_calendar_year_gives_its_season_and_forecasts_its_end(holdsup, frame):
    days = np.arange(365)
    cost = 5 * np.sin(2 * np.pi * days / 365.2425)
    table = pd.DataFrame({"day": pd.date_range("1970-01-01", periods=365), "cost": cost})
    table.to_csv("t.csv", index=False)
    result = holdsup("feat-kd", "fit", "t.csv", *GREEDY, "--json").json
    assert (result["tested_on"], result["rows"]["test"]) == ("the latest rows by day", 73)
    assert result["formula"] == "5.0*day_season_sin"


def test_dates_give_a_season_and_durations_are_numbers(holdsup, frame, tmp_path):
    days, minutes = np.arange(120) * 9, np.random.default_rng(1).integers(5, 200, 120)
    pd.DataFrame({
        "row": range(120),
        "day": pd.Timestamp("1970-01-01") + pd.to_timedelta(days, "D"),
        "took": [f"{m // 60}:{m % 60:02}:00" for m in minutes],
        "cost": 5 * np.sin(2 * np.pi * days / 365.2425) + 0.6 * minutes,
    }).to_csv("t.csv", index=False)  # fmt: skip
    flags = ("--target", "cost", "-o", "m.json", "--plot", "front.png", "--json")
    result = holdsup("feat-kd", "fit", "t.csv", *flags)
    assert set(result.json["formula"].split(" + ")) == {"5.0*day_season_sin", "0.01*took_seconds"}
    assert result.json["teacher_r2"] is None and "'row' only numbers the rows" in result.err
    assert (tmp_path / "front.png").read_bytes().startswith(b"\x89PNG")
    spellings = [
        "1:30:00",
        "90:00",
        "90 min",
        "90 mins",
        "1h 30m",
        "1.5 hours",
        "PT1H30M",
        "0 days 01:30:00",
        "0d 90m",
    ]
    pd.DataFrame({"day": "1970-01-01", "took": spellings}).to_csv("n.csv", index=False)
    predicted = holdsup("feat-kd", "predict", "m.json", "n.csv", "--json").json["predictions"]
    assert predicted["cost"] == pytest.approx([54] * len(spellings))
    (tmp_path / "n.csv").write_text("day,took\n1970-01-01,90\n")
    assert "'90' is no duration" in holdsup("feat-kd", "predict", "m.json", "n.csv", code=2).err


@pytest.mark.parametrize("flags", ["--operators exp,tan", "--max-size 9 --method distill"])
def test_bad_flags_are_named(holdsup, frame, flags):
    error = holdsup("feat-kd", "fit", "t.csv", "--target", "cost", *flags.split(), code=2).err
    assert flags.split()[0] in error


def test_a_messy_file_gives_the_clean_files_formula(holdsup, frame):
    messy = pd.concat([frame, frame[:2].assign(cost=np.nan)])
    messy.to_csv("m.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    clean, other = (holdsup("feat-kd", "fit", f, *GREEDY, "--json") for f in ("t.csv", "m.csv"))
    assert other.json["formula"] == clean.json["formula"]
    assert "dropped 2 rows without a target" in other.err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[:10], "20 or more"),
        (lambda t: t.assign(cost=1), "same in every row"),
        (lambda t: t.assign(cost=t["mode"]), "column 'cost'"),
        (lambda t: t[["cost"]], "no column left"),
        (lambda t: t[["cost"]].assign(one=1), "no column varies"),
        (lambda t: t.assign(weight=["1.2x", *range(119)]), "--categorical 'weight'"),
        (lambda t: t.assign(weight=[1e200, *range(119)]), "'weight'"),
        (lambda t: t.assign(cost=t.cost * 1e-200), "varies by less"),
        (lambda t: t[["cost"]].assign(dust=t["mass kg"] * 1e-200), "no column varies"),
        (
            lambda t: t.assign(cost=t.cost.mask(t.index == split_rows(120, 0.2, 0)[1][0], 1e308)),
            "beyond",
        ),
        (lambda t: t.drop(columns="cost"), "no column 'cost'"),
    ],
)
def test_bad_tables_are_refused_with_no_output(holdsup, frame, tmp_path, change, message):
    change(frame).to_csv("bad.csv", index=False)
    error = holdsup("feat-kd", "fit", "bad.csv", *GREEDY, "-o", "m.json", code=2).err
    assert "bad.csv" in error and message in error
    assert not (tmp_path / "m.json").exists()


def test_the_holdout_and_categories_are_passed_on(holdsup, frame):
    frame.assign(mode=np.where(frame["mode"] == "air", 7, 9)).to_csv("t.csv", index=False)
    flags = ("--holdout", 0.5, "--categorical", "mode", "--json")
    result = holdsup("feat-kd", "fit", "t.csv", *GREEDY, *flags).json
    assert result["rows"] == {"fit": 60, "test": 60}
    assert result["where"].keys() & {"mode", "mode_7", "mode_9"} in ({"mode_7"}, {"mode_9"})


def test_nothing_is_overwritten_unasked(holdsup, frame, tmp_path):
    (tmp_path / "m.json").write_text(json.dumps({}))
    assert "--force" in holdsup("feat-kd", "fit", "t.csv", *GREEDY, "-o", "m.json", code=2).err
    error = holdsup("feat-kd", "fit", "t.csv", *GREEDY, "-o", "t.csv", "--force", code=2).err
    assert "overwrite the input" in error


@pytest.mark.full("ten seconds and the optional real tables")
@pytest.mark.parametrize(
    ("name", "options", "key", "least"),
    [
        ("227_cpu_small.tsv.gz", "--target target --method greedy", "test_r2", 0.9),
        ("concrete_strength.csv", "--target compressive_strength --method greedy", "test_r2", 0.7),
        (
            "energy_efficiency.csv",
            "--target heating_load --target cooling_load --method distill --updates 150",
            "teacher_r2",
            0.85,
        ),
    ],
)
def test_real_tables(holdsup, name, options, key, least):
    path = ROOT.parent / "shared" / "data" / "tabular" / name
    if not path.exists():
        pytest.skip("the optional real tables are absent")
    result = holdsup("feat-kd", "fit", path, *options.split(), "--json").json
    assert result[key] > max(least, result["linear_r2"])


def test_levels_that_look_like_one_number_stay_apart(holdsup, frame):
    frame["mode"] = frame["mode"].map({"air": "1.10", "sea": "1.1"})
    frame.to_csv("t.csv", index=False)
    holdsup("feat-kd", "fit", "t.csv", *GREEDY, "--categorical", "mode", "-o", "m.json")
    for level, cost in (("1.10", 58), ("1.1", 18)):
        pd.DataFrame({"mode": [level], "mass kg": [3]}).to_csv("n.csv", index=False)
        result = holdsup("feat-kd", "predict", "m.json", "n.csv", "--json").json
        assert result["predictions"]["cost"] == pytest.approx([cost])
