"""What the console can be asked to do. The page holds the state, and sends it with each request."""

import math
import shlex
from typing import Annotated, Any, Literal

from pydantic import Field

from mtd_abm.core.parts import several
from mtd_abm.core.progress import Progress
from mtd_abm.core.settings import Name, Settings, Steps
from mtd_abm.engine import SearchModel
from mtd_abm.engine.recorder import Recorder, run
from mtd_abm.evaluation import Figure
from mtd_abm.evaluation.effort import Effort
from mtd_abm.evaluation.evaluating import evaluate
from mtd_abm.evaluation.method import choose_method
from mtd_abm.output.web.jobs import Job
from mtd_abm.output.web.library import Library, as_yaml
from mtd_abm.output.web.pack import packed
from mtd_abm.scenario import Scenario
from mtd_abm.scenario.changes import LISTS_OF_PARTS, with_value, without
from mtd_abm.scenario.yaml_file import read_yaml

_FIRST_RUNS = 30
"""A rough figure from this many runs is shown while the rest are made."""


class Edit(Settings):
    path: Annotated[list[str], Field(min_length=1, max_length=30)]
    text: str | None = None
    """The new value, as YAML. With none, the key is taken out."""


class Request(Settings):
    do: Literal["open", "edit", "work out", "baseline", "fork"]
    scenario: Name
    data: str = "null"
    """The last good state, as JSON."""
    edits: Annotated[list[Edit], Field(max_length=20)] = Field(default_factory=list)
    seed: int = 0
    runs: int | None = None
    step: Steps = 0
    report: dict[str, str] = Field(default_factory=dict)
    """For a fork: each key of the report, as YAML."""


def answer(request: Request, library: Library, job: Job) -> None:
    job.begin("checking")
    effort = Effort.checked(seed=request.seed, runs=request.runs)
    if request.do == "open":
        scenario = library.read(request.scenario)
    else:
        scenario = library.build(request.scenario, _edited(request))
    if request.do in ("open", "edit"):
        runs = ["--runs", str(effort.runs)] * bool(effort.runs)
        options = shlex.join(["--seed", str(effort.seed), *runs, *library.options])
        job.publish(
            data=scenario.draft.data,
            settings=scenario.to_dict(),
            cautions=scenario.cautions,
            yaml=as_yaml(scenario, options),
        )
    elif request.do == "fork":
        _fork(scenario, request, job)
    elif request.do == "baseline":
        job.publish(figures=_figures(scenario, effort.runs, effort.seed, job.begin("the baseline")))
    else:
        _work_out(scenario, effort, job)


def _edited(request: Request) -> Any:
    data = read_yaml(request.data, request.scenario)[0]
    for edit in request.edits:
        data = _with_room_for(data, edit.path)
        if edit.text is None:
            data = without(data, edit.path)
        else:
            data = with_value(data, edit.path, read_yaml(edit.text, ".".join(edit.path))[0])
    return data


def _with_room_for(data: Any, path: list[str]) -> Any:
    """The form adds a part to a list by setting the item after the last."""
    match path:
        case [_, _, key, number, *_] if key in LISTS_OF_PARTS and number.isdecimal():
            items = list(several(_at(data, path[:3])))
            if int(number) == len(items):
                return with_value(data, path[:3], [*items, None])
    return data


def _at(data: Any, path: list[str]) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _work_out(scenario: Scenario, effort: Effort, job: Job) -> None:
    """What is quickest comes first."""

    def figures(runs: int | None, rough: bool = False) -> None:
        job.publish(
            figures=_figures(scenario, runs, effort.seed, job.begin("evaluating"))
            | {"rough": rough}
        )

    if (method := choose_method(scenario).method) in ("exact", "ensemble"):
        figures(None)
        _replay(scenario, effort, job)
        return
    _replay(scenario, effort, job)
    if effort.first_goal(method) > 3 * _FIRST_RUNS:
        figures(_FIRST_RUNS, rough=True)
    figures(effort.runs)


def _replay(scenario: Scenario, effort: Effort, job: Job) -> None:
    job.publish(
        episode=packed(run(scenario, effort.seed, progress=job.begin("playing an episode")))
    )


def _fork(scenario: Scenario, request: Request, job: Job) -> None:
    report = {key: read_yaml(text, key)[0] for key, text in request.report.items()}
    model = SearchModel(scenario, request.seed)
    recorder, progress = Recorder(model), job.begin("playing the other future")
    recorder.run_to(request.step, progress)
    model.inject_report(**report)
    recorder.run_to(model.last_step, progress)
    job.publish(fork=packed(recorder.record()))


def _figures(scenario: Scenario, runs: int | None, seed: int, progress: Progress) -> dict[str, Any]:
    result = evaluate(scenario, runs=runs, seed=seed, map_escapes=False, progress=progress)
    time = "time_to_detect_hours" if result.scenario.world.geo else "time_to_detect"
    wanted = ("p_detect", "p_intercept", "p_campaign", time)
    own = result.scenario.settings.metrics
    measures = {measure.name: measure for measure in result.measures}
    rows = [
        {
            "name": name,
            "label": measure.label,
            "share": measure.is_share,
            "own": name in own,
            "figure": _plain(result.figures[name]),
        }
        for name in dict.fromkeys([*wanted, *own])
        if (measure := measures.get(name))
    ]
    return {"method": result.method, "reason": result.reason, "runs": result.runs, "rows": rows}


def _plain(figure: Figure | None) -> dict[str, float | None] | None:
    """An interval can be endless, which JSON can't say."""
    return figure and {
        key: number if math.isfinite(number) else None for key, number in figure._asdict().items()
    }
