"""An app that blocks, hangs or overflows its stack does so alone."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from support.host import wait_until
from support.tenant import label_of, tenant


def with_neighbour(host, fixtures, settings, *quirks):
    host.configure({"apps": {"bad": settings}})
    neighbour, bad = tenant(fixtures, "red"), tenant(fixtures, "blue", *quirks)
    return host.write({"webapps/neighbour.war": neighbour, "webapps/bad.war": bad})


def test_beyond_its_caps_an_app_gets_503_and_its_neighbour_answers(host, fixtures, tmp_path):
    with_neighbour(host, fixtures, {"max_threads": 20, "max_queued": 30}).start()
    with ExitStack() as stack:
        clients = [
            stack.enter_context(socket.create_connection(("127.0.0.1", host.port)))
            for _ in range(50)
        ]
        for count, client in enumerate(clients, start=1):
            client.sendall(f"GET /bad/do/wait?for={tmp_path}/go HTTP/1.0\r\n\r\n".encode())
            if count == 20:
                wait_until(lambda: host.app("bad")["counters"]["active"] == 20)
        wait_until(lambda: host.app("bad")["counters"]["queued"] == 30)
        assert [label_of(host, "/bad"), label_of(host, "/neighbour")] == [503, "red"]
        (tmp_path / "go").touch()
        assert all(client.makefile("rb").read().endswith(b"blue") for client in clients)
    counters = host.app("bad")["counters"]
    assert [counters["requests"], counters["rejected"]] == [50, 1]


def test_an_app_that_hangs_in_its_start_times_out_alone(host, fixtures):
    with_neighbour(host, fixtures, {"start_timeout": "1s"}, "hangs-in-start").start()
    assert "start_timeout" in host.app("bad")["error"]
    assert [label_of(host, "/bad"), label_of(host, "/neighbour")] == [503, "red"]


def test_a_neighbour_and_a_shutdown_do_not_wait_for_a_start_that_hangs(host, fixtures):
    with_neighbour(host, fixtures, {}, "hangs-in-start").start(wait=False)
    wait_until(lambda: "[neighbour] started" in host.log())
    assert label_of(host, "/neighbour") == "red"
    assert host.admin("/readyz").status == 503
    assert host.stop() == 0


def test_an_app_that_hangs_in_its_stop_is_replaced_all_the_same(host, fixtures):
    with_neighbour(host, fixtures, {"stop_timeout": "500ms"}, "hangs-in-stop").start()
    host.deploy("bad", tenant(fixtures, "red"))
    assert label_of(host, "/bad") == "red"
    assert "has not stopped within stop_timeout" in host.log()


def test_a_request_that_never_ends_does_not_stop_a_replacement(host, fixtures, tmp_path):
    with_neighbour(host, fixtures, {"stop_timeout": "500ms"}).start()
    with ThreadPoolExecutor() as pool:
        stuck = pool.submit(host.request, f"/bad/do/wait?for={tmp_path}/go")
        wait_until(lambda: host.app("bad")["counters"]["active"] == 1)
        host.deploy("bad", tenant(fixtures, "red"))
        assert isinstance(stuck.exception(), ConnectionError)
    assert label_of(host, "/bad") == "red"
    wait_until(lambda: "[bad] blue down" in host.log())
    (tmp_path / "go").touch()
    wait_until(lambda: host.app("bad")["counters"]["active"] == 0)


def test_a_stack_overflow_is_a_500(host, fixtures):
    with_neighbour(host, fixtures, {}).start()
    assert host.request("/bad/do/overflow").status == 500
    assert label_of(host, "/bad") == "blue"
    assert host.app("bad")["counters"]["errors"] == 1
