#!/usr/bin/env python3
"""Compiles every kernel for AMD's and Intel's GPUs, as specialised for some scenes, and prints registers and spills.

It needs no such GPU. The programs are those that rayscope would build on the devices that the tests' OpenCL layer
imitates. AMD's are compiled by clang with ROCm's device libraries, and Intel's by ocloc. A cell shows AMD's vector
registers or Intel's SIMD width, and then any registers that are spilled to memory, for the worst of the scenes.

The exit status is 1 if a program does not compile without warnings, if a kernel spills, or if shading needs more than
128 registers on gfx906, where only one wavefront would then fit on each SIMD unit. The spills of KNOWN_SPILLS, which
docs/install.md describes, are only printed. Needs clang-15, rocm-device-libs and intel-opencl-icd.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
IMITATED_GPUS = {"gfx906": "rx580", "gfx1030": "rx580", "gfx90a": "rx580", "tgllp": "intel"}
ROCM_LIBRARIES = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"
MAX_SHADING_REGISTERS = 128
KNOWN_SPILLS = {"gfx906": {"features"}, "tgllp": {"features", "guide_training", "megakernel", "reproject"}}


class Program(NamedTuple):
    target: str
    name: str
    text: str
    options: str


class Usage(NamedTuple):
    """Of two usages, the greater is the worse."""

    spills: int
    registers: int = 0
    narrowness: int = 0

    def __str__(self) -> str:
        size = f"SIMD{-self.narrowness}" if self.narrowness else str(self.registers)
        return f"{size}, spills {self.spills}" if self.spills else size


def run_compiler(program: Program, command: list[str], folder: str) -> str:
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0 or re.search(r":\d+: warning:", result.stdout):
        sys.exit(f"{program.name} for {program.target}:\n{result.stdout}")
    return result.stdout


def compile_for_amd(program: Program, folder: str) -> dict[str, Usage]:
    command = ["clang-15", "--target=amdgcn-amd-amdhsa", f"-mcpu={program.target}", "-O3", "-S", "program.cl"]
    from_runtime = [f"--rocm-device-lib-path={ROCM_LIBRARIES}", "-D__IMAGE_SUPPORT__=1"]
    run_compiler(program, command + from_runtime + program.options.split(), folder)
    pattern = r"\.symbol: +(\w+)\.kd.*?\.vgpr_count: +(\d+)\s+\.vgpr_spill_count: +(\d+)"
    found = re.findall(pattern, Path(folder, "program.s").read_text(), re.DOTALL)
    return {kernel: Usage(int(spills), registers=int(registers)) for kernel, registers, spills in found}


def compile_for_intel(program: Program, folder: str) -> dict[str, Usage]:
    command = ["ocloc", "compile", "--format", "zebin", "-device", program.target, "-file", "program.cl"]
    log = run_compiler(program, [*command, "-options", program.options, "-output", "out", "-output_no_suffix"], folder)
    spills = dict(re.findall(r"kernel (\w+) .* spilled around (\d+)", log))
    binary = Path(folder, "out").read_text(encoding="latin-1")
    pattern = r"- name: +([a-z]\w+)\n +(?:user_attributes|execution_env):.*?simd_size: +(\d+)"
    found = re.findall(pattern, binary, re.DOTALL)
    return {kernel: Usage(int(spills.get(kernel, 0)), narrowness=-int(width)) for kernel, width in found}


def compile_program(program: Program) -> dict[str, Usage]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.cl").write_text(program.text)
        kernels = (compile_for_amd if program.target.startswith("gfx") else compile_for_intel)(program, folder)
    if not kernels:
        sys.exit(f"{program.name} for {program.target}: the compiler's output names no kernel")
    return kernels


def programs_for(target: str, scenes: list[str], build: Path) -> set[Program]:
    disguise = {"OPENCL_LAYERS": str(build / "tests/layer/libtest_layer.so"), "LAYER_GPU": IMITATED_GPUS[target]}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(build / "write_programs"), str(ROOT / "kernels"), folder, *scenes]
        subprocess.run(command, env=os.environ | disguise, check=True)
        return {
            Program(target, file.stem, file.read_text(), file.with_suffix(".options").read_text())
            for file in Path(folder).glob("*/*.cl")
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="+")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder in which the tests are built")
    parser.add_argument("--only", default="", help="compile only the programs whose names start with this")
    arguments = parser.parse_args()

    programs = [
        program
        for target in IMITATED_GPUS
        for program in programs_for(target, arguments.scenes, arguments.build.resolve())
        if program.name.startswith(arguments.only)
    ]
    worst: dict[tuple[str, str], dict[str, Usage]] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for program, kernels in zip(programs, pool.map(compile_program, programs)):
            for kernel, usage in kernels.items():
                row = worst.setdefault((program.name, kernel), {})
                row[program.target] = max(usage, row.get(program.target, usage))

    print(f"{'program':20}{'kernel':26}" + "".join(f"{target:20}" for target in IMITATED_GPUS))
    faults = []
    for (name, kernel), row in sorted(worst.items()):
        print(f"{name:20}{kernel:26}" + "".join(f"{row[target]!s:20}" for target in IMITATED_GPUS))
        spilling = [target for target, usage in row.items() if usage.spills]
        faults += [f"{name} spills on {target}" for target in spilling if name not in KNOWN_SPILLS.get(target, ())]
        if kernel == "shade_hits" and row["gfx906"].registers > MAX_SHADING_REGISTERS:
            faults.append(f"{name} needs more than {MAX_SHADING_REGISTERS} registers on gfx906")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
