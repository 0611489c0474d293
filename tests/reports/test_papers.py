import re

import pytest

import mtd_abm as mtd
from mtd_abm.output.reports.papers.published import TABLE_5


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return mtd.reproduce(tmp_path_factory.mktemp("papers"), runs=20, workers=1).read_text(
        encoding="utf-8"
    )


@pytest.mark.slow
def test_the_report_sets_each_claim_beside_our_result(page):
    found = re.findall(r'The paper</span>(.*?)</div>.*?class="verdict (\w+)', page, re.S)

    def verdict(words):
        (only,) = (verdict for claim, verdict in found if words in claim)
        return only

    assert page.count("<img") == 10
    assert f"{TABLE_5[40, 'bps'].mean}" in page
    for agreed in ("Sixteen mean times", "Good intelligence raises", "split round", "going slower"):
        assert verdict(agreed) == "agrees"
    for disputed in ("lengthen the search", "Fixed sweeps", "more robust"):
        assert verdict(disputed) == "disagrees"
    assert verdict("deviations from habit") == "partly"
