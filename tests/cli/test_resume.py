"""Runs that are killed, stopped, short of disk or damaged, and then go on."""

import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
from program import refusal, result
from training import SMALL, checkpoints, ending, metrics, saved_update, start, wait_for, weights

# DQN has the most to remember: rooms, optimiser, replay and LibTorch's generator.
UPDATES = 2000
RUN = [*SMALL, "--agent", "dqn", "--rooms", 3, "--replay", 50, "--updates", UPDATES]
RUN += ["--ignitions", 1, "--checkpoint-seconds", 0]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("undisturbed")
    result("train", *RUN, "--out", folder)
    return folder


def assert_resumes_as(folder: Path, undisturbed: Path) -> None:
    assert result("train", "--out", folder, "--resume")["updates"] == UPDATES
    assert weights(folder) == weights(undisturbed)
    updates = [int(row["updates"]) for row in metrics(folder)]
    assert updates == sorted(set(updates))
    episodes = [sum(int(row["episodes"]) for row in metrics(run)) for run in (folder, undisturbed)]
    assert episodes[0] == episodes[1]
    assert not list(folder.glob(".*"))


def test_a_run_killed_again_and_again_ends_with_the_same_weights(
    tmp_path: Path, undisturbed: Path
) -> None:
    # The first rounds are a few updates each, so most of this time goes into writing files.
    moments = random.Random(1)
    for attempt in range(5):
        before = saved_update(tmp_path)
        process = start(*RUN, "--out", tmp_path, "--resume")
        wait_for(
            lambda: saved_update(tmp_path) > before if attempt else any(tmp_path.iterdir()),  # noqa: B023
            process,
        )
        time.sleep(moments.uniform(0, 0.02 * attempt))
        process.kill()
        assert ending(process)[0] == -signal.SIGKILL
    assert 0 < saved_update(tmp_path) < UPDATES
    assert_resumes_as(tmp_path, undisturbed)


def test_ctrl_c_and_sigterm_save_at_once(tmp_path: Path, undisturbed: Path) -> None:
    def rows() -> int:
        return len(metrics(tmp_path)) if (tmp_path / "metrics.csv").exists() else 0

    for number in (signal.SIGINT, signal.SIGTERM):
        before = rows()
        process = start(*RUN[:-2], "--out", tmp_path, "--resume")
        wait_for(lambda: rows() > before, process)  # noqa: B023
        process.send_signal(number)
        code, out, err = ending(process)
        assert (code, out) == (128 + number, "")
        assert f"--out {tmp_path} --resume" in err
        assert saved_update(tmp_path) == int(metrics(tmp_path)[-1]["updates"]) < UPDATES
        assert (tmp_path / "report.html").exists()
    assert_resumes_as(tmp_path, undisturbed)


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(
    tmp_path: Path, undisturbed: Path
) -> None:
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    good, last = checkpoints(tmp_path)
    last.unlink()
    room = good.stat().st_size - 1

    def fill_the_disk() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    code, _, err = ending(start("--out", tmp_path, "--resume", preexec_fn=fill_the_disk))
    assert code == 2
    assert f"cannot write {tmp_path}/checkpoint-" in err
    assert "make room there and go on with --resume" in err
    assert checkpoints(tmp_path) == [good]
    assert_resumes_as(tmp_path, undisturbed)


def test_a_damaged_checkpoint_is_named_and_the_one_before_loads(
    tmp_path: Path, undisturbed: Path
) -> None:
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    good, last = checkpoints(tmp_path)
    whole = last.read_bytes()
    for damaged in (whole[:-100], whole[:-1] + bytes([whole[-1] ^ 1])):
        last.write_bytes(damaged)
        message = refusal("train", "--out", tmp_path, "--resume")
        assert f"cannot resume from {last}" in message
        assert good.name in message
    assert metrics(tmp_path) == metrics(undisturbed)
    last.unlink()
    assert_resumes_as(tmp_path, undisturbed)


def test_a_run_goes_on_only_as_it_was_but_may_go_further(tmp_path: Path, undisturbed: Path) -> None:
    shutil.copytree(undisturbed, tmp_path, dirs_exist_ok=True)
    resume = ["train", "--out", tmp_path, "--resume"]
    assert "has people null, not 3" in refusal(*resume, "--people", 3)
    assert "go on with --resume" in refusal("train", *RUN, "--out", tmp_path)
    assert result(*resume, "--updates", UPDATES + 5)["updates"] == UPDATES + 5
    for checkpoint in checkpoints(tmp_path):
        checkpoint.unlink()
    assert "has weights but no checkpoint" in refusal(*resume)
