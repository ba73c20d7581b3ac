"""The belief network's posteriors against pgmpy's, on random evidence."""

import itertools
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from program import BUILD

LEVELS = ["low", "medium", "high"]
NODES = ["fire", "smoke", "police", "crowd", "distance", "risk", "time"]
BUILT_IN = Path(__file__).parents[2] / "src/crowd/beliefs.json"


def rows_of(given: list[str]) -> list[str]:
    return [" ".join(row) or "prior" for row in itertools.product(LEVELS, repeat=len(given))]


def random_tables(random: np.random.Generator) -> dict[str, Any]:
    """Any graph, so that evidence also flows against the arrows."""
    tables: dict[str, Any] = {"format": 1}
    order = random.permutation(NODES).tolist()
    for place, node in enumerate(order):
        given = [earlier for earlier in order[:place] if random.random() < 0.5]
        rows = {row: random.dirichlet([1, 1, 1]).tolist() for row in rows_of(given)}
        tables[node] = {"given": given, **rows}
    return tables


def in_pgmpy(tables: dict[str, Any]) -> VariableElimination:
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(NODES)
    for node in NODES:
        given = tables[node]["given"]
        network.add_edges_from([(parent, node) for parent in given])
        values = np.transpose([tables[node][row] for row in rows_of(given)])
        names = dict.fromkeys([node, *given], LEVELS)
        network.add_cpds(TabularCPD(node, 3, values, given, [3] * len(given), state_names=names))
    return VariableElimination(network)


@pytest.mark.parametrize("seed", range(4))
def test_posteriors_agree_with_pgmpy(seed: int, tmp_path: Path) -> None:
    random = np.random.default_rng(seed)
    tables = random_tables(random) if seed else json.loads(BUILT_IN.read_text())
    file = tmp_path / "beliefs.json"
    file.write_text(json.dumps(tables))
    command = [BUILD / "print_posteriors", *([file] if seed else [])]
    lines = subprocess.check_output(command, text=True).splitlines()
    oracle = in_pgmpy(tables)
    for line in random.choice(lines, 100, replace=False):
        words = line.split()
        seen = {node: level for node, level in zip(NODES, words, strict=False) if level in LEVELS}
        expected = oracle.query(["risk", "time"], seen, joint=False, show_progress=False)
        both = [*expected["risk"].values, *expected["time"].values]
        assert list(map(float, words[5:])) == pytest.approx(both, abs=1e-12)
