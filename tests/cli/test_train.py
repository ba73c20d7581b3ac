"""What `train`, `report` and `paper` print and save, read by other people's readers."""

import base64
import json
import re
import shutil
import statistics
from pathlib import Path
from xml.etree import ElementTree

import pytest
from program import refusal, result, run
from safetensors.numpy import load_file
from tensorboard.backend.event_processing import event_accumulator
from training import SMALL, metrics


@pytest.fixture(scope="module")
def seeds(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("seeds")
    result("train", *SMALL, "--rooms", 4, "--updates", 60, "--seeds", "0-1,5", "--out", folder)
    return folder


def test_seeds_give_a_mean_and_students_interval(seeds: Path) -> None:
    each = [json.loads((seeds / f"seed-{n}/result.json").read_text()) for n in (0, 1, 5)]
    assert [one["settings"]["seed"] for one in each] == [0, 1, 5]
    rewards = [one["reward"] for one in each]
    mean, margin = statistics.mean(rewards), 4.3027 * statistics.stdev(rewards) / 3**0.5
    table = json.loads((seeds / "result.json").read_text())
    assert margin > 0
    assert table["reward"] == pytest.approx(mean)
    assert table["ci95"]["reward"] == pytest.approx([mean - margin, mean + margin])


def test_a_saved_run_evaluates_as_it_did(seeds: Path) -> None:
    saved = seeds / "seed-5/result.json"
    again = result("eval", "--policy", saved.parent, "--config", saved)
    assert again["reward"] == json.loads(saved.read_text())["reward"]


def test_the_weights_are_a_state_dict(seeds: Path) -> None:
    tensors = load_file(seeds / "seed-0/weights.safetensors")
    assert tensors["linear2.weight"].shape == (16, 16)
    assert tensors["linear3.bias"].shape == (3 * 64,)


def test_tensorboard_reads_what_the_csv_has(seeds: Path) -> None:
    events = event_accumulator.EventAccumulator(str(seeds / "seed-0")).Reload()
    for tag in ("loss", "steps", "greedy_steps"):
        rows = [row for row in metrics(seeds / "seed-0") if row[tag]]
        assert rows
        assert [event.step for event in events.Scalars(tag)] == [int(r["updates"]) for r in rows]
        assert [event.value for event in events.Scalars(tag)] == pytest.approx(
            [float(row[tag]) for row in rows]
        )


def test_the_report_holds_all_that_it_shows(seeds: Path) -> None:
    page = (seeds / "seed-0/report.html").read_text()
    assert all(words in page for words in (">nearest ", ">routes ", ">bound ", "<th>untrained"))
    assert "Time per phase" in page
    assert "<script" not in page
    sources = re.findall(r"(?:src|href)='([^']*)'", page)
    assert [base64.b64decode(source.split(",")[1]) for source in sources] == [
        (seeds / "seed-0" / name).read_bytes() for name in ("episode.gif", "scores.svg")
    ]
    ElementTree.parse(seeds / "seed-0/scores.svg")


def test_a_comparison_keeps_names_as_text(seeds: Path, tmp_path: Path) -> None:
    odd = shutil.copytree(seeds / "seed-5", tmp_path / "<b>'&")
    done = run("report", seeds, odd, "--out", tmp_path / "both.html", "--json")
    assert [len(each["seeds"]) for each in json.loads(done.stdout)["runs"]] == [3, 1]
    page = (tmp_path / "both.html").read_text()
    assert "<b>" not in page
    assert "<tr><td>seed<td>0<td>5" in page


def test_a_report_reads_metrics_that_were_cut_short_or_saved_again(
    seeds: Path, tmp_path: Path
) -> None:
    folder = shutil.copytree(seeds / "seed-0", tmp_path / "run")

    def page() -> str:
        assert run("report", folder, "--out", tmp_path / "page.html").returncode == 0
        return (tmp_path / "page.html").read_text()

    before, rows = page(), (folder / "metrics.csv").read_text()
    for same in (rows + "61,24", "\ufeff" + rows.replace("\n", "\r\n")):
        (folder / "metrics.csv").write_bytes(same.encode())
        assert page() == before
    (folder / "metrics.csv").write_text(rows.replace(",", ";"))
    assert "line 1 of" in refusal("report", folder)
    assert "has no settings.json" in refusal("report", tmp_path / "nowhere")


def test_the_preset_has_the_papers_settings(tmp_path: Path) -> None:
    words = ["--preset", "paper", "--agent", "dqn", "--max-steps", 1, "--episodes", 1]
    printed = result("train", *words, "--updates", 1, "--out", tmp_path)
    paper = {
        "network": "paper",
        "optimizer": "adagrad",
        "rate": 0.01,
        "final-rate": 0.01,
        "epsilon": 0.1,
        "gamma": 0.9,
        "target-every": 40,
        "train-episodes": 1300,
        "replay": 500,
        "batch": 100,
        "rooms": 1,
    }
    assert paper.items() <= printed["settings"].items()
    assert sum(each.size for each in load_file(tmp_path / "weights.safetensors").values()) == 653840


def test_the_experiment_labels_its_figures_and_claims_nothing_unlearned(tmp_path: Path) -> None:
    words = ["--seeds", "0,1", "--train-episodes", 4, "--max-steps", 10, "--episodes", 2]
    printed = result("paper", *words, "--out", tmp_path)
    assert printed["scale"] == "scaled"
    assert printed["dqn"]["transitions"] == printed["mdqn"]["transitions"] == 40
    assert not printed["claims"]["dqn_learns_in_fewer_episodes"]
    assert not printed["claims"]["mdqn_needs_far_fewer_steps"]
    assert "Scaled" in "".join(ElementTree.parse(tmp_path / "figure3.svg").getroot().itertext())
    assert (tmp_path / "figure4.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--seeds 3-1", "as in 0-19"),
        ("--seeds 0-18446744073709551615", "up to 10000"),
        ("--resume", "give it with --out"),
        ("--reward-blocked -2", "--reward-blocked has no effect"),
        ("--agent dqn --routes", "leave out --routes"),
        ("--preset general --agent iql", "a recipe for mdqn"),
        ("--preset paper --agent iql", "the paper has no iql"),
    ],
)
def test_bad_input_is_refused(line: str, cause: str) -> None:
    assert cause in refusal("train", *line.split())
