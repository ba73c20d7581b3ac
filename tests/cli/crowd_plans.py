"""The rooms of the RiMEA tests, in cells of 0.4 m, and a way to follow people in them."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import pedpy
from program import result

CELL = 0.4
Grid = npt.NDArray[np.str_]


def walled(rows: int, cols: int) -> Grid:
    return np.pad(np.full((rows, cols), "."), 1, constant_values="#")


def corridor() -> Grid:
    """2 m wide, with one person 40 m from the exit."""
    grid = walled(5, 100)
    grid[3, 1] = "P"
    grid[1:-1, -1] = "E"
    return grid


def slanted_corridor() -> Grid:
    """The same at 45 degrees: seven diagonals are 1.98 m wide, and 141 across them are 39.9 m."""
    row, col = np.indices((78, 78))
    grid = np.where(row + col < 4 + 141, ".", "E")
    grid[(abs(row - col) > 3) | (row + col > 4 + 142)] = "#"
    grid[2, 2] = "P"
    return grid


def corner() -> Grid:
    """Two legs of 12 m, 2 m wide, that turn left."""
    grid = walled(30, 30)
    grid[:26, :26] = "#"
    grid[0, 26:31] = "E"
    return grid


def hall(door: int) -> Grid:
    """30 m by 20 m, with two doors of so many cells in each long wall."""
    grid = walled(50, 75)
    for first in (18, 59 - door):
        grid[[0, -1], first : first + door] = "E"
    return grid


def one_door(door: int) -> Grid:
    """12 m square, with a door in the middle of the top wall."""
    grid = walled(30, 30)
    grid[0, 16 - door // 2 :][:door] = "E"
    return grid


def saved(grid: Grid, folder: Path) -> Path:
    file = folder / "plan.txt"
    file.write_text("".join("".join(row) + "\n" for row in grid))
    return file


def followed(folder: Path, *words: object) -> pedpy.TrajectoryData:
    """What PedPy makes of the trajectories of one `vacate play`."""
    file = folder / "ways.txt"
    result("play", "--trajectories", file, *words)
    steered = "framerate" not in file.read_text()
    return pedpy.load_trajectory(trajectory_file=file, default_frame_rate=1 if steered else None)
