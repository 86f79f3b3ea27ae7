import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

FIT = ("sparse-iht", "fit", "t.csv", "--target", "y")
TRACK = ("sparse-iht", "track", "prices.csv", "--index", "Index", "-k", 3)
SECTORS = "ticker,sector\nA,Tech\nB,Tech\nC,Oil\nD,Oil\nE,Bank\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sectors.csv").write_text(SECTORS)
    return tmp_path


@pytest.fixture
def table():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5)), columns=list("abcde"))
    frame["y"] = 2 * frame.a - 0.5 * frame.d + 3
    frame.to_csv("t.csv", index=False)
    return frame


@pytest.fixture
def prices():
    returns = pd.DataFrame(
        np.random.default_rng(0).normal(0, 0.01, size=(81, 5)), columns=list("ABCDE")
    )
    returns["Index"] = returns[["A", "B", "E"]] @ [0.4, 0.35, 0.25]
    frame = 100 * (1 + returns).cumprod()
    frame.insert(0, "Date", pd.date_range("2024-01-01", periods=81, freq="7D"))
    frame.to_csv("prices.csv", index=False)
    return frame


@pytest.mark.parametrize("k", [("-k", 2), ("-k", "auto"), ()])
def test_fit_names_the_planted_weights(holdsup, table, k):
    result = holdsup(*FIT, *k, "--json").json
    assert result["weights"] == pytest.approx({"a": 2, "d": -0.5})
    assert (result["intercept"], result["k"]) == (pytest.approx(3), 2)


def test_bounds_and_caps_bind_and_are_named(holdsup, table, folder):
    result = holdsup(*FIT, "-k", 1, "--lower", 0, "--upper", 1.5, "--json").json
    assert (result["weights"], result["active_limits"]) == ({"a": 1.5}, ["a"])
    assert result["intercept"] == pytest.approx((table.y - 1.5 * table.a).mean())
    weights = holdsup(*FIT, "-k", 2, "--cap", 1, "--norm", "l2", "--json").json["weights"]
    assert np.linalg.norm(list(weights.values())) == pytest.approx(1)
    (folder / "g.csv").write_text("column,group,cap\nA,first,0.3\nd,second,\n")
    result = holdsup(*FIT, "-k", 2, "--groups", "g.csv", "--cap", 9, "--json").json
    assert (result["weights"]["a"], result["active_limits"]) == (pytest.approx(0.3), ["first"])


def test_a_feature_called_group_does_not_hide_the_header(holdsup, table, folder):
    table.rename(columns={"e": "group"}).to_csv("t.csv", index=False)
    (folder / "g.csv").write_text("column,group,cap\na,first,0.3\nb,first,0.3\n")
    result = holdsup(*FIT, "-k", 2, "--groups", "g.csv", "--json").json
    assert result["weights"]["a"] == pytest.approx(0.3)


def test_a_saved_model_predicts_from_its_own_columns(holdsup, table):
    holdsup(*FIT, "-k", 2, "-o", "m.json")
    table[["d", "a"]].rename(columns=str.upper).to_csv("new.csv", index=False, sep=";", decimal=",")
    holdsup("sparse-iht", "predict", "m.json", "new.csv", "-o", "p.csv")
    assert pd.read_csv("p.csv").prediction.to_numpy() == pytest.approx(table.y.to_numpy())
    assert "--force" in holdsup(*FIT, "-k", 2, "-o", "m.json", code=2).err


@pytest.mark.parametrize("names", [["=low", "high"], ["low", "mid", "high"]])
def test_a_text_target_is_classified(holdsup, table, names):
    labels = pd.qcut(table.a, len(names), labels=names)
    table.assign(y=labels).to_csv("t.csv", index=False)
    result = holdsup(*FIT, "-k", len(names) - 1, "-o", "m.json", "--json").json
    assert result["classes"] == sorted(names)
    predict = ("sparse-iht", "predict", "m.json", "t.csv")
    guessed = holdsup(*predict, "--json").json
    assert np.mean(guessed["predictions"] == labels) == result["training_accuracy"] > 0.95
    assert np.sum(list(guessed["probabilities"].values()), axis=0) == pytest.approx(1)
    assert ",=low" not in holdsup(*predict).out


def test_a_model_written_by_hand_is_applied_and_a_damaged_one_refused(holdsup, table, folder):
    stored = {
        "kind": "holdsup sparse-iht model", "format": 1, "target": "y", "columns": ["b"],
        "weights": [[2.0]], "intercepts": [1.0], "classes": [],
    }  # fmt: skip
    predict = ("sparse-iht", "predict", "m.json", "t.csv", "--json")
    (folder / "m.json").write_text(json.dumps(stored))
    assert holdsup(*predict).json["predictions"] == pytest.approx(list(2 * table.b + 1))
    faults = {
        "Upgrade": {"format": 3},
        "states no format": {"format": None},
        "is no holdsup sparse-iht model": {"kind": 1},
        "not match": {"weights": [[]]},
        "its columns and classes": {"classes": ["a", "a"]},
        "overflows": {"weights": [[1e308]]},
    }
    for message, change in faults.items():
        (folder / "m.json").write_text(json.dumps(stored | change))
        assert message in holdsup(*predict, code=2).err


def test_text_columns_and_gaps_are_reported(holdsup, table):
    table.loc[4, "c"] = np.nan
    table.assign(name="Ann", empty=None).to_csv("t.csv", index=False)
    assert "row 6, column 'c'" in holdsup(*FIT, "-k", 2, code=2).err
    run = holdsup(*FIT, "-k", 2, "--drop-missing", "--json")
    assert "name, empty" in run.err and "1 incomplete row: 6" in run.err
    assert run.json["rows"] == 59
    assert holdsup(*FIT, "-k", 2, "--ignore", "C", "--json").json["rows"] == 60


def test_a_typo_does_not_cost_a_column(holdsup, table):
    table.assign(a=["1.2.x", *table.a[1:]]).to_csv("t.csv", index=False)
    assert "row 2, column 'a'" in holdsup(*FIT, "-k", 2, code=2).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("-k", 0), "at least 1"),
        (("--lower", 0.1), "exclude 0"),
        (("--upper", "nan"), "NaN"),
        (("--cap", -1), "above 0"),
        (("--cap", 1e-300, "--norm", "l2"), "above 0"),
        (("--solver", "stochastic", "--max-steps", 10**30), "--max-steps"),
        (("--task", "classification"), "60 distinct values"),
        (("--bound", "a=1"), "COL=LOW:HIGH"),
        (("--bound", "a=0.5:1"), "exclude 0"),
        (("--bound", "a=0:", "--bound", "A=-1:"), "twice"),
        (("--keep", "y"), "is the target"),
        (("--keep", "a", "--keep", "b", "-k", 1), "Raise k"),
        (("--sample-weight", "a"), "column 'a': a sample weight may not be negative"),
        (("--folds", 99), "too few"),
        (("-o", "t.csv", "--force"), "overwrite the input"),
    ],
)
def test_fit_refuses(holdsup, table, flags, message):
    run = holdsup(*FIT, *flags, code=2)
    assert message in run.err and not run.out


def test_track_finds_the_members_and_never_overwrites_its_plot(holdsup, prices, folder):
    result = holdsup(*TRACK, "--sectors", "sectors.csv", "--cap", 0.8, "--json").json
    assert result["holdings"] == pytest.approx({"A": 0.4, "B": 0.35, "E": 0.25})
    assert result["tracking_error"] == pytest.approx(0, abs=1e-9)
    assert Image.open(folder / result["plot"]).width > 1000
    assert holdsup(*TRACK, "--json").json["plot"] == "tracking-2.png"


def test_a_binding_cap_and_the_error_by_hand(holdsup, prices):
    flags = ("--sectors", "sectors.csv", "--cap", 0.5, "--no-plot", "--json")
    result = holdsup(*TRACK, *flags).json
    assert result["sectors"] == pytest.approx({"Tech": 0.5, "Bank": 0.5})
    assert result["active_caps"] == ["Tech", "Bank"]
    later, holdings = prices.set_index("Date").pct_change().iloc[-20:], result["holdings"]
    gaps = later[list(holdings)] @ list(holdings.values()) - later.Index
    assert result["tracking_error"] == pytest.approx(np.sqrt((gaps**2).mean() * 365.25 / 7))
    assert result["test_start"] == str(later.index[0].date())
    assert result["invested"] == pytest.approx(1)
    assert holdsup(*TRACK, *flags, "--fully-invested").json == result
    assert holdsup(*TRACK, *flags, "--allow-cash").json["invested"] < 0.9
    weights, earned = pd.Series(holdings), later[list(holdings)] @ list(holdings.values())
    drifted = (1 + later[list(holdings)]).mul(weights).div(1 + earned, axis=0)
    traded = (drifted - weights).abs().sum(axis=1).mean() / 2
    assert result["turnover"] == pytest.approx(traded * 365.25 / 7)
    closing = prices[list(holdings)].iloc[-21:]
    bought_once = (closing @ (weights / closing.iloc[0])).pct_change().iloc[1:].to_numpy()
    untraded = np.sqrt(((bought_once - later.Index) ** 2).mean() * 365.25 / 7)
    assert result["untraded_tracking_error"] == pytest.approx(untraded)


@pytest.mark.parametrize(
    "form", ["newest first", "returns", "bare sectors", "wide sectors", "dated sectors"]
)
def test_other_forms_give_the_same_holdings(holdsup, prices, folder, form):
    flags = ("--sectors", "sectors.csv", "--cap", 0.5, "--no-plot", "--json")
    expected = holdsup(*TRACK, *flags).json["holdings"]
    if form == "newest first":
        prices[::-1].to_csv("prices.csv", index=False)
    elif form == "returns":
        prices.set_index("Date").pct_change().to_csv("prices.csv")
        flags += ("--returns",)
    elif form == "bare sectors":
        (folder / "sectors.csv").write_text("a;Tech\nb;tech\nc;Oil\nd;Oil\ne;Bank\nz;Bank\n")
    elif form == "dated sectors":
        pd.read_csv("sectors.csv").assign(added="01/02/2020").to_csv("sectors.csv", index=False)
        flags += ("--day-first",)
    else:
        wide = pd.read_csv("sectors.csv").assign(name="Inc")[["sector", "name", "ticker"]]
        wide.to_csv("sectors.csv", index=False)
    assert holdsup(*TRACK, *flags).json["holdings"] == pytest.approx(expected)


def test_gaps_in_prices_are_reported(holdsup, prices):
    prices.loc[:30, "C"], prices.loc[50, "D"] = np.nan, np.nan
    prices.to_csv("prices.csv", index=False)
    run = holdsup(*TRACK, "--no-plot", "--json")
    assert "missing: C" in run.err and "1 row with gaps: 52" in run.err
    assert run.json["training_periods"] + run.json["test_periods"] == 79


@pytest.mark.parametrize(
    ("sectors", "flags", "message"),
    [
        (SECTORS + "A,Oil\n", ("--cap", 0.5), "row 7, column 'sector': A is in Tech already"),
        (SECTORS.replace("E,Bank\n", ""), ("--cap", 0.5), "no sector for E"),
        ("ticker,sector\nX,Tech\nY,Oil\n", ("--cap", 0.5), "names none"),
        ("asset,sector,cap\nA,x,1\nB,x,1\nC,x,1\nD,,0.2\nE,,0.3\n", (), "no sector for D, E"),
        (SECTORS, (), "no cap for"),
        (SECTORS, ("--cap", 0), "above 0"),
        (SECTORS, ("--cap", 0.3), "--allow-cash"),
        (SECTORS, ("--cap", 0.5, "--holdout", 1), "holdout"),
        (SECTORS, ("--cap", 0.5, "--plot", "a.txt"), "must end in"),
        (SECTORS, ("--cap", 0.5, "--plot", "a.png", "--no-plot"), "not both"),
        (SECTORS, ("--cap", 0.5, "--returns"), "drop --returns"),
    ],
)
def test_track_refuses_and_draws_nothing(holdsup, prices, folder, sectors, flags, message):
    (folder / "sectors.csv").write_text(sectors)
    assert message in holdsup(*TRACK, "--sectors", "sectors.csv", *flags, code=2).err
    assert not list(folder.glob("*.png"))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("B", 0.0, "row 5, column 'B': 0 is no price"),
        ("B", 1e-320, "is no price"),
        ("Date", pd.Timestamp(2024, 1, 1), "twice"),
    ],
)
def test_impossible_prices_are_placed(holdsup, prices, column, value, message):
    prices.loc[3, column] = value
    prices.to_csv("prices.csv", index=False)
    assert message in holdsup(*TRACK, code=2).err


def test_a_stray_marker_names_its_flag(holdsup, table):
    table.assign(a=table.a.astype(object).mask(table.index < 40, "***")).to_csv(
        "t.csv", index=False
    )
    assert "--missing '***'" in holdsup(*FIT, "--drop-missing", code=2).err
    result = holdsup(*FIT, "-k", 2, "--drop-missing", "--missing", "***", "--json").json
    assert result["weights"] == pytest.approx({"a": 2, "d": -0.5})


@pytest.mark.parametrize("fields", [["Close"], ["Close", "High", "Open", "Volume"]])
def test_track_reads_prices_as_yfinance_saves_them(holdsup, prices, fields):
    expected, closing = holdsup(*TRACK, "--json").json, prices.set_index("Date")
    parts = {field: closing * (1 + number) + number for number, field in enumerate(fields)}
    pd.concat(parts, axis=1, names=["Price", "Ticker"]).to_csv("prices.csv")
    assert holdsup(*TRACK, "--json").json | {"plot": 0, "warnings": 0} == expected | {
        "plot": 0,
        "warnings": 0,
    }


def test_dates_keep_drifting_columns_from_being_chosen(holdsup):
    chosen = {True: [], False: []}
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(200, 8)).cumsum(0), columns=list("abcdefgh"))
        frame["a"] = rng.normal(size=200)
        frame["y"] = 10 * frame.a + rng.normal(size=200).cumsum()  # no other column is a cause
        frame["day"] = pd.date_range("2024-01-01", periods=200)
        for dated, ks in chosen.items():
            saved = frame if dated else frame.drop(columns="day")
            saved.sample(frac=1, random_state=seed).to_csv("t.csv", index=False)
            ks.append(holdsup(*FIT, "--json").json["k"])
    assert np.mean(chosen[True]) < np.mean(chosen[False]) - 1  # about 2.5 and 5; the truth is 1
