"""Training in several processes, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from program import BUILD, result
from safetensors.numpy import load_file
from training import SMALL, Process, checkpoints, ending, saved_update, start, wait_for, weights

LOOPBACK = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def launch(*words_of_each: list[object]) -> list[Process]:
    """Without torchrun, which would itself stop the others when one fails."""
    job = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": free_port(),
        "WORLD_SIZE": str(len(words_of_each)),
    }
    return [
        start(*words, env=LOOPBACK | job | {"RANK": str(rank)})
        for rank, words in enumerate(words_of_each)
    ]


def assert_same_but_for_rounding(folder: Path, expected: Path) -> None:
    ours, theirs = (load_file(checkpoints(each)[-1]) for each in (folder, expected))
    for name in ("online", "target"):
        np.testing.assert_allclose(ours[name], theirs[name], rtol=0, atol=2e-5, err_msg=name)
    for name in theirs:
        if name.startswith("rooms/") or name in ("updates", "episodes"):
            np.testing.assert_array_equal(ours[name], theirs[name], err_msg=name)


@pytest.mark.parametrize(("agent", "rooms"), [("mdqn", 8), ("dqn", 7), ("iql", 8)])
def test_two_ranks_train_as_one_does_with_all_the_rooms(
    tmp_path: Path, agent: str, rooms: int
) -> None:
    # Each checkpoint compares the ranks' weights bit for bit, and fails the run if they differ.
    words = [*SMALL, "--agent", agent, "--rooms", rooms, "--updates", 30, "--ramp", 0]
    words += ["--checkpoint-seconds", 0]
    result("train", *words, "--out", tmp_path / "one")
    words += ["--out", tmp_path / "two", "--json"]
    first, second = map(ending, launch(words, words))
    assert second == (0, "", "")
    printed = json.loads(first[1])
    assert (printed["ranks"], printed["transitions"]) == (2, 30 * rooms)
    assert_same_but_for_rounding(tmp_path / "two", tmp_path / "one")


def test_torchrun_resumes_what_one_process_began(tmp_path: Path) -> None:
    words = [*SMALL, "--rooms", 5, "--rate", 1e-3, "--final-rate", 1e-3]
    result("train", *words, "--updates", 30, "--out", tmp_path / "whole")
    result("train", *words, "--updates", 15, "--out", tmp_path / "split")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    train = [BUILD / "vacate", "train", "--out", tmp_path / "split", "--resume", "--updates", 30]
    done = subprocess.run(
        [*torchrun, *map(str, train), "--json"],
        env=LOOPBACK,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "resuming after update 15" in done.stderr
    assert json.loads(done.stdout)["ranks"] == 2
    assert_same_but_for_rounding(tmp_path / "split", tmp_path / "whole")


def test_the_others_stop_when_a_rank_is_lost_and_the_run_resumes(tmp_path: Path) -> None:
    words = [*SMALL, "--rooms", 4, "--updates", 600, "--checkpoint-seconds", 0, "--resume"]
    whole, broken = ([*words, "--out", tmp_path / name] for name in ("whole", "broken"))
    assert [ending(rank)[0] for rank in launch(whole, whole)] == [0, 0]

    # A killed process closes its connections. A stopped one is silent, like a lost machine.
    for lost, fate, timeout in ((0, signal.SIGKILL, 45), (1, signal.SIGSTOP, 3)):
        before = saved_update(tmp_path / "broken")
        ranks = launch(*2 * [[*broken, "--rank-timeout", timeout]])
        wait_for(lambda: saved_update(tmp_path / "broken") > before, ranks[0])  # noqa: B023
        ranks[lost].send_signal(fate)
        code, _, err = ending(ranks[1 - lost])
        ranks[lost].kill()
        ending(ranks[lost])
        assert code == 1, err
        assert f"vacate: rank {1 - lost} lost another rank" in err
        assert "--resume" in err

    before = saved_update(tmp_path / "broken")
    ranks = launch(*2 * [[*broken, "--rank-timeout", 45]])
    wait_for(lambda: saved_update(tmp_path / "broken") > before, ranks[0])
    ranks[1].terminate()
    assert [ending(rank)[0] for rank in ranks] == [128 + signal.SIGTERM] * 2

    assert [ending(rank)[0] for rank in launch(broken, broken)] == [0, 0]
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_ranks_that_disagree_are_refused(tmp_path: Path) -> None:
    words = [*SMALL, "--out", tmp_path / "run"]
    for code, _, err in map(ending, launch([*words, "--gamma", 0.5], [*words, "--gamma", 0.6])):
        assert code == 2
        assert "rank 0 has gamma 0.5 and rank 1 has gamma 0.6" in err
    assert not (tmp_path / "run").exists()


def test_launchers_that_count_restarts_differently_meet_again(tmp_path: Path) -> None:
    """Rank 1 fails, and both launchers restart with the old keys still in their store."""
    words = [*SMALL, "--rooms", 4, "--updates", 600, "--checkpoint-seconds", 0, "--resume"]
    train = [BUILD / "vacate", "train", "--device", "cpu", "--out", tmp_path / "run", *words]
    # The launcher whose worker did not fail may not count the restart. This one never does.
    worker = tmp_path / "worker.sh"
    worker.write_text(f"""echo $$ > {tmp_path}/pid$RANK
        [ $RANK = 0 ] && export TORCHELASTIC_RESTART_COUNT=0
        exec "$@" --json""")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--max-restarts=3"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={free_port()}", "--no-python"]
    launchers = [
        subprocess.Popen(
            [*torchrun, f"--node-rank={node}", "sh", worker, *map(str, train)],
            env=LOOPBACK,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for node in range(2)
    ]
    try:
        wait_for(lambda: saved_update(tmp_path / "run") > 0, launchers[0])
        os.kill(int((tmp_path / "pid1").read_text()), signal.SIGKILL)
        (code, out, err), (other_code, _, _) = (
            (launcher.wait(60), *launcher.communicate()) for launcher in launchers
        )
    finally:
        for launcher in launchers:
            launcher.terminate()
    assert (code, other_code) == (0, 0), err
    assert "resuming after update" in err
    assert json.loads(out)["updates"] == 600
