"""Estimate with llvm-mca the cycles of field products on Arm, in NEON and in scalar assembly.

These are estimates from LLVM's models of each core, and not timings.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

CSRC = Path(__file__).resolve().parents[1] / "csrc"
sys.path.insert(0, str(CSRC / "gen"))

from float_fields import FLOAT_FIELDS  # noqa: E402
from float_kernels import PARAMETERS, allocate_kernel, build_kernels  # noqa: E402
from neon import NeonAllocator  # noqa: E402

CORES = {"N1": "neoverse-n1", "V1": "neoverse-v1", "V2": "neoverse-v2"}
ITERATION_COUNT, LANES_PER_REGISTER = 20, 2
# The scalar kernels of each field, where their name differs.
SCALAR_KERNELS = {
    "bls12": "montgomery6",
    "montgomery220": "montgomery3",
    "montgomery264": "montgomery4",
    "montgomery396": "montgomery6",
    "montgomery528": "montgomery8",
    "montgomery572": "montgomery9",
}


def estimate_cycles(program, instructions, core):
    options = "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATION_COUNT}"
    text = "\n".join(instructions)
    report = subprocess.run(
        [program, *options], input=text, capture_output=True, text=True, check=True
    )
    return int(re.search(r"Total Cycles: +(\d+)", report.stdout)[1]) / ITERATION_COUNT


def list_scalar_instructions(field, operation):
    name = f"{SCALAR_KERNELS.get(field.name, field.name)}_{operation}"
    source = re.sub(r"/\*.*?\*/", "", (CSRC / "asm/aarch64.S").read_text())
    body = re.search(rf"BEGIN {name}\n(.*?)\n +ret\n", source, re.DOTALL)[1]
    return [line for line in body.splitlines() if not line.strip().startswith(".")]


def list_neon_instructions(field, operation):
    registers = [*PARAMETERS, "constants", "spill"]
    return [
        re.sub(r"%\[(\w+)\]", lambda match: f"x{registers.index(match[1])}", line)
        for kernel in build_kernels(field)
        if kernel.name in (operation, f"wide_{operation}", "wide_reduce")
        for line in allocate_kernel(NeonAllocator, kernel).lines
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="llvm-mca-22", help="the llvm-mca to run")
    program = parser.parse_args().program
    print("Cycles for each element, scalar / NEON = estimated speedup\n")
    print(f"| Field | Operation | {' | '.join(CORES)} |\n{'|---' * (2 + len(CORES))}|")
    for field in FLOAT_FIELDS:
        for operation in ("mul", "square"):
            scalar = list_scalar_instructions(field, operation)
            neon = list_neon_instructions(field, operation)
            cells = []
            for core in CORES.values():
                before = estimate_cycles(program, scalar, core)
                after = estimate_cycles(program, neon, core) / LANES_PER_REGISTER
                cells.append(f"{before:.0f} / {after:.0f} = {before / after:.2f}")
            print(f"| {field.name} | {operation} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
