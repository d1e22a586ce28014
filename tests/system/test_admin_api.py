"""The admin API, held to its OpenAPI file."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest

from harness.client import send
from support.host import wait_until
from support.program import ROOT
from support.shop import MARKUP_JAR, shop, start_with_common_pricing

SPEC = json.loads((ROOT / "host/admin/page/openapi.json").read_text())
OPERATIONS = [(method.upper(), path) for path, item in SPEC["paths"].items() for method in item]


@pytest.fixture(scope="module")
def site(shared_host, fixtures):
    return start_with_common_pricing(shared_host, fixtures, {"old": 1, "new": 2, 'ba"re': None})


def ask(host, template, method="GET", query="", body=None, **values):
    """The reply's JSON, which must fit its schema."""
    reply = host.api(template.format_map(values) + query, method, body)
    content = SPEC["paths"][template][method.lower()]["responses"]["200"]["content"]
    jsonschema.validate(
        reply, content["application/json"]["schema"] | {"components": SPEC["components"]}
    )
    return reply


def look_up(host, app, name):
    return ask(host, "/api/apps/{app}/classes/{class}", app=app, **{"class": name})


def walk(loader):
    yield loader
    for child in loader["children"]:
        yield from walk(child)


def test_the_openapi_file_is_valid_and_has_every_route(site):
    openapi_spec_validator.validate(json.loads(send(site.admin_port, "/page/openapi.json").body))
    routes = re.findall(r'\{"([A-Z]+)", "(/.+?)",', (ROOT / "host/admin/routes.c").read_text())
    routed = {
        (method, path.replace("**", "*"))
        for method, path in routes
        if path[:5] not in ("/page", '/", a')
    }
    assert routed == {(method, re.sub("{.*?}", "*", path)) for method, path in OPERATIONS}


@pytest.mark.parametrize(("method", "path"), [*OPERATIONS, ("GET", "/anything")])
def test_only_the_probes_answer_without_the_token(site, method, path):
    response = send(site.admin_port, re.sub("{.*?}", "old", path), method)
    assert response.status == (200 if path in ("/healthz", "/readyz") else 401)
    assert response.header("Set-Cookie") is None
    assert "default-src 'none'" in response.header("Content-Security-Policy")


def test_guessing_is_slowed_down_and_the_right_token_gets_through_afterwards(host):
    def guess(number):
        return send(
            host.admin_port, "/api/apps", headers={"Authorization": f"Bearer {number}"}
        ).status

    host.start()
    with ThreadPoolExecutor(60) as pool:
        assert set(pool.map(guess, range(60))) == {401, 429}
    assert host.api("/api/apps") == {"apps": []}


def test_wrong_requests_say_what_is_wrong(site):
    assert "nobody" in site.api("/api/apps/nobody", status=404)["error"]
    assert site.admin("/api/apps/old/stop").header("Allow") == "POST"
    assert "dot" in site.deploy(".hidden", b"PK", status=400)["error"]
    assert site.deploy("text", b"hello", status=422)["error"] == "the upload: not a zip archive"
    assert "version" in site.api("/api/apps/old/rollback?version=x", "POST", status=400)["error"]


def test_apps_and_their_counters(site):
    site.text("/old/do/total")
    assert [app["name"] for app in ask(site, "/api/apps")["apps"]] == ['ba"re', "new", "old"]
    app = ask(site, "/api/apps/{app}", app="old")
    assert [app["state"], app["path"], app["running"]["namespace"]] == [
        "running",
        "/old",
        "jakarta",
    ]
    assert app["counters"]["requests"] > 0 and app["counters"]["classes"] > 0
    assert ask(site, "/api/host")["apps_port"] == site.port
    assert "started at /old/" in ask(site, "/api/apps/{app}/log", app="old")["records"][0]["text"]


def test_a_look_up_names_the_winner_and_the_shadowed_copy(site):
    answer = look_up(site, "new", "pricing.Prices")
    assert [answer["winner"]["source"]["version"], answer["winner"]["loader"]["kind"]] == [
        "2.0",
        "webapp",
    ]
    assert [step["source"]["name"] for step in answer["shadowed"]] == ["pricing-1.5.jar"]
    assert look_up(site, "ba%22re", "pricing.Prices")["winner"]["loader"]["kind"] == "common"
    assert look_up(site, "new", "java.lang.String")["winner"]["loader"]["kind"] == "bootstrap"
    assert look_up(site, "new", "no.Such")["found"] is False
    resource = ask(
        site, "/api/apps/{app}/resources/{resource}", app="old", resource="pricing/rates.txt"
    )
    assert resource["winner"]["source"]["name"] == "pricing-1.0.jar"


def test_asking_loads_nothing_and_the_phase_follows_the_jvm(site):
    def phase():
        ask(site, "/api/apps/{app}/listings/{class}", app="old", **{"class": "shop.Shop$Lazy"})
        return look_up(site, "old", "shop.Shop$Lazy")["phase"]

    assert [phase(), phase()] == ["not loaded", "not loaded"]
    site.text("/old/do/load")
    assert phase() == "loaded"
    site.text("/old/do/initialise")
    assert phase() == "initialised"


def test_a_listing_has_the_code_of_one_method_with_frames(site):
    listing = ask(
        site,
        "/api/apps/{app}/listings/{class}",
        query="?method=1",
        app="old",
        **{"class": "pricing.Prices"},
    )
    assert [listing["fields"][0]["prepared"], listing["methods"][0]["code"]] == ["100", None]
    code = listing["methods"][1]["code"]["instructions"]
    assert [(step["mnemonic"], step["stack"]) for step in code] == [
        ("bipush", []),
        ("ireturn", ["int"]),
    ]


@pytest.mark.parametrize(
    ("typed", "best"),
    [
        ("prices", "pricing.Prices"),
        ("rates.t", "pricing/rates.txt"),
        ("util.list", "java.util.List"),
    ],
)
def test_completion(site, typed, best):
    assert (
        ask(site, "/api/apps/{app}/names", query=f"?q={typed}", app="old")["names"][0]["name"]
        == best
    )


def test_completion_hides_what_the_app_cannot_see(site):
    assert site.api("/api/apps/old/names?q=hostel.core")["names"] == []


def test_the_tree_has_the_chain_the_jars_and_what_apps_made(site):
    site.text("/old/do/total")
    site.text("/old/do/plugin")
    chain = list(walk(ask(site, "/api/apps/{app}/loaders", app="old")["root"]))
    assert [loader["kind"] for loader in chain] == [
        "bootstrap",
        "platform",
        "system",
        "common",
        "webapp",
        "custom",
    ]
    usage = {
        source["name"]: (source["classes_loaded"], source["classes_available"])
        for source in chain[4]["sources"]
    }
    assert [usage["pricing-1.0.jar"], usage[MARKUP_JAR], chain[5]["name"]] == [
        (1, 1),
        (0, 1),
        "plugins",
    ]
    everything = walk(ask(site, "/api/loaders")["root"])
    assert {loader["app"] for loader in everything if loader["kind"] == "webapp"} == {
        "old",
        "new",
        'ba"re',
    }


def test_the_matrix_has_the_version_that_each_app_gets(site):
    row = ask(site, "/api/libraries")["libraries"]["pricing"]
    assert {app: cell["gets"]["version"] for app, cell in row.items()} == {
        "old": "1.0",
        "new": "2.0",
        'ba"re': "1.5",
    }
    assert [jar["version"] for jar in row["new"]["shadowed"]] == ["1.5"]


def test_findings_reach_the_api_and_the_log(site):
    wait_until(lambda: site.app("new")["running"]["check"])
    finding = ask(site, "/api/apps/{app}/findings", app="new")["findings"][0]
    assert [finding["error"], finding["from"]] == ["NoSuchMethodError", "shop.Shop"]
    assert re.search(r"WARNING \[new\] link check: 1 error", site.log())


def test_threads_are_told_by_app(site):
    site.text("/old/do/thread")
    assert [
        thread["name"] for thread in ask(site, "/api/apps/{app}/threads", app="old")["threads"]
    ] == ["<b>stock</b> check"]
    assert {thread["app"] for thread in ask(site, "/api/threads")["threads"]} == {None, "old"}


def test_metrics(site):
    text = site.admin("/metrics").text
    assert 'hostel_app_up{app="ba\\"re"} 1\n' in text
    count = re.search(r'^hostel_requests_total\{app="old"\} (\d+)$', text, re.M)[1]
    assert f'hostel_request_duration_seconds_bucket{{app="old",le="+Inf"}} {count}\n' in text
    if shutil.which("promtool"):
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)


def test_a_leak_has_its_path_and_each_change_is_audited(host, fixtures):
    start_with_common_pricing(host, fixtures, {})
    ask(host, "/api/apps/{app}", "PUT", body=shop(fixtures, 1), app="shop")
    host.text("/shop/do/leak")
    ask(host, "/api/apps/{app}/reload", "POST", app="shop")
    [loader] = ask(host, "/api/leaks/collect", "POST")["loaders"]
    assert "shop.Shop" in " ".join(
        ask(host, "/api/leaks/{id}/path", "POST", id=loader["id"])["steps"]
    )
    host.api("/api/apps/shop/rollback", "POST", status=422)
    ask(host, "/api/apps/{app}", "DELETE", app="shop")
    audit = [json.loads(line) for line in (host.base / "work/audit.log").read_text().splitlines()]
    changes = [(entry["action"], entry["done"]) for entry in audit if entry["app"] == "shop"]
    assert changes == [("deploy", True), ("reload", True), ("rollback", False), ("undeploy", True)]


def test_a_strict_check_refuses_link_errors_and_the_running_version_stays(host, fixtures):
    host.configure({"defaults": {"check": "strict"}}).start().deploy("shop", shop(fixtures, 1))
    assert "NoSuchMethodError" in host.deploy("shop", shop(fixtures, 2), status=422)["error"]
    assert host.text("/shop/do/total") == "100"
    assert "[shop] stopped" not in host.log()
