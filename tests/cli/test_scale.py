"""`vacate scale`: a small study, end to end."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

from program import refusal, result

SMALL = ("scale", "--side", 8, "--seconds", 0.01, "--episodes", 5)


def test_a_study_saves_every_figure_and_a_plot_for_each_sweep(tmp_path: Path) -> None:
    study = result(*SMALL, "--sides", "16,9", "--densities", 0.5, "--batches", 3, "--out", tmp_path)
    assert json.loads((tmp_path / "scale.json").read_text()) == study
    rows = list(csv.DictReader((tmp_path / "scale.csv").read_text().splitlines()))
    assert [(row["sweep"], row["side"]) for row in rows] == [
        ("size", "9"),
        ("size", "16"),
        ("density", "8"),
        ("batch", "8"),
    ]
    for row in rows:
        for key in ("packed_cell_steps_per_s", "scores_cell_steps_per_s", "transitions_per_s"):
            assert float(row[key]) > 0
        assert 0 < int(row["state_bytes"]) < int(row["total_bytes"])
    assert all(0 < float(row["bound"]) <= float(row["steps"]) for row in rows[:3])
    for sweep, points in (("size", 2 * 7), ("density", 7), ("batch", 5)):
        assert len(ElementTree.parse(tmp_path / f"{sweep}.svg").findall(".//{*}circle")) == points


def test_a_point_that_does_not_fit_is_left_out_with_the_reason(tmp_path: Path) -> None:
    lists = ("--sides", "", "--densities", "", "--batches", f"1,{2**30}")
    study = result(
        "scale", "--no-train", "--side", 512, "--seconds", 0.01, *lists, "--out", tmp_path
    )
    fits, too_large = study["points"]
    assert (fits["refusals"], fits["transitions_per_s"]) == ([], None)
    assert too_large["packed_cell_steps_per_s"] is None
    assert "memory" in too_large["refusals"][0]


def test_an_earlier_study_is_not_overwritten(tmp_path: Path) -> None:
    (tmp_path / "scale.csv").write_text("earlier")
    assert "not empty" in refusal(*SMALL, "--no-train", "--out", tmp_path)
    assert (tmp_path / "scale.csv").read_text() == "earlier"
