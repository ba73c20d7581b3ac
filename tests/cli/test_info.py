"""`vacate info`: its counts, its drawing, and the files that it saves."""

from pathlib import Path

import pytest
from program import refusal, result, run


def plan(folder: Path, text: str) -> Path:
    file = folder / "plan.txt"
    file.write_text(text)
    return file


def test_it_counts_the_cells_of_the_papers_room() -> None:
    info = result("info")
    keys = ("rows", "cols", "floor", "exits", "people", "unreachable")
    assert [info[key] for key in keys] == [8, 8, 32, 2, 18, 0]


def test_floor_with_no_way_out_is_shown_and_gets_no_people(tmp_path: Path) -> None:
    file = plan(tmp_path, "E...#..\n")
    info = result("info", "--room", file, "--density", 1)
    assert (info["floor"], info["unreachable"], info["people"]) == (5, 2, 3)
    assert "0 E . . . # x x\n" in run("info", "--room", file).stdout


def test_a_plan_with_no_exit_is_described_so_that_one_can_be_added(tmp_path: Path) -> None:
    file = plan(tmp_path, "height 1\nwidth 3\nmap\n@..\n")
    assert "--exit" in result("info", "--room", file)["problem"]
    assert "--exit" in refusal("info", "--room", file, "--people", 1)
    assert result("info", "--room", file, "--exit", "0,0")["problem"] is None


def test_zones_add_to_the_people_outside_them() -> None:
    zones = ("--zone", "1,1:2,3=4", "--zone", "5,1:6,3=5")
    assert result("info", *zones)["people"] == 9
    assert result("info", *zones, "--people", 2)["people"] == 11


def test_the_ground_around_a_building_is_pointed_out_and_can_be_walled(tmp_path: Path) -> None:
    file = plan(tmp_path, "......\n.####.\n.E..#.\n.####.\n......\n")
    assert "--wall-outside" in run("info", "--room", file).stdout
    assert result("info", "--room", file, "--wall-outside")["floor"] == 2


@pytest.mark.parametrize("name", ["saved.txt", "saved.csv"])
def test_saved_text_is_the_same_plan_and_is_never_replaced(tmp_path: Path, name: str) -> None:
    file = tmp_path / name
    original = result("info", "--room", "offices:20x30", "--exit", "top", "--out", file)
    assert result("info", "--room", file)["plan"]["fingerprint"] == original["plan"]["fingerprint"]
    saved = file.read_text()
    assert "exists" in refusal("info", "--out", file)
    assert "being read" in refusal("info", "--room", file, "--out", file)
    assert file.read_text() == saved


def test_any_plan_of_a_pool_can_be_shown() -> None:
    assert result("info", "--room", "paper,lopsided", "--plan", 1)["rows"] == 12
    assert "from 0 to 1" in refusal("info", "--room", "paper,lopsided", "--plan", 2)
