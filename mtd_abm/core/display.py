"""Results that show themselves in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    renderer: ClassVar[Callable[[Any], dict[str, Any]]]
    """The package sets it, since what draws a thing comes after that thing."""

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        return Displayed.renderer(self)
