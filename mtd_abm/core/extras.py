"""Libraries that only some users need."""

import importlib
from types import ModuleType

from mtd_abm.core.errors import InputError


def from_geo_extra(module: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f'{purpose} needs the package {error.name}. Run: pip install "mtd_abm[geo]" '
            '(or in the source folder, pip install ".[geo]")'
        ) from error
