"""Builds a function with llvmlite, compiles it with Lanewright, and has llvmlite run the object.

llvmlite's engine asks its object cache before it compiles a module. Numba takes objects that way.
"""

from ctypes import CFUNCTYPE, POINTER, c_double, c_int64

from llvmlite import binding, ir

import lanewright


def dot_product() -> str:
    """The IR of `double dot(double *a, double *b, int64_t count)`, for a count from 1 up."""
    double, index = ir.DoubleType(), ir.IntType(64)
    module = ir.Module()
    signature = ir.FunctionType(double, [double.as_pointer(), double.as_pointer(), index])
    function = ir.Function(module, signature, "dot")
    a, b, count = function.args
    entry, loop, done = (function.append_basic_block() for _ in range(3))
    ir.IRBuilder(entry).branch(loop)

    builder = ir.IRBuilder(loop)
    position, partial = builder.phi(index), builder.phi(double)
    x, y = (builder.load(builder.gep(array, [position])) for array in (a, b))
    total = builder.fadd(partial, builder.fmul(x, y))
    following = builder.add(position, index(1))
    for phi, first, later in [(position, index(0), following), (partial, double(0), total)]:
        phi.add_incoming(first, entry)
        phi.add_incoming(later, loop)
    builder.cbranch(builder.icmp_signed("<", following, count), loop, done)
    ir.IRBuilder(done).ret(total)
    return str(module)


def main() -> None:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    module = binding.parse_assembly(dot_product())
    machine = binding.Target.from_default_triple().create_target_machine()
    engine = binding.create_mcjit_compiler(module, machine)

    compiled_by_llvm: list[bytes] = []
    engine.set_object_cache(
        lambda _, contents: compiled_by_llvm.append(contents),
        lambda asked: lanewright.compile_module(asked.as_bitcode()),
    )
    engine.finalize_object()

    signature = CFUNCTYPE(c_double, POINTER(c_double), POINTER(c_double), c_int64)
    dot = signature(engine.get_function_address("dot"))
    result = dot((c_double * 3)(1, 2, 3), (c_double * 3)(4, 5, 6), 3)
    print(f"dot = {result}, from {'LLVM' if compiled_by_llvm else 'Lanewright'}'s object")


if __name__ == "__main__":
    main()
