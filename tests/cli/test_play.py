"""`vacate play`: the episode that it shows, and where it shows it."""

import csv
import os
import pty
import subprocess
import termios
from contextlib import suppress
from pathlib import Path

from program import BUILD, refusal, result, run


def on_a_screen(lines: int, columns: int, *words: str) -> str:
    screen, program_side = pty.openpty()
    termios.tcsetwinsize(screen, (lines, columns))
    shown = b""
    with subprocess.Popen([BUILD / "vacate", *words], stdout=program_side):
        os.close(program_side)
        with suppress(OSError):
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_an_episode_is_the_one_that_eval_ran(tmp_path: Path) -> None:
    room = ("--room", "offices:16x20", "--pool", 3, "--ignitions", 2)
    result("eval", *room, "--episodes", 4, "--csv", tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert len(rows) == 4
    for episode, row in enumerate(rows):
        played = result("play", *room, "--episode", episode)
        for key in ("steps", "evacuated", "casualties"):
            assert played[key] == int(row[key])


def test_a_pipe_gets_plain_frames_and_a_heat_map() -> None:
    text = run("play", "--frames", 3).stdout
    assert text.startswith("step 0: 18 inside, 0 out\n")
    assert text.count("inside,") == 3
    assert "steps waited" in text
    assert "\x1b" not in text


def test_a_screen_gets_an_animation_that_fits_unless_json_is_asked_for() -> None:
    words = ("play", "--room", "hall:100", "--frames", "4", "--fps", "1000")
    _, *frames = on_a_screen(24, 80, *words).split("\x1b[H")
    assert len(frames) == 4
    assert frames[0].count("\n") < 24
    assert on_a_screen(24, 80, *words, "--json").startswith("{")


def test_the_extension_chooses_the_kind_of_picture(tmp_path: Path) -> None:
    film = result("play", "--out", tmp_path / "a.gif", "--heatmap", tmp_path / "heat.png")
    assert film["frames"] == film["steps"] + 1
    assert result("play", "--out", tmp_path / "a.png")["frames"] == 6
    starts = {file.name: file.read_bytes()[:4] for file in tmp_path.iterdir()}
    assert starts == {"a.gif": b"GIF8", "a.png": b"\x89PNG", "heat.png": b"\x89PNG"}


def test_bad_options_are_refused(tmp_path: Path) -> None:
    same = tmp_path / "a.png"
    assert ".gif or .png" in refusal("play", "--out", tmp_path / "a.mp4")
    assert "different files" in refusal("play", "--out", same, "--heatmap", same)
    assert "--fps" in refusal("play", "--fps", 0)
    assert "--episode" in refusal("play", "--episode", -1)
    assert not list(tmp_path.iterdir())
