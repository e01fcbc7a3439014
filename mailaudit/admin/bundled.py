"""Files from outside the package that an installed mailaudit carries."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def bundled(path: str) -> Path:
    """path: as in the repository. A wheel has it under _bundled."""
    return (_PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent) / path
