import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from matplotlib.text import Text

import mtd_abm as mtd
from mtd_abm.output.plots import fonts
from tests.helpers import scenario, transit

PORT = "横浜"


def font_of_triangles(path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((450, 800))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(dict.fromkeys(map(ord, PORT), "triangle"))
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Triangles", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


@pytest.mark.parametrize("installed", [False, True])
def test_a_name_uses_a_font_that_has_it_and_never_warns(tmp_path, monkeypatch, caplog, installed):
    paths = [font_of_triangles(tmp_path / "font.ttf")] * installed
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])
    monkeypatch.setattr(fonts, "_families", fonts._families.__wrapped__)
    case = scenario(
        world={"ports": {PORT: [9, 3]}}, targets={PORT: {"pattern": transit([0, 0], PORT)}}
    )
    with warnings.catch_warnings(action="error", category=UserWarning):
        figure = mtd.plot(mtd.run(case))
        figure.png(dpi=30)
    assert not caplog.records
    names = [text for text in figure.findobj(Text) if PORT in text.get_text()]
    assert {"Triangles" in text.get_fontfamily() for text in names} == {installed}
