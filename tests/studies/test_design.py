import pytest

import mtd_abm as mtd
from mtd_abm.core.files import DataFile
from mtd_abm.experiments.design import read_design


def design(text, name="design.csv"):
    return read_design(DataFile(name, text.encode()))


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "#NAME?", "#NV", "####", "Err:502", "# none"])
def test_a_spreadsheets_error_is_not_a_value(cell):
    with pytest.raises(mtd.InputError, match="line 3: steps: ") as refusal:
        design(f"case,steps\na,1\nb,{cell}\n")
    assert cell in str(refusal.value)


def test_null_unsets_a_key_and_a_case_may_be_numbered():
    (row,) = design("case,steps,step\n#1,2 h 30 min,null\n")
    assert (row.name, row.values) == ("#1", {"steps": "2 h 30 min", "step": None})


def test_a_workbook_is_refused_by_name():
    with pytest.raises(mtd.InputError, match="an Excel workbook; save it as CSV"):
        design("PK", "design.xlsx")


def test_a_value_is_never_cut_short_at_a_hash():
    with pytest.raises(mtd.InputError, match="Pier #3 would end at its #"):
        design("searchers.a.start\nPier #3\n")
    assert design("searchers.a.start\n'Pier #3'\n")[0].values == {"searchers.a.start": "Pier #3"}
