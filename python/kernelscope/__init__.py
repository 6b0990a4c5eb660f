"""Runs Kernelscope's sims, and your own CUDA C and OpenCL C kernels, on NumPy arrays.

The kernels run in another process, so one that crashes or hangs only raises `Error`. The package
finds the program `kernelscope` through the variable KERNELSCOPE, and then on the path.
"""

from ._arguments import Local
from ._errors import Error, Fault, KernelWarning
from ._launch import Result, launch
from ._magic import load_ipython_extension, register_if_in_ipython
from ._reports import Picture, Profile, Trace
from ._show import Window, show
from ._sim import Sim, open
from ._trace import trace

__all__ = [
    "Error",
    "Fault",
    "KernelWarning",
    "Local",
    "Picture",
    "Profile",
    "Result",
    "Sim",
    "Trace",
    "Window",
    "launch",
    "load_ipython_extension",
    "open",
    "show",
    "trace",
]

register_if_in_ipython()
