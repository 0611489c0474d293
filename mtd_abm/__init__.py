"""Agent-based search for moving targets.

>>> import mtd_abm as mtd
>>> scenario = mtd.load("three-ports")
>>> mtd.evaluate(scenario).method
'exact'
"""

from typing import Any

import lazy_loader

from mtd_abm.core.display import Displayed

__version__ = "0.1.0.dev0"

# The names in __init__.pyi are imported on first use, so that `mtd-abm --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _shown(subject: Any) -> dict[str, Any]:
    from mtd_abm.output.web.notebook import shown

    return shown(subject)


Displayed.renderer = _shown
