"""Configs that are used again, and outputs that must not destroy other files."""

import json
import os
import pty
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image
from program import refusal, result, run
from training import SMALL, ending, metrics, saved_update, start, wait_for

import vacate

WINGS = Path(__file__).parents[1] / "plan" / "cases" / "wings.txt"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_people_and_density_override_each_other() -> None:
    Path("dense.json").write_text('{"density": 0.5}')
    Path("few.json").write_text('{"people": 2}')
    assert result("info", "--config", "dense.json", "--people", 3)["people"] == 3
    assert result("info", "--config", "few.json", "--density", 0.5)["people"] == 16
    assert vacate.Rooms(config="dense.json", people=3).most_people == 3
    assert "both people and density" in refusal("eval", "--people", 3, "--density", 0.5)


def test_paths_in_a_config_work_from_elsewhere(monkeypatch: pytest.MonkeyPatch) -> None:
    for folder in ("study", "study/paper", "elsewhere"):
        Path(folder).mkdir()
    shutil.copy(WINGS, "study")
    Path("study/own.json").write_text('{"room": "wings.txt,paper", "people": 4, "episodes": 9}')
    first = result("eval", "--config", "study/own.json")
    assert first["plan"]["pool"] == 2
    Path("elsewhere/saved.json").write_text(json.dumps(first))
    monkeypatch.chdir("elsewhere")
    assert result("eval", "--config", "saved.json")["person_steps"] == first["person_steps"]
    assert len(vacate.plans(config="saved.json")) == 2


def test_a_result_never_passes_its_outputs_on() -> None:
    for words in (["eval", "--csv", "a.csv"], ["play", "--out", "a.gif", "--heatmap", "a.png"]):
        Path("saved.json").write_text(json.dumps(result(*words)))
        before = {file: file.read_bytes() for file in Path().iterdir()}
        result(words[0], "--config", "saved.json", "--seed", 1)
        assert before == {file: file.read_bytes() for file in Path().iterdir()}
    trained = result("train", *SMALL, "--updates", 2, "--out", "first", "--resume")
    Path("saved.json").write_text(json.dumps(trained))
    assert result("train", "--config", "saved.json")["folder"] != "first"


OUTPUTS = [
    ("eval --episodes 2 --csv", "x.csv"),
    ("play --trajectories", "x.txt"),
    ("play --out", "x.png"),
    ("play --out", "x.gif"),
    ("play --heatmap", "x.png"),
    ("info --out", "x.png"),
    (f"report {Path(__file__).parents[1]}/run/released/format-1/bare --out", "x.html"),
]


@pytest.mark.parametrize(("line", "name"), OUTPUTS)
def test_an_output_replaces_only_its_own_kind(line: str, name: str) -> None:
    file = Path(name)
    for _ in range(2):
        assert run(*line.split(), name).returncode == 0
    if file.suffix in (".png", ".gif"):
        Image.open(file).load()
    others = [other for other, same in OUTPUTS if same == name and other != line]
    assert all("not an earlier output" in refusal(*other.split(), name) for other in others)
    shutil.copy(WINGS, file)
    assert "not an earlier output" in refusal(*line.split(), name)
    assert file.read_bytes() == WINGS.read_bytes()


def test_the_experiment_keeps_a_report_that_is_not_its_own() -> None:
    Path("report.html").write_text("mine")
    assert "already has a report.html" in refusal("paper", "--out", ".")


@pytest.mark.parametrize("more", [[], ["--seeds", "0,1"]])
def test_a_limit_that_a_run_has_passed_changes_nothing(more: list[str]) -> None:
    result("train", *SMALL, *more, "--updates", 30, "--out", "run")
    before = {file: file.read_bytes() for file in Path("run").rglob("*.*")}
    for limit in (["--updates", 10], ["--minutes", 1e-6], ["--train-episodes", 1]):
        assert f"past {limit[0]}" in refusal("train", "--out", "run", "--resume", *limit)
    assert before == {file: file.read_bytes() for file in Path("run").rglob("*.*")}


def test_a_closed_terminal_saves_the_run_and_nohup_keeps_it_going() -> None:
    def rows(folder: str) -> int:
        return len(metrics(Path(folder))) if Path(folder, "metrics.csv").exists() else 0

    screen, program_side = pty.openpty()
    words = [*SMALL, "--minutes", 2]
    process = start(*words, "--out", "a", preexec_fn=lambda: os.dup2(program_side, 2))
    wait_for(lambda: rows("a"), process)
    os.close(screen)
    os.close(program_side)
    # Long enough for the bar to be redrawn on the closed terminal.
    wait_for(lambda: float(metrics(Path("a"))[-1]["seconds"] or 0) > 0.6, process)
    process.send_signal(signal.SIGHUP)
    assert ending(process)[0] == 128 + signal.SIGHUP
    assert saved_update(Path("a")) == int(metrics(Path("a"))[-1]["updates"])

    process = start(
        *words, "--out", "b", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    wait_for(lambda: rows("b"), process)
    process.send_signal(signal.SIGHUP)
    seen = rows("b")
    wait_for(lambda: rows("b") > seen + 2, process)
    process.terminate()
    assert ending(process)[0] == 128 + signal.SIGTERM
