import json

import pytest

import mtd_abm as mtd
from mtd_abm.scenario.yaml_file import read_yaml


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_escaped_emoji_in_keys_and_values(indent):
    data = {"description": "Night run \U0001f6a4", "ports": {"\U0001f3dd 港": [1, 2e-7]}}
    assert read_yaml(json.dumps(data, indent=indent), "s.json")[0] == data


def test_half_an_emoji_is_refused():
    with pytest.raises(mtd.InputError, match=r"line 1: description: .* half of an escaped"):
        read_yaml('{"description": "\\ud83d"}', "s.json")
