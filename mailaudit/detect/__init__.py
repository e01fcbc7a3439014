"""Outlier detectors on plain arrays, in the manner of scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mailaudit.detect.kjnn import KJNN
    from mailaudit.detect.nmf import HNMF, RNMF

__all__ = ["HNMF", "KJNN", "RNMF"]
_MODULES = {"HNMF": "nmf", "KJNN": "kjnn", "RNMF": "nmf"}


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes most of a second, which most commands need not spend.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
