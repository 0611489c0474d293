import mtd_abm as mtd
from mtd_abm.evaluation import Figure
from mtd_abm.output.reports.headlines import comparison_table
from mtd_abm.output.reports.page import own_amount
from tests.web.eventful import eventful


def test_a_study_reports_and_compares_the_users_own_figures(tmp_path):
    metrics = {"<b>debt": {"type": "web_debt", "rate": 1}, "never": "web_never"}
    cases = {"plain": {}, "dear": {"metrics.<b>debt.rate": 3}, "bare": {"metrics": {}}}
    keys = {"scenario": eventful(metrics=metrics).draft.data, "runs": 20, "cases": cases}
    result = mtd.study(keys, tmp_path / "out", workers=1)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "“dear” lowers the mean &lt;b&gt;debt by 24.00" in page
    assert ">-36.00" in page
    assert "<b>" not in page
    table = comparison_table(result, 10, brief=True)
    column = table.headings.index("mean <b>debt")
    assert [row[column] for row in table.rows] == ["-12.00", "-36.00", "none"]


def test_a_small_figure_keeps_its_digits():
    assert own_amount(Figure(-0.0012, -0.0015, -0.0009)) == "-0.0012 (-0.0015 to -0.0009)"
