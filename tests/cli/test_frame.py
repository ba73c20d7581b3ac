"""What all commands share: help, options, config files, provenance and exit codes."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BUILD, refusal, result, run


@pytest.mark.parametrize("command", ["bench", "eval", "info", "paper", "play", "scale", "train"])
def test_every_command_is_listed_and_has_help(command: str) -> None:
    assert f"\n  {command} " in run("--help").stdout
    done = run(command, "--help")
    assert done.returncode == 0, done.stderr
    assert all(option in done.stdout for option in ("--seed", "--device", "--config", "--json"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate", "'evaluate' is not a command"),
        ("eval --peple 3", "--peple"),
        ("eval --people", "--people"),
        ("eval --people many", "--people takes a whole number"),
        ("eval --people 3 --people 4", "--people takes one value"),
        ("eval --people 1000", "people"),
        ("eval --seed -1", "--seed"),
        ("eval --density nan", "--density takes a number"),
        ("eval --device tpu", "tpu"),
        ("eval --device cuda:4096", "cuda"),
        ("eval --room nowhere", "nowhere"),
        ("eval --config nowhere.json", "nowhere.json"),
        ("eval --policy best", "floor-field, bdi or a folder"),
        ("eval --episodes 0", "--episodes"),
        ("eval --episodes 99999999999", "--episodes"),
        ("eval --bound tight", "one of auto, matching, counting, none"),
        ("eval --csv nowhere/rows.csv", "nowhere"),
        ("bench --rooms 2000000000 --room hall:300x300", "memory"),
        ("bench --policy random", "add --path policy"),
        ("scale --no-train --sides 8,big", "--sides takes a whole number"),
        ("scale --no-train --densities 2", "--densities"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(line: str, cause: str) -> None:
    assert cause in refusal(*line.split())


def test_auto_says_which_device_it_took_and_only_on_standard_error() -> None:
    done = run("eval", "--episodes", 1, "--json")
    assert done.stderr.startswith("device: " + json.loads(done.stdout)["hardware"]["device"])
    assert run("eval", "--episodes", 1, "--device", "cpu").stderr == ""


def test_the_command_line_overrides_the_config_file(tmp_path: Path) -> None:
    config = tmp_path / "config.json"
    config.write_text('{"people": 3, "episodes": 5, "exit": ["1,1", "6,6"]}')
    settings = result("eval", "--people", 4, "--config", config)["settings"]
    assert (settings["people"], settings["episodes"], settings["exit"]) == (4, 5, ["1,1", "6,6"])


def test_a_result_is_a_config_that_repeats_it(tmp_path: Path) -> None:
    first = result("eval", "--room", "offices:20x20", "--seed", 2**64 - 1, "--episodes", 7)
    saved = tmp_path / "result.json"
    saved.write_text(json.dumps(first))
    assert result("eval", "--config", saved) == first


def test_a_result_names_its_version_plan_and_hardware() -> None:
    paper = result("eval", "--episodes", 1)
    assert run("--version").stdout == f"vacate {paper['version']}\n"
    assert paper["hardware"]["device"] == "cpu"
    assert paper["hardware"]["name"]
    assert (paper["plan"]["name"], paper["plan"]["rows"]) == ("paper", 8)
    edited = result("eval", "--episodes", 1, "--exit", "1,1")
    assert edited["plan"]["fingerprint"] != paper["plan"]["fingerprint"]


def test_only_networks_need_the_program_with_libtorch(tmp_path: Path) -> None:
    alone = shutil.copy(BUILD / "vacate", tmp_path)
    subprocess.run([alone, "eval", "--episodes", "1"], capture_output=True, check=True)
    done = subprocess.run([alone, "train"], capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "VACATE_TORCH" in done.stderr
