"""Results that show themselves in a notebook."""

import importlib
from typing import Any


class Displayed:
    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        # The one import that points forward: what draws a thing comes after that thing.
        bundle: dict[str, Any] = importlib.import_module("mtd_abm.web.notebook").shown(self)
        return bundle
