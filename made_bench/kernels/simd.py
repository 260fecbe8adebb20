"""A Numba type for `WIDTH` floats held in registers.

Numba's loop vectoriser keeps no accumulator in a register across an outer loop, which is where
a matrix product gets its speed. With this type a kernel says so itself, and LLVM splits each
operation over whatever registers the processor has. Arithmetic works as on floats, and mixes
with them. No access is bounds-checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, overload_method, register_model

from made_bench.kernels.jit import Floats, inline, jit

# Six accumulators and one operand must fit the register file: 32 x 16 floats, or 16 x 8.
WIDTH = 64 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 16

Vector = Any

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_ZEROS = ir.Constant(_FLOATS, None)
_ALIGNMENT = ir.IntType(32)(4)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{WIDTH}")


_vector = _VectorType()
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _broadcast(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, WIDTH), ir.Undefined)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTS, None))


def _call(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, arguments, **options)


def _lanewise(emit: Callable[..., Any], result: Any = _vector) -> Any:
    """An operation on vectors, among which a number stands for itself in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [
            value
            if kind == _vector
            else _broadcast(builder, context.cast(builder, value, kind, types.float32))
            for value, kind in zip(arguments, signature.args, strict=True)
        ]
        return emit(builder, *operands)

    by_arity: dict[int, Callable[..., Any]] = {
        2: lambda _, a: (result(a), generate),
        3: lambda _, a, b: (result(a, b), generate),
        5: lambda _, a, b, c, d: (result(a, b, c, d), generate),
    }
    return intrinsic(by_arity[emit.__code__.co_argcount])


def _define_operator(instruction: str, *functions: Any) -> None:
    # "contract" lets a product and a sum become one fused multiply-add.
    operation = _lanewise(lambda code, a, b: getattr(code, instruction)(a, b, flags=["contract"]))
    for function in functions:
        overload(function)(
            lambda a, b: (lambda a, b: operation(a, b)) if _vector in (a, b) else None
        )


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)

splat = _lanewise(lambda code, a: a)
_sqrt = _lanewise(lambda code, a: _call(code, "sqrt", _FLOATS, a))
overload_method(_VectorType, "sqrt")(lambda a: lambda a: _sqrt(a))  # a method, as on tensors
absolute = _lanewise(lambda code, a: _call(code, "fabs", _FLOATS, a))
# if_less(a, b, c, d) is c where a < b, and d elsewhere, also where a or b is NaN.
if_less = _lanewise(lambda code, a, b, c, d: code.select(code.fcmp_ordered("<", a, b), c, d))
total = _lanewise(
    lambda code, a: _call(
        code, "vector.reduce.fadd", _FLOATS.element, _FLOATS.element(-0.0), a, fastmath=["reassoc"]
    ),
    types.float32,
)
_low_bits_as_exponent = _lanewise(
    lambda code, a: code.bitcast(code.shl(code.bitcast(a, _INTS), _INTS([23] * WIDTH)), _FLOATS)
)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of `matrix[row, column]`, the first three arguments of every access."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    return cgutils.get_item_pointer(context, builder, kind, matrix, list(arguments[1:3]))


def _lanes_between(builder: Any, column: Any, start: Any, stop: Any) -> Any:
    lanes = _INTS(list(range(WIDTH)))
    low, high = (
        _broadcast(builder, builder.trunc(builder.sub(bound, column), _INTS.element))
        for bound in (start, stop)
    )
    return builder.and_(
        builder.icmp_signed(">=", lanes, low), builder.icmp_signed("<", lanes, high)
    )


@intrinsic
def first_lanes(_: Any, value: Any, count: Any) -> Any:
    """`value` with zeros from lane `count` on. If that is a constant, they are never computed."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero = context.get_constant(types.intp, 0)
        return builder.select(
            _lanes_between(builder, zero, zero, arguments[1]), arguments[0], _ZEROS
        )

    return _vector(_vector, types.intp), generate


@intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, builder.load(_address(context, builder, signature, arguments)))

    return _vector(matrix, types.intp, types.intp), generate


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + WIDTH]`, all of which must exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return _vector(matrix, types.intp, types.intp), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    """Set `matrix[row, column : column + WIDTH]`, all of which must exist."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[3], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(matrix, types.intp, types.intp, _vector), generate


@intrinsic
def load_between(_: Any, matrix: Any, row: Any, column: Any, start: Any, stop: Any) -> Any:
    """As `load`, with zeros for the columns outside `range(start, stop)`, which are not read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        address = builder.bitcast(address, _FLOATS.as_pointer())
        lanes = _lanes_between(builder, *arguments[2:])
        return _call(builder, "masked.load", _FLOATS, address, _ALIGNMENT, lanes, _ZEROS)

    return _vector(matrix, *[types.intp] * 4), generate


@intrinsic
def _store_before(_: Any, matrix: Any, row: Any, column: Any, stop: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        address = builder.bitcast(address, _FLOATS.as_pointer())
        lanes = _lanes_between(builder, arguments[2], arguments[2], arguments[3])
        _call(builder, "masked.store", ir.VoidType(), arguments[4], address, _ALIGNMENT, lanes)

    return types.void(matrix, *[types.intp] * 3, _vector), generate


@inline
def read(matrix: Floats, row: int, column: int) -> Vector:
    """As `load`, with zeros past the end of the row."""
    if column + WIDTH <= matrix.shape[1]:
        return load(matrix, row, column)
    return load_between(matrix, row, column, 0, matrix.shape[1])


@inline
def write(matrix: Floats, row: int, column: int, value: Vector) -> None:
    """As `store`, dropping the lanes past the end of the row."""
    if column + WIDTH <= matrix.shape[1]:
        store(matrix, row, column, value)
    else:
        _store_before(matrix, row, column, matrix.shape[1], value)


@inline
def exp(x: Vector) -> Vector:
    """e^x = 2^n e^r with |r| <= log(2) / 2. It saturates at e^-40 and e^40, far from denormals."""
    x = if_less(x, -40.0, -40.0, if_less(40.0, x, 40.0, x))
    rounder = 1.5 * 2**23 + 127  # adding it leaves n plus the exponent's bias in the low bits
    biased = x * 1.4426950408889634 + rounder
    r = x - (biased - rounder) * 0.6931471805599453
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * _low_bits_as_exponent(biased)


@jit
def scratch(rows: int, columns: int) -> Floats:
    """An uninitialised matrix of whole vectors, aligned so that none straddles cache lines."""
    columns = -(-columns // WIDTH) * WIDTH
    memory = np.empty(rows * columns + 16, np.float32)
    start = -np.int64(memory.ctypes.data) % 64 // 4
    return memory[start : start + rows * columns].reshape(rows, columns)
