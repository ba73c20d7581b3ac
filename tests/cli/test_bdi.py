"""`vacate bdi`: the paper's findings, the files, and a crowd that uses what was learnt."""

import csv
import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from program import refusal, result, run

SMALL = ("--room", "lopsided", "--people", 20, "--training", 4, "--tests", 3)


@pytest.fixture(scope="module")
def study(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Any]:
    return dict(result("bdi", "--tests", 20, "--out", tmp_path_factory.mktemp("bdi")))


def rows(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text().splitlines()))


def test_doing_nothing_is_worst_unless_the_next_belief_is_raw(
    study: dict[str, Any], tmp_path: Path
) -> None:
    raw = result("bdi", "--deviation", "raw", "--tests", 1, "--out", tmp_path)
    assert np.sum(study["q_matrix"], axis=1) == pytest.approx([1] * 4)
    # State 1 is hardly ever reached.
    assert np.mean(study["q_matrix"][1:], axis=0).argmin() == 4
    assert np.mean(raw["q_matrix"][1:], axis=0).argmax() == 4


def test_learning_raises_confidence(study: dict[str, Any]) -> None:
    curves = study["confidence"]
    assert curves["none"]["mean"][0] == curves["greedy"]["mean"][0] == 0.5
    assert curves["greedy"]["low"][-1] > curves["none"]["high"][-1]


def test_a_smaller_alpha_makes_confidence_vary_less_and_fall_more_slowly(tmp_path: Path) -> None:
    words = ("bdi", "--training", 1, "--tests", 10, "--first-confidence", 1)
    steady, fickle = (
        result(*words, "--alpha", alpha, "--out", tmp_path / str(alpha))["confidence"]["none"]
        for alpha in (0.3, 0.9)
    )
    assert steady["spread"][-1] < fickle["spread"][-1]
    assert 1 > steady["mean"][5] > fickle["mean"][5]


@pytest.mark.parametrize("choice", ["greedy", "softmax"])
def test_eval_repeats_a_test_from_the_saved_result(study: dict[str, Any], choice: str) -> None:
    saved = Path(study["folder"]) / "result.json"
    words = ("--policy", "bdi", "--config", saved, "--q-matrix", saved, "--choice", choice)
    again = result("eval", *words, "--episodes", 20)
    for key in ("time_s", "casualties", "exits", "ci95"):
        assert again[key] == study["evacuation"][choice][key]


def test_the_sweep_saves_64_settings(tmp_path: Path) -> None:
    sweep = result("bdi", *SMALL, "--sweep", "--out", tmp_path)["sweep"]
    assert len({(each["alpha"], each["rate"], each["gamma"]) for each in sweep}) == 64
    assert json.loads((tmp_path / "result.json").read_text())["sweep"] == sweep
    outcomes = rows(tmp_path / "outcomes.csv")
    assert [float(row["time_s_low"]) for row in outcomes] == [
        test["ci95"]["time_s"][0] for each in sweep for test in each["evacuation"].values()
    ]
    matrices = [row for row in rows(tmp_path / "q_matrix.csv") if row["learner"] == "mean"]
    assert [float(row["IX"]) for row in matrices] == [r[8] for s in sweep for r in s["q_matrix"]]
    assert [float(row["mean"]) for row in rows(tmp_path / "confidence.csv")] == [
        value for each in sweep for curve in each["confidence"].values() for value in curve["mean"]
    ]
    for name in ("q_matrix", "confidence", "outcomes"):
        assert ElementTree.parse(tmp_path / f"{name}.svg").findall(".//{*}path")


def test_the_saved_tables_can_be_edited(study: dict[str, Any], tmp_path: Path) -> None:
    tables = json.loads((Path(study["folder"]) / "beliefs.json").read_text())
    file = tmp_path / "mine.json"
    # Beliefs that depend on nothing are never wrong, so every action is as good as any other.
    tables["risk"] = tables["time"] = {"given": [], "prior": [0.2, 0.3, 0.5]}
    file.write_text(json.dumps(tables))
    curves = result("bdi", *SMALL, "--beliefs", file, "--out", tmp_path / "a")["confidence"]
    assert curves["greedy"] == curves["none"]

    tables["risk"] = {"given": [], "prior": [0.2, 0.3, 0.4]}
    file.write_text(json.dumps(tables))
    message = refusal("bdi", "--beliefs", file, "--out", tmp_path / "b")
    assert f'{file}: the row "prior" of "risk" sums to 0.9' in message
    assert not (tmp_path / "b").exists()


def test_play_shows_who_is_who() -> None:
    text = run("play", "--policy", "bdi", "--frames", 3).stdout
    for words in ("N novice", "! police", "* fire", "~ smoke", "CI 0.50"):
        assert words in text


def test_mistakes_are_refused_before_any_work(study: dict[str, Any], tmp_path: Path) -> None:
    assert "not empty" in refusal("bdi", "--out", study["folder"])
    assert "--tests" in refusal("bdi", "--tests", 0, "--out", tmp_path)
    assert "not on the floor" in refusal("bdi", "--post", "0,0", "--out", tmp_path)
    assert not list(tmp_path.iterdir())
    assert "--q-matrix" in refusal("play", "--policy", "bdi", "--choice", "softmax")
    tables = Path(study["folder"]) / "beliefs.json"
    assert "4 rows of 9" in refusal("play", "--policy", "bdi", "--q-matrix", tables)
