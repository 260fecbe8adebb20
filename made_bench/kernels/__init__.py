"""Tensor operations that exploit the models' structure.

Each has a Numba implementation, used for float32 on the CPU, beside the torch expression that
every other device and precision uses and that the tests compare it with.
"""
