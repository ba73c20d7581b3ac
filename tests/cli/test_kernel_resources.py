"""The compiled kernels serve every GPU, and keep everything in registers."""

import os
import re
import subprocess
from importlib import metadata

import pytest
from program import BUILD


def dump(option):
    (tool,) = (file for file in metadata.files("nvidia-cuda-cuobjdump") if file.name == "cuobjdump")
    command = [tool.locate(), option, BUILD / "vacate"]
    report = subprocess.run(command, capture_output=True, text=True, check=False)
    if "does not contain device code" in report.stderr:
        pytest.skip("built without CUDA")
    return report


def test_no_kernel_spills_or_has_a_local_array():
    report = dump("--dump-resource-usage")
    kernels = re.findall(
        r"Function (_ZN6vacate\S+):\s+REG:\d+ STACK:(\d+) .* LOCAL:(\d+)", report.stdout
    )
    assert len(kernels) > 10, report.stderr
    assert [name for name, stack, local in kernels if (stack, local) != ("0", "0")] == []


@pytest.mark.skipif("CUDAARCHS" in os.environ, reason="the GPUs were chosen by hand")
def test_there_is_machine_code_for_each_generation_and_ptx_for_later_ones():
    assert set(re.findall(r"sm_(\d+)", dump("--list-elf").stdout)) >= {
        "80",
        "90",
        "100",
        "110",
        "120",
    }
    assert "sm_120.ptx" in dump("--list-ptx").stdout
