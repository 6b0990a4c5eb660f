"""The few things that the package asks of IPython, which it does not need to have installed."""

import importlib
import sys
from typing import Any


def shell() -> Any:
    """Returns the running IPython shell, or None."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def is_in_notebook() -> bool:
    """IPython in a terminal has no kernel, and cannot show pictures."""
    return hasattr(shell(), "kernel")


def display(value: object) -> Any:
    """Shows a value below the cell. Returns a handle whose `update` replaces it."""
    return importlib.import_module("IPython.display").display(value, display_id=True)
