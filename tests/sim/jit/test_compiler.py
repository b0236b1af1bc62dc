import os

from tests.support.helpers import python

SCRIPT = """
import numba, numpy as np
from sim.jit import entry, kernel

@kernel
def mixed(unused, numbers, start):
    for number in numbers:
        start = (start * 31 + number) % 1009
    for index in range(len(numbers)):
        for other in range(index):
            start += numbers[index] % (numbers[other] + 2) // (start % 7 + 1)
            start += numbers[other] % (numbers[index] + 3) // (start % 5 + 1)
    return start

def twice(numbers, start):
    return mixed(start, numbers, mixed(start, numbers, start))

numbers = np.arange(9)
print(entry(twice)(numbers, 5), numba.njit(twice)(numbers, 5))
print(mixed.py_func(5, numbers, mixed.py_func(5, numbers, 5)))
"""


def test_later_code_does_not_call_an_entrys_own_copy_of_a_kernel(tmp_path):
    """That copy has lost the arguments that it does not use."""
    printed = python(SCRIPT, env=os.environ | {"SIMCTL_CACHE_DIR": str(tmp_path)})[0].split()
    assert printed == [printed[2]] * 3
