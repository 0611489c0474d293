"""The console's guards, tried on a console that the tests start."""

import http.client
import json
from urllib.parse import urlsplit

import pytest

JSON = {"Content-Type": "application/json"}


def call(address, method="GET", path="/", body=None, headers=None):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read().decode()


def work(address, **request):
    status, text = call(address, "POST", "/jobs", json.dumps(request), JSON)
    assert status == 200, text
    while (news := json.loads(call(address, path=f"/jobs/{json.loads(text)['job']}/0")[1]))[
        "state"
    ] == "running":
        pass
    return news


def test_it_listens_on_this_machine_only(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert call(address, headers={"Host": f"localhost:{urlsplit(address).port}"})[0] == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused(address, headers):
    assert call(address, headers=headers)[0] == 403
    assert call(address, "POST", "/jobs", "{}", JSON | headers)[0] == 403


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (None, JSON | {"Content-Length": str(10**9)}, 413),
        (iter([b"{}"]), JSON, 411),
        ("{}", {"Content-Type": "text/plain"}, 415),
        ("{", JSON, 400),
        ("[" * 100_000, JSON, 400),
        ('{"do": "dance", "scenario": "line"}', JSON, 400),
    ],
    ids=["too large", "no length", "a form", "cut short", "too deep", "unknown"],
)
def test_a_request_that_is_too_large_or_makes_no_sense_is_refused(address, body, headers, status):
    assert call(address, "POST", "/jobs", body, headers)[0] == status


@pytest.mark.parametrize(
    "name", ["../secret.txt", "..\\secret.txt", "link.txt", "ABSOLUTE", "../absent.txt"]
)
def test_no_file_is_read_outside_the_scenarios_folder(address, folder, name):
    name = name.replace("ABSOLUTE", str(folder.parent / "secret.txt"))
    data = {"steps": 1, "world": {"map": name}, "targets": {"boat": {"pattern": "walk"}}}
    news = work(address, do="edit", scenario="strait.yaml", data=json.dumps(data))
    assert "is outside the scenario's folder" in news["error"]
    assert "unknown scenario" in work(address, do="open", scenario=name)["error"]


def test_a_taken_port_or_a_bad_scenario_is_named(address, cli):
    done = cli("app", "line", "--port", urlsplit(address).port)
    assert (done.code, "choose another --port" in done.err) == (2, True)
    assert "absent.yaml" in cli("app", "absent.yaml").err
