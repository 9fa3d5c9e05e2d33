"""Times the way from the text of a function to a pointer that can be called, against llvmlite.

All compile in this one process, in alternating bursts. llvmlite keeps its target machine and its
engine, and Lanewright its JIT. Freeing is not timed.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_int64
from pathlib import Path

from llvmlite import binding

import lanewright

BURST = 20
TEXT = Path(__file__).with_name("hundred.ll").read_text()

# Gives the function's address, and what frees it.
Compiler = Callable[[], tuple[int, Callable[[], None]]]


def ours(module: bytes) -> Compiler:
    jit = lanewright.Jit(level=0)

    def load() -> tuple[int, Callable[[], None]]:
        code = jit.load(module)
        return code.address(b"digest"), code.close

    return load


def theirs(level: int) -> Compiler:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine(opt=level)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)

    def load() -> tuple[int, Callable[[], None]]:
        module = binding.parse_assembly(TEXT)
        engine.add_module(module)
        engine.finalize_object()
        return engine.get_function_address("digest"), lambda: engine.remove_module(module)

    return load


def measure(compiler: Compiler) -> tuple[float, int]:
    """The microseconds of CPU time that one compilation takes, and the function's result."""
    start = time.thread_time_ns()
    address, free = compiler()
    elapsed = time.thread_time_ns() - start
    digest = CFUNCTYPE(c_int64, POINTER(c_int64), c_int64)(address)
    result = digest((c_int64 * 16)(*range(3, 19)), 4)
    free()
    return elapsed / 1000, result


def resident_kib() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help=f"bursts of {BURST} for each")
    parser.add_argument("--cycles", type=int, default=100_000, help="to watch memory over")
    arguments = parser.parse_args()

    instructions = sum(line.startswith("  ") for line in TEXT.splitlines())
    compilers = {
        "Lanewright -O0": ours(TEXT.encode()),
        "Lanewright -O0, from bitcode": ours(binding.parse_assembly(TEXT).as_bitcode()),
        "llvmlite, level 0": theirs(0),
        "llvmlite, its default level 2": theirs(2),
    }
    first = next(iter(compilers))
    samples: dict[str, list[tuple[float, int]]] = {name: [] for name in compilers}
    for _ in range(arguments.rounds):
        for name, compiler in compilers.items():
            samples[name] += [measure(compiler) for _ in range(BURST)]
    if len({result for each in samples.values() for _, result in each}) != 1:
        sys.exit("the functions give different results")

    medians = {name: statistics.median(took for took, _ in each) for name, each in samples.items()}
    for name, median in medians.items():
        ratio = median / medians[first]
        print(f"{name}: {median:.0f} us for {instructions} instructions, {ratio:.1f} of the first")

    before = resident_kib()
    for _ in range(arguments.cycles):
        compilers[first]()[1]()
    print(f"resident memory grew by {resident_kib() - before} KiB over {arguments.cycles} cycles")


if __name__ == "__main__":
    main()
