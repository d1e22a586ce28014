"""What Tomcat cannot vouch for: hostel's own limits, and threads that race a request's end."""

import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from harness.archive import pack
from harness.client import FORM, LOOPBACK
from support.host import PATIENCE, wait_until
from support.program import HOSTEL

MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}


@pytest.fixture(scope="module")
def strained(shared_host, fixtures):
    limits = {"parameters": 50, "form_size": "64KB", "parts": 5, "body_size": "1MB"}
    shared_host.configure({"limits": limits, "jvm": {"options": ["-Xcheck:jni"]}})
    shared_host.write({"webapps/app.war": pack(fixtures.app("requests/strain"))}).start()
    yield shared_host
    assert "in native method" not in shared_host.log()


def fields(count):
    return "&".join(f"p{n}=" for n in range(count))


def files(count, size=10):
    head = b'--cut\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
    return (head + b"x" * size + b"\r\n") * count + b"--cut--\r\n"


def counters(host):
    return [int(count) for count in host.text("/app/counters").split("|")]


def test_the_container_reports_the_servlet_version_that_it_was_built_with(host, fixtures):
    source = (HOSTEL.parent / "java" / "libraries").read_text().strip()
    for name, javax in (("new", False), ("old", True)):
        host.write({f"webapps/{name}.war": pack(fixtures.app("requests/strain", javax=javax))})
    host.start()
    assert host.text("/new/version") == {"maven": "6.1", "debian": "6.0"}[source]
    assert host.text("/old/version") == "4.0"


def test_parameters_up_to_the_limit_are_read_and_more_are_a_400(strained):
    assert strained.text(f"/app/params?{fields(50)}") == "50"
    assert strained.request(f"/app/params?{fields(51)}").status == 400
    assert strained.request("/app/params", "POST", FORM, fields(51).encode()).status == 400
    assert "limits.parameters" in strained.log()


def test_an_app_that_copes_with_a_refusal_is_blamed_for_its_own_failure(strained):
    assert strained.request(f"/app/cope?{fields(51)}", "POST", body=b"").status == 500


def test_a_malformed_parameter_is_left_out(strained):
    assert strained.text("/app/params?a=1&b=%zz&=3&d=4") == "2"


def test_a_form_past_its_limit_is_a_413(strained):
    assert strained.request("/app/params", "POST", FORM, b"a=" + b"x" * 70_000).status == 413
    assert "limits.form_size" in strained.log()


def test_a_chunked_body_past_its_limit_is_a_413(strained):
    body = (b"10000\r\n" + b"x" * 0x10000 + b"\r\n") * 17 + b"0\r\n\r\n"
    assert (
        strained.request("/app/count", "POST", {"Transfer-Encoding": "chunked"}, body).status == 413
    )


@pytest.mark.parametrize(
    ("body", "status"), [(files(6), 413), (files(1)[:-12], 400), (b"junk", 400)]
)
def test_a_bad_upload_is_the_clients_fault(strained, body, status):
    assert strained.request("/app/parts", "POST", MULTIPART, body).status == status


def test_uploaded_files_go_with_their_request(strained):
    wait_until(lambda: strained.text("/app/files") == "0")
    assert strained.text("/app/parts", method="POST", headers=MULTIPART, body=files(3)) == "3 | 3"
    wait_until(lambda: strained.text("/app/files") == "0", "the files to go")


def test_a_thread_that_uses_a_request_through_its_end_is_refused(strained):
    with ThreadPoolExecutor(4) as clients:
        replies = list(clients.map(lambda _: strained.request("/app/meddle"), range(200)))
    assert {(reply.status, reply.body[:1]) for reply in replies} == {(200, b"x")}
    wait_until(lambda: counters(strained)[0] == 200, "every meddler to be refused")


def test_a_completion_that_races_its_timeout_completes_once(strained):
    before = counters(strained)[1]
    pauses = random.Random(1).choices(range(4000), k=400)
    with ThreadPoolExecutor(4) as clients:
        replies = list(clients.map(lambda n: strained.request(f"/app/race?micros={n}"), pauses))
    assert {reply.status for reply in replies} <= {200, 500}
    wait_until(lambda: counters(strained)[1] >= before + 400, "every completion")
    wait_until(lambda: strained.app("app")["counters"]["active"] == 0, "the requests to end")
    assert counters(strained)[1] == before + 400


def test_a_requests_trailers_have_lower_case_names(strained):
    chunked, body = {"Transfer-Encoding": "chunked"}, b"1\r\na\r\n0\r\nX-Sum: 7\r\n\r\n"
    assert (
        strained.text("/app/trailers", method="POST", headers=chunked, body=body) == "a | {x-sum=7}"
    )


def test_an_async_task_that_throws_ends_its_request(strained):
    assert strained.request("/app/task-fails").status == 500
    assert "NumberFormatException" in strained.log()


def test_an_interrupt_does_not_reach_the_next_request(strained):
    assert {strained.text("/app/interrupt") for _ in range(20)} == {"false"}


def test_an_endless_forward_is_a_500(strained):
    assert strained.request("/app/loop").status == 500


def test_a_redirect_can_choose_its_status_and_keep_its_body(strained):
    if strained.text("/app/minor") == "0":
        pytest.skip("this build has Servlet 6.0")
    reply = strained.request("/app/see-other")
    assert [reply.status, reply.header("Location"), reply.text] == [303, "/there", "kept"]


def test_requests_with_no_time_limit_end_with_their_app_and_do_not_pin_it(host, fixtures):
    host.configure({"defaults": {"stop_timeout": "1s"}})
    host.write({"webapps/app.war": pack(fixtures.app("requests/strain"))}).start()
    for path in ("task-fails", "race?micros=0", "loop"):
        host.request(f"/app/{path}")
    host.text("/app/parts", method="POST", headers=MULTIPART, body=files(1))
    with ExitStack() as stack:
        replies = []
        for path, status in (("forever", b"200"), ("upgrade", b"101")):
            client = stack.enter_context(socket.create_connection((LOOPBACK, host.port), PATIENCE))
            client.sendall(f"GET /app/{path} HTTP/1.1\r\nHost: here\r\n\r\n".encode())
            replies.append(stack.enter_context(client.makefile("rb")))
            assert replies[-1].readline().split()[1] == status
        host.undeploy("app")
        for reply in replies:
            with suppress(ConnectionResetError):
                assert reply.read().endswith(b"\r\n\r\n")

    def collected():
        host.api("/api/leaks/collect", "POST", b"")
        return host.api("/api/leaks")["collected"] == 1

    wait_until(collected, "the app's loader to be collected")
