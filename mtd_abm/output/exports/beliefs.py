"""An episode's beliefs as CF NetCDF."""

from pathlib import Path
from typing import Any

import numpy as np

from mtd_abm.core.errors import InputError
from mtd_abm.core.extras import from_geo_extra
from mtd_abm.engine import Record


def save_beliefs(record: Record, path: Path) -> None:
    """A variable for each belief, indexed [time, y, x]."""
    xarray, _ = (from_geo_extra(module, "writing NetCDF") for module in ("xarray", "netCDF4"))
    if not record.beliefs:
        raise InputError("nobody in this episode has a belief")
    coordinates = _time(record) | _places(record)
    placed = {"grid_mapping": "crs"} if "lat" in coordinates else {}
    variables: dict[str, Any] = {}
    for number, belief in enumerate(record.beliefs):
        attributes = {
            "long_name": f"chance of {belief.subject} in the cell, as {belief.holder} believes",
            "units": "1",
            "holder": belief.holder,
            "subject": belief.subject,
        }
        variables[f"belief_{number}"] = (
            ("time", "y", "x"),
            belief.grids.transpose(0, 2, 1),
            attributes | placed,
        )
    encoding: dict[str, Any] = {name: {"zlib": True} for name in variables}
    if placed and record.geo:
        variables["crs"] = (), np.int32(0), record.geo.projection.crs.to_cf()
    about = {
        "Conventions": "CF-1.8",
        "title": f"{record.name}, seed {record.seed}",
        "source": "mtd_abm",
        "history": "exported from the record of an episode",
    }
    encoding |= {name: {"_FillValue": None} for name in coordinates}
    xarray.Dataset(variables, coordinates, about).to_netcdf(
        path, engine="netcdf4", encoding=encoding
    )


def _time(record: Record) -> dict[str, Any]:
    geo, steps = record.geo, np.array(record.frames, float)
    if geo is None:
        return {"time": ("time", steps, {"long_name": "step", "units": "1"})}
    attributes = {"long_name": "time since the start", "units": "seconds"}
    if geo.begins:
        since = f"seconds since {geo.begins:%Y-%m-%d %H:%M:%S}"
        attributes = {"standard_name": "time", "units": since, "calendar": "standard", "axis": "T"}
    return {"time": ("time", steps * geo.step, attributes)}


def _places(record: Record) -> dict[str, Any]:
    geo, block = record.geo, record.block
    x, y = ((np.arange(count) + 0.5) * block - 0.5 for count in record.beliefs[0].grids.shape[1:])
    if geo is None or geo.centre is None:
        unit, size = ("m", geo.cell) if geo else ("1", 1)
        return {
            name: (name, cells * size, {"long_name": name, "units": unit})
            for name, cells in (("x", x), ("y", y))
        }
    places: dict[str, Any] = {}
    for name, cells, length in zip("xy", (x, y), geo.size, strict=True):
        attributes = {
            "standard_name": f"projection_{name}_coordinate",
            "units": "m",
            "axis": name.upper(),
        }
        places[name] = name, (cells - (length - 1) / 2) * geo.cell, attributes
    lat, lon = geo.lat_lon(*np.meshgrid(x, y))
    places["lat"] = ("y", "x"), lat, {"standard_name": "latitude", "units": "degrees_north"}
    places["lon"] = (
        ("y", "x"),
        geo.unwrapped(lon),
        {"standard_name": "longitude", "units": "degrees_east"},
    )
    return places
