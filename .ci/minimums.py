"""Print pip constraints that hold each dependency to the least version in pyproject.toml."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["cluster"] + extras["geo"] + extras["rl"]:
    print(re.sub(r"(\[.*\])?>=([^,]+).*", r"==\2", requirement))
