"""Fonts for names that the usual one can't draw, such as those in Chinese or Japanese."""

import functools
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


@contextmanager
def without_font_warnings() -> Iterator[None]:
    """A letter that no font has is drawn as a box, and a font with no bold is drawn plain."""

    def is_of_use(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    log = logging.getLogger(font_manager.__name__)
    log.addFilter(is_of_use)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from")
            warnings.filterwarnings("ignore", "Matplotlib currently does not support")
            yield
    finally:
        log.removeFilter(is_of_use)


def add_fallback_fonts(figure: Figure) -> None:
    """The same fonts serve all its texts, so that they look alike."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    missing = frozenset(
        letter
        for text in texts
        for font in [font_manager.get_font(font_manager.findfont(text.get_fontproperties()))]
        for letter in text.get_text()
        if letter.isprintable() and not font.get_char_index(ord(letter))
    )
    if missing:
        for text in texts:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *_families(missing)])))


@functools.lru_cache(maxsize=64)
def _families(letters: frozenset[str]) -> list[str]:
    """Few installed fonts that have these letters between them; sans-serif ones if there are."""
    offers = []
    # The system is asked, as matplotlib's own list lacks fonts installed after its first run.
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):  # such as a font of coloured bitmaps
            font = FT2Font(path)
            # A font of last resort has a box for every letter.
            if font.scalable and "lastresort" not in font.family_name.lower().replace(" ", ""):
                has = {letter for letter in letters if font.get_char_index(ord(letter))}
                offers.append((has, font.family_name, path))
    families, wanted = [], set(letters)
    for has, family, _ in sorted(offers, key=lambda font: (-len(font[0]), "Sans" not in font[1])):
        if has & wanted:
            for _, other, style in offers:
                if other == family:
                    _register(style)
            families.append(family)
            wanted -= has
    return families


@functools.cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)
