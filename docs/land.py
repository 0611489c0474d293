"""Rebuild scenarios/land.npz from the package global-land-mask. Run it as `python -m docs.land`.

The file says of every square degree whether it is all water, all land or coast, and holds the
coast of the bundled scenarios. So they, and open ocean anywhere, need no mask.
"""

from pathlib import Path

import numpy as np

from mtd_abm.environment.land import ALL_LAND, ALL_WATER, COAST, cut_out

SHIPPED = [(range(22, 27), range(-84, -77)), (range(40, 43), range(-72, -68))]
"""Latitudes and longitudes: the Straits of Florida, and the waters off Cape Cod."""

if __name__ == "__main__":
    kinds, tiles = np.zeros((180, 360), np.uint8), {}
    for square in range(kinds.size):
        land, lat, lon = cut_out(square), square // 360 - 90, square % 360 - 180
        kinds.flat[square] = kind = ALL_LAND if land.all() else COAST if land.any() else ALL_WATER
        if kind == COAST and any(lat in rows and lon in columns for rows, columns in SHIPPED):
            tiles[str(square)] = np.packbits(land)
    np.savez_compressed(
        Path(__file__).parents[1] / "scenarios/land.npz", allow_pickle=False, kinds=kinds, **tiles
    )
