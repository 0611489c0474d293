"""The same program as `mtd-abm`, run from a checkout. With no arguments: a demonstration."""

import sys

if __name__ == "__main__":
    try:
        from mtd_abm.cli import main

        main()
    except ModuleNotFoundError as error:
        sys.exit(f"{error}. Run `make demo`, which sets up .venv, or `pip install .` first.")
