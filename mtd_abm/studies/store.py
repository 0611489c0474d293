"""A study folder. Every file appears whole or not at all, so any interruption can be resumed."""

import io
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile, read_bytes
from mtd_abm.core.saving import DRAFTS, save
from mtd_abm.studies import manifest
from mtd_abm.studies.measures import ONE
from mtd_abm.studies.runs import Run
from mtd_abm.studies.study import Case, Study

_OURS = ("runs", "inputs", "summary.csv", "comparisons.csv", "curves.csv", "report.html")
_BATCH_NAME = re.compile(r"case(\d+)-run(\d+)-(\d+)\.parquet")
_LEADING_COLUMNS = {
    "case": pa.string(),
    "case_number": pa.int64(),
    "seed": pa.int64(),
    "run": pa.int64(),
    "method": pa.string(),
    "weight": pa.float64(),
    "outcome": pa.string(),
    "error": pa.string(),
    "time_to_detect": pa.float64(),
    "detections": pa.list_(pa.float64()),
}


class Store:
    """Reads a folder's manifest and runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / "manifest.json"
        self.manifest = manifest.parse(read_bytes(path, 2**32), str(path))
        self._batches: defaultdict[int, list[range]] = defaultdict(list)
        for file in (folder / "runs").glob("*.parquet"):
            if name := _BATCH_NAME.fullmatch(file.name):
                self._batches[int(name[1])].append(range(int(name[2]), int(name[3]) + 1))

    @property
    def is_earlier(self) -> bool:
        return manifest.is_earlier(self.manifest)

    def batches(self, case: int) -> list[range]:
        return sorted(self._batches[case], key=lambda batch: batch.start)

    def missing(self, case: int, goal: int) -> list[range]:
        """The runs below the goal that aren't stored."""
        batches = self.batches(case)
        ends = [0, *(batch.stop for batch in batches)]
        starts = [*(batch.start for batch in batches), goal]
        return list(
            filter(None, (range(a, min(b, goal)) for a, b in zip(ends, starts, strict=True)))
        )

    def runs(self, case: int, numbers: range) -> Iterator[Run]:
        """The stored ones among these runs, in order, with one batch in memory at a time."""
        for batch in self.batches(case):
            if batch.start < numbers.stop and numbers.start < batch.stop:
                yield from (run for run in self._read(case, batch) if run.number in numbers)

    def input_file(self, name: str, digest: str) -> DataFile:
        file = DataFile(name, read_bytes(self.folder / "inputs" / Path(digest).name))
        if file.sha256 != digest:
            raise InputError(f"{self.folder}: the stored copy of {name} has been changed")
        return file

    def _path(self, case: int, batch: range) -> Path:
        return self.folder / "runs" / f"case{case:05}-run{batch.start:08}-{batch[-1]:08}.parquet"

    def _read(self, case: int, batch: range) -> Iterator[Run]:
        path = self._path(case, batch)
        try:
            table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read(use_threads=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{path} is damaged. Delete it, and its runs are made again."
            ) from error
        curves = table["detections"].to_numpy()
        for row, curve in zip(table.drop_columns("detections").to_pylist(), curves, strict=True):
            columns = {
                name: value
                for name, value in row.items()
                if name not in _LEADING_COLUMNS and value is not None
            }
            yield Run(
                row["run"], row["weight"], columns, np.array(curve), row["outcome"], row["error"]
            )


class WritableStore(Store):
    def __init__(self, folder: Path, study: Study) -> None:
        super().__init__(folder)
        self._seed = study.settings.seed
        # Every file has every case's columns, so that the folder reads as one table.
        names = {
            name: pa.float64()
            for case in study.cases
            for it in case.measures
            for name in it.columns
        }
        del names[ONE]
        self._schema = pa.schema(_LEADING_COLUMNS | names)

    def add(self, case: Case, runs: Sequence[Run]) -> None:
        shared = {
            "case": case.label,
            "case_number": case.number,
            "seed": self._seed,
            "method": case.method,
        }
        table = pa.Table.from_pylist([shared | _row(run) for run in runs], self._schema)
        content = io.BytesIO()
        pq.write_table(table, content)
        batch = range(runs[0].number, runs[-1].number + 1)
        save(self._path(case.number, batch), content.getvalue())
        self._batches[case.number].append(batch)


def _row(run: Run) -> dict[str, object]:
    detected = run.columns.get("detected")
    return {
        "run": run.number,
        "weight": run.weight,
        "outcome": run.outcome,
        "error": run.error,
        "time_to_detect": run.columns["detection_steps"] / detected if detected else None,
        "detections": run.detections,
        **run.columns,
    }


@contextmanager
def claimed(folder: Path, study: Study) -> Iterator[WritableStore]:
    """The folder, for this study and this process alone. The system frees the lock if it dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "manifest.json").exists():
            _refuse_others_files(folder)
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(f"another process is running a study in {folder}") from error
    except OSError as error:
        raise InputError(f"can't save in {folder}: {error.strerror}") from error
    with lock:
        described, inputs = manifest.describe(study)
        if (folder / "manifest.json").exists():
            stored = Store(folder).manifest
            if difference := manifest.first_difference(stored, described, study):
                raise InputError(
                    f"{folder} holds another study: {difference}. Choose another folder."
                )
            if manifest.is_earlier(stored):
                yield WritableStore(folder, study)
                return
            known = stored["environments"]
            fresh = [it for it in described["environments"] if it not in known]
            described["environments"] = known + fresh
        save(folder / "manifest.json", json.dumps(described, indent=1).encode())
        for within in (folder, folder / "runs", folder / "inputs"):
            within.mkdir(exist_ok=True)
            for leftover in within.glob(f"{DRAFTS}*"):
                shutil.rmtree(leftover)
        for digest, file in inputs.items():
            save(folder / "inputs" / digest, file.content)
        yield WritableStore(folder, study)


def _refuse_others_files(folder: Path) -> None:
    if taken := [name for name in _OURS if (folder / name).exists()]:
        raise InputError(f"{folder} has a {taken[0]} that is no study's. Choose another folder.")
