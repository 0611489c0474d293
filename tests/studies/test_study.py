import csv
import json

import numpy as np
import pandas as pd
import pytest

import mtd_abm as mtd
from mtd_abm.scenario.scenario import bundled_studies

POLICY, PD = "searchers.probe.policy", "searchers.probe.sensor.pd"
SMALL = {"scenario": "line", "set": {"world.size": [6, 1], "steps": 6}, "runs": 60}


def study(folder, **keys):
    return mtd.study(SMALL | keys, folder, workers=1)


def table(folder, name):
    with (folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_summary_has_a_row_for_each_case_with_the_figures_of_evaluate(tmp_path):
    study(tmp_path, sweep={POLICY: ["greedy", "bps"], "world.size": [[4, 1], [6, 1]]})
    rows = table(tmp_path, "summary.csv")
    assert [(row[POLICY], row["world.size"], row["method"]) for row in rows] == [
        ("greedy", "[4, 1]", "exact"),
        ("greedy", "[6, 1]", "exact"),
        ("bps", "[4, 1]", "conditional"),
        ("bps", "[6, 1]", "conditional"),
    ]
    alone = mtd.evaluate(mtd.load("line", SMALL["set"] | {POLICY: "bps"}), runs=60, workers=1)
    assert [float(rows[3][f"duration{end}"]) for end in ("", "_low", "_high")] == list(
        alone.duration
    )


def test_undetected_episodes_never_count_as_detection_times(tmp_path):
    result = study(tmp_path, method="sample", runs=300)
    runs, figures = result.runs, result.cases[0]
    times = runs.duration[runs.outcome == "detected"]
    assert 0 < len(times) < 300
    assert runs.time_to_detect.dropna().tolist() == times.tolist()
    assert figures["time_to_detect"].value == pytest.approx(times.mean())
    assert figures["time_spread"].value == pytest.approx(times.std(ddof=0))
    assert figures["time_p75"].value == np.quantile(times, 0.75, method="inverted_cdf")
    assert float(table(tmp_path, "curves.csv")[2]["p_detect"]) == pytest.approx(
        (times <= 3).sum() / 300
    )


def test_cases_share_their_luck_so_a_paired_difference_is_narrow(tmp_path):
    cases = {"dim": {PD: 0.6}, "keen": {PD: 0.65}}
    result = study(
        tmp_path, cases=cases, method="sample", runs=400, set=SMALL["set"] | {POLICY: "random"}
    )
    detected = result.runs.pivot(index="run", columns="case", values="detected")
    assert (detected.keen >= detected.dim).all()
    difference, alone = result["keen"].differences["p_detect"], result["keen"]["p_detect"]
    assert difference.value == pytest.approx((detected.keen - detected.dim).mean())
    assert 0 < difference.high - difference.low < 0.5 * (alone.high - alone.low)


def test_equal_sampled_cases_still_get_an_interval_and_exact_ones_none(tmp_path):
    twins = {"one": {}, "two": {}}
    sampled = study(tmp_path / "a", cases=twins, method="sample")["two"].differences["p_detect"]
    assert sampled.low < sampled.value == 0 < sampled.high
    assert study(tmp_path / "b", cases=twins)["two"].differences["p_detect"] == (0, 0, 0)


@pytest.mark.parametrize(
    ("compare_to", "baselines"),
    [(None, [0, 1, 0, 1]), ("b", [2, 3, 2, 3]), ({PD: 1}, [1, 1, 3, 3]), ("b, pd=1", [3] * 4)],
)
def test_what_each_case_is_compared_to(compare_to, baselines):
    keys = {"cases": {"a": {}, "b": {}}, "sweep": {PD: [0.5, 1]}, "compare_to": compare_to}
    assert mtd.Study(SMALL | keys).baselines == baselines


def test_within_reaches_its_precision_for_each_case(tmp_path):
    result = study(tmp_path, sweep={PD: [0.4, 1]}, method="sample", runs=None, within=0.1)
    assert result.cases[0].runs > result.cases[1].runs >= 100
    for row in result.summary.itertuples():
        assert row.p_detect_high - row.p_detect_low <= 0.2 * row.p_detect


@pytest.mark.parametrize(
    "text",
    [
        f"{PD},steps\n0.25,3\n0.5,4\n",
        f"# {PD},steps\n2.500e-01,3.0e+00\n5.0e-01,4.0e+00\n",
        f",{PD},steps\n0,0.25,3\n1,0.5,4\n",
        f"\ufeffMy design;\r\n;\r\n{PD.upper()}; Steps\r\n0,25;3\r\n\r\n0,5;4\r\n;\r\n",
        f"Steps\nVersion,1\n{PD},steps\n0.25,3\n0.5,4\n",
        f"Plan\nMarch, 2026\nby Zoë\n\n{PD};steps\n0,25;3\n0,5;4\n",
        f"case,{PD},steps\na,0.25,3\nc;d,0.5,4\n",
        f"Case\t{PD}\tsteps\nNørd\t0.25\t3\nSüd\t0.5\t4",
    ],
)
def test_a_design_table_as_numpy_pandas_and_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "design.csv").write_bytes(text.encode())
    cases = mtd.Study(SMALL | {"design": tmp_path / "design.csv"}).cases
    assert [case.varied for case in cases] == [{PD: 0.25, "steps": 3}, {PD: 0.5, "steps": 4}]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("0.25,3\n", "row of headings"),
        ("steps,STEPS\n1,2\n", "repeated"),
        (f"{PD},steps\n0.25,3\n,4\n", "line 3: .* blank"),
        (f"{PD};steps\n1;1,000\n", "could be 1000 or 1.000"),
        (f"{PD},steps\n0.25,3\n7,4\n", "design.csv, line 3.*at most 1"),
        (f"steps;{PD}\n1.000;0,5\n", "could be 1000 or 1,000"),
    ],
)
def test_a_bad_design_table_names_the_cause(tmp_path, text, said):
    (tmp_path / "design.csv").write_text(text)
    with pytest.raises(mtd.InputError, match=said):
        mtd.Study(SMALL | {"design": tmp_path / "design.csv"})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"cases:\n  good: {{}}\n  bad:\n    {POLICY}: gredy", "line 5: cases.bad"),
        ("sweep:\n  steps: [5,\n    0]", "line 4: sweep.steps.1"),
        ("sweep: {steps: [5, 5]}", "there twice"),
        ("sweep: {steps: 5}", "should be a list"),
        ("cases: {a: {steps: 3}}\nsweep: {steps: [5]}", "would overrule steps"),
        ("cases: {base: {}}\ncompare_to: bass", "Did you mean 'base'?"),
        ("sweeps: {}", "Did you mean 'sweep'?"),
        ("runs: 5\nwithin: 0.1", "not both"),
        (
            f"sweep: {{steps: {list(range(1, 200))}, {PD}: {[k / 200 for k in range(200)]}}}",
            "limit of 20,000",
        ),
    ],
    ids=lambda it: it[:25],
)
def test_every_case_is_checked_before_anything_runs(cli, tmp_path, text, said):
    (tmp_path / "s.yaml").write_text(f"scenario: line\n{text}")
    done = cli("study", "s.yaml", "--out", "out")
    assert (done.code, (tmp_path / "out").exists()) == (2, False)
    assert "s.yaml" in done.err
    assert said in done.err


def test_names_stay_text_in_tables_and_in_the_page(tmp_path):
    names = ["=1+1", "@SUM(A1)", "<script>alert(1)</script>", "Süd $x$"]
    study(tmp_path, cases={name: {} for name in names}, description="<img src=x>")
    assert [row["case"] for row in table(tmp_path, "summary.csv")] == [
        "'=1+1",
        "'@SUM(A1)",
        *names[2:],
    ]
    assert table(tmp_path, "comparisons.csv")[0]["compared_to"] == "'=1+1"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not any(
        markup in page for markup in ("<script", "<img src=x", 'src="http', 'href="http')
    )


def test_the_report_says_what_was_found(tmp_path):
    mtd.study(
        {"scenario": "tip-off", "cases": {"no tip": {"reports": {}}, "tip": {}}},
        tmp_path,
        workers=1,
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "“tip” raises the chance of detection from 25.0% to 35.0%, by 10.0 points." in page


def test_any_run_is_replayed_from_the_folder_alone(tmp_path, cli):
    (tmp_path / "sea.txt").write_text("......\n..#...\n")
    cases = {
        "file": {"world": {"map": str(tmp_path / "sea.txt")}},
        "drawn": {"world": {"drawing": "...\n.#."}},
    }
    result = study(tmp_path / "out", cases=cases, method="sample", seed=5)
    (tmp_path / "sea.txt").unlink()
    for row in result.runs.iloc[::25].itertuples():
        record = mtd.replay(tmp_path / "out", row.case, row.run)
        assert (record.outcome, record.steps) == (row.outcome, row.duration)
    assert cli("replay", "out", 1, 59, "--json").json["seed"] == 5
    assert "no run 60" in cli("replay", "out", "file", 60).err


def test_a_pass_is_replayed_as_the_searchers_tracks(tmp_path):
    mtd.study({"scenario": "tip-off"}, tmp_path, workers=1)
    assert [mtd.replay(tmp_path, 0, run).tracks["probe"][1] for run in (0, 1)] == [(11, 0), (9, 0)]


def test_the_manifest_says_what_the_runs_were_made_from(tmp_path):
    study(tmp_path, cases={"dim": {PD: 0.5}}, seed=9)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["version"], manifest["seed"]) == (2, 9)
    assert manifest["environments"][0]["numpy"] == np.__version__
    assert manifest["cases"][0]["scenario"]["searchers"]["probe"]["sensor"]["pd"] == 0.5


def test_cases_with_other_agents_read_as_one_table(tmp_path):
    study(tmp_path, cases={"one": {}, "two": {"targets.other.pattern": "walk"}})
    assert pd.read_parquet(tmp_path / "runs").groupby("case")["any_detected"].count().tolist() == [
        0,
        60,
    ]


@pytest.mark.parametrize("name", bundled_studies())
def test_a_copy_of_each_bundled_study_is_valid(cli, name):
    assert cli("new", "mine.yaml", "--from", name).code == 0
    assert len(mtd.Study.load("mine.yaml").cases) > 1


def test_a_single_column_may_have_decimal_commas(tmp_path):
    (tmp_path / "design.csv").write_text(f"My design, v2\n{PD}\n0,5\n1\n")
    cases = mtd.Study(SMALL | {"design": tmp_path / "design.csv"}).cases
    assert [case.varied[PD] for case in cases] == [0.5, 1]


def test_cases_named_by_numbers_are_replayed_by_name(tmp_path):
    study(tmp_path, cases={"1": {"steps": 3}, "2": {"steps": 5}})
    assert [mtd.replay(tmp_path, case, 0).name for case in ("1", "2", 0, 1)] == ["1", "2", "1", "2"]
    with pytest.raises(mtd.InputError, match="unknown case"):
        mtd.replay(tmp_path, "0", 0)


def test_a_file_named_in_a_study_is_beside_the_study(tmp_path):
    (tmp_path / "sea.txt").write_text("....\n")
    (tmp_path / "s.yaml").write_text("scenario: line\ncases: {small: {world: {map: sea.txt}}}")
    assert mtd.Study.load(tmp_path / "s.yaml").cases[0].blueprint.build().world.size == (4, 1)


def test_accents_and_spaces_may_be_saved_either_way(tmp_path):
    text = "searchers.Co\u0302tier.speed;steps\n62,5\u00a0kn;3\n"
    (tmp_path / "design.csv").write_text(text, encoding="utf-8")
    boat = {"start": "air station", "sensor": {"type": "sweep", "width": 2}, "policy": "hold"}
    keys = {"set": {"searchers": {"C\u00f4tier": boat | {"speed": 1}}}}
    (case,) = mtd.Study(keys | {"scenario": "life-raft", "design": tmp_path / "design.csv"}).cases
    assert case.blueprint.settings.searchers["C\u00f4tier"].speed == pytest.approx(62.5 / 22.5)


def test_a_design_table_may_have_units_after_decimal_commas(tmp_path):
    (tmp_path / "design.csv").write_text("case;searchers.helicopter.speed\nslow;62,5 kn\n")
    (case,) = mtd.Study({"scenario": "life-raft", "design": tmp_path / "design.csv"}).cases
    assert case.varied == {"searchers.helicopter.speed": "62.5 kn"}


@pytest.mark.parametrize(("second", "named"), [(0.5, True), (0.9, False)])
def test_the_best_case_is_named_only_if_it_stands_clear(tmp_path, second, named):
    cases = {name: {PD: pd} for name, pd in {"a": 0.1, "b": second, "c": 0.9}.items()}
    fixed = {"steps": 3, POLICY: "greedy"}
    mtd.study({"scenario": "line", "set": fixed, "cases": cases}, tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ("In “c” the chance of detection is highest" in page) == named
