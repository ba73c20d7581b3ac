"""Run folders that earlier releases wrote still open, whole."""

import json
import shutil
from pathlib import Path

import pytest
from program import refusal, result, run
from safetensors.numpy import load_file
from training import metrics

import vacate

RELEASED = Path(__file__).parents[1] / "run" / "released"
# What their own release gave for these starts. Another processor may round differently.
STARTS = {"episodes": 500, "seed": 9}
EXPECTED = {"format-1/routes": (17.77, 170.462), "format-1/bare": (18.194, 171.062)}
WORDS = [f"--{key}={value}" for key, value in STARTS.items()]


@pytest.fixture(params=EXPECTED)
def name(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def folder(name: str, tmp_path: Path) -> Path:
    return shutil.copytree(RELEASED / name, tmp_path / "run")


def test_it_evaluates_as_it_did(name: str, folder: Path) -> None:
    for figures in (result("eval", "--policy", folder, *WORDS), vacate.evaluate(folder, **STARTS)):
        assert figures["cleared"] == 1
        assert (figures["steps"], figures["person_steps"]) == pytest.approx(
            EXPECTED[name], rel=0.01
        )


def test_it_plays_and_reports(folder: Path) -> None:
    assert result("play", "--policy", folder)["cleared"]
    done = run("report", folder, "--out", folder.parent / "page.html", "--json")
    saved = json.loads((folder / "result.json").read_text())
    assert json.loads(done.stdout)["runs"][0]["steps"] == saved["steps"]


def test_it_resumes_from_its_weights_and_keeps_its_metrics(folder: Path) -> None:
    before, rows = load_file(folder / "weights.safetensors"), metrics(folder)
    updates = int(rows[-1]["updates"]) + 2
    assert result("train", "--out", folder, "--resume", "--updates", updates)["updates"] == updates
    kept = metrics(folder)[: len(rows)]
    assert all(old.items() <= new.items() for old, new in zip(rows, kept, strict=True))
    assert [row["emptied"] for row in kept] == [row["cleared"] for row in rows]
    for key, after in load_file(folder / "weights.safetensors").items():
        assert 0 < abs(after - before[key]).max() < 0.01, key


def test_an_option_that_is_newer_than_the_run_is_at_its_default(folder: Path) -> None:
    saved = json.loads((folder / "settings.json").read_text())
    for option in ("beta1", "final-cell-epsilon", "zone", "wall-outside"):
        del saved["settings"][option]
    (folder / "settings.json").write_text(json.dumps(saved))
    assert "beta1 0.9, not 0.5" in refusal("train", "--out", folder, "--resume", "--beta1", 0.5)
    assert result("train", "--out", folder, "--resume")["updates"] == saved["settings"]["updates"]
