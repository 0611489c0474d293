"""A study folder. Every file appears whole or not at all, so any interruption can be resumed."""

import functools
import hashlib
import io
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mtd_abm.core.errors import InputError
from mtd_abm.core.files import DataFile, read_bytes
from mtd_abm.core.plugins import unchanged_by_use
from mtd_abm.core.saving import DRAFTS, save
from mtd_abm.evaluation.measures import ONE
from mtd_abm.evaluation.runs import Run
from mtd_abm.experiments import manifest
from mtd_abm.experiments.study import Case, Study

_OURS = ("runs", "inputs", "summary.csv", "comparisons.csv", "curves.csv", "report.html")
_BATCH_NAME = re.compile(r"case(\d+)-run(\d+)-(\d+)(?:-([0-9a-f]{16}))?\.parquet")
_SET_ASIDE = "set-aside"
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
    """Reads a folder's manifest and runs. A batch's name ends in its checksum."""

    def __init__(self, folder: Path, described: manifest.Manifest | None = None) -> None:
        self.folder = folder
        path = folder / "manifest.json"
        self.manifest = described or manifest.parse(read_bytes(path, 2**32), str(path))
        self._identity = functools.cache(functools.partial(manifest.identity_of, self.manifest))
        self._batches: defaultdict[int, dict[range, Path]] = defaultdict(dict)
        for case, batch, file in self._named_batches():
            self._batches[case][batch] = file

    @property
    def is_earlier(self) -> bool:
        return manifest.is_earlier(self.manifest)

    def batches(self, case: int) -> list[range]:
        return sorted(self._batches[case], key=lambda batch: batch.start)

    def sound_batches(self) -> Iterator[tuple[int, range, Path]]:
        """Those that are whole, are this study's, and repeat no run of another."""
        ends: dict[int, int] = {}
        for case, batch, file in self._named_batches():
            if batch.start >= ends.get(case, 0) and self._is_whole(file, file.read_bytes()):
                ends[case] = batch.stop
                yield case, batch, file

    def table(self) -> pa.Table:
        """Every run."""
        cases = sorted(self._batches)
        return pa.concat_tables(
            self._table(case, batch) for case in cases for batch in self.batches(case)
        )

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

    def _named_batches(self) -> Iterator[tuple[int, range, Path]]:
        for file in sorted((self.folder / "runs").glob("*.parquet")):
            name = _BATCH_NAME.fullmatch(file.name)
            if name and int(name[1]) < len(self.manifest["cases"]):
                yield int(name[1]), range(int(name[2]), int(name[3]) + 1), file

    def _checksum(self, case: int, stem: str, content: bytes) -> str:
        """It covers what made the runs too, so a file from another study fails it."""
        return hashlib.sha256(f"{self._identity(case)}{stem}".encode() + content).hexdigest()[:16]

    def _is_whole(self, file: Path, content: bytes) -> bool:
        if self.manifest["version"] == 1:  # it had no checksums
            return True
        stem, _, checksum = file.stem.rpartition("-")
        return checksum == self._checksum(
            int(stem.partition("-")[0].removeprefix("case")), stem, content
        )

    def _table(self, case: int, batch: range) -> pa.Table:
        path = self._batches[case][batch]
        with suppress(pa.ArrowException, OSError):
            if self._is_whole(path, content := path.read_bytes()):
                return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
        remedy = "in another folder" if self.is_earlier else "again"
        raise InputError(f"{path} is damaged. To make its runs anew, run the study {remedy}.")

    def _read(self, case: int, batch: range) -> Iterator[Run]:
        table = self._table(case, batch)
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
        self.set_aside = [] if self.is_earlier else self._set_aside_the_unsound()
        """Where each file now is that was damaged, or no part of this study."""
        # Every file has every case's columns, so that the folder reads as one table.
        names = {
            name: pa.float64()
            for case in study.cases
            for measure in case.measures
            for name in measure.columns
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
        stem = f"case{case.number:05}-run{batch.start:08}-{batch[-1]:08}"
        checksum = self._checksum(case.number, stem, content.getvalue())
        save(path := self.folder / "runs" / f"{stem}-{checksum}.parquet", content.getvalue())
        self._batches[case.number][batch] = path

    def _set_aside_the_unsound(self) -> list[Path]:
        self._batches.clear()
        others, moved = set((self.folder / "runs").glob("*.parquet")), []
        for case, batch, file in self.sound_batches():
            self._batches[case][batch] = file
            others.remove(file)
        for file in sorted(others):
            (aside := self.folder / _SET_ASIDE).mkdir(exist_ok=True)
            moved.append(file.replace(aside / file.name))
        return moved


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
    described, inputs = manifest.describe(study)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "manifest.json").exists():
            _refuse_others_files(Store(folder, described), inputs)
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise InputError(f"another process is running a study in {folder}") from error
    except OSError as error:
        raise InputError(f"can't save in {folder}: {error.strerror}") from error
    with lock, unchanged_by_use(study.parts):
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
            fresh = [
                environment for environment in described["environments"] if environment not in known
            ]
            described["environments"] = known + fresh
        save(folder / "manifest.json", manifest.sealed(described))
        for within in (folder, folder / "runs", folder / "inputs"):
            within.mkdir(exist_ok=True)
            for leftover in within.glob(f"{DRAFTS}*"):
                shutil.rmtree(leftover)
        for digest, file in inputs.items():
            save(folder / "inputs" / digest, file.content)
        yield WritableStore(folder, study)


def _refuse_others_files(store: Store, inputs: Collection[str]) -> None:
    """With no manifest, only its runs can show that a folder is this study's."""
    folder = store.folder
    paths = [path for name in _OURS for path in (folder / name, *(folder / name).glob("*"))]
    taken = [
        path.relative_to(folder) for path in paths if path.is_file() and path.name not in inputs
    ]
    if taken and not any(store.sound_batches()):
        raise InputError(f"{folder} has a {taken[0]} that is no study's. Choose another folder.")
