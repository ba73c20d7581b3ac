"""The compiled kernels keep everything in registers."""

import re
import subprocess
from importlib import metadata

import pytest
from program import BUILD


def test_no_kernel_spills_or_has_a_local_array():
    (tool,) = (file for file in metadata.files("nvidia-cuda-cuobjdump") if file.name == "cuobjdump")
    command = [tool.locate(), "--dump-resource-usage", BUILD / "vacate"]
    report = subprocess.run(command, capture_output=True, text=True, check=False)
    if "does not contain device code" in report.stderr:
        pytest.skip("built without CUDA")
    kernels = re.findall(
        r"Function (_ZN6vacate\S+):\s+REG:\d+ STACK:(\d+) .* LOCAL:(\d+)", report.stdout
    )
    assert len(kernels) > 10, report.stderr
    assert [name for name, stack, local in kernels if (stack, local) != ("0", "0")] == []
