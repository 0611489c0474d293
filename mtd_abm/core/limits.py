"""Stated limits. They lie above real use, and turn a slip of the finger into a quick refusal."""

CELLS = 4_000_000
STEPS = 100_000
AGENTS = 1_000
ENCOUNTERS = 1_000
SPEED = 200
LOOK_AHEAD = 1_000
PATTERN_POINTS = 10_000
TURNS = 100_000
MEMORY_GB = 3
RUNS = 10_000_000
CASES = 20_000

YAML_BYTES = 4 * 2**20
YAML_VALUES = 50_000
YAML_DEPTH = 30
REQUEST_BYTES = 8 * 2**20
DATA_BYTES = 256 * 2**20
RECORD_BYTES = 2**30
TRACK_ROWS = 10_000_000
TRACK_PACKING = 100
"""Beyond DATA_BYTES, a file of fixes may unpack to so many times its size."""
