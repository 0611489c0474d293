"""Stated limits. They lie above real use, and turn a slip of the finger into a quick refusal."""

CELLS = 4_000_000
STEPS = 100_000
AGENTS = 1_000
SPEED = 200
LOOK_AHEAD = 1_000
CHAIN_STATES = 20_000_000
PLANNING_SIZE = 100_000_000
RUNS = 10_000_000
CASES = 20_000

YAML_BYTES = 4 * 2**20
YAML_VALUES = 50_000
YAML_DEPTH = 30
DATA_BYTES = 256 * 2**20
