"""Paths as users write them."""

import os
from pathlib import Path


def user_path(folder: Path, name: str | Path) -> Path:
    """From `folder`, or from home with ~. Unlike pathlib, this leaves a name such as ~survey.xlsx alone."""
    return folder / os.path.expanduser(name)
