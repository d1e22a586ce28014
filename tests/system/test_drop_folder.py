"""Apps that are copied into webapps/, edited there and removed."""

import os
import shutil
import signal
import time
import zipfile
from itertools import pairwise

import pytest

from harness.archive import pack
from support.host import wait_until, write_tree
from support.tenant import label_of, tenant, tenant_entries


@pytest.fixture(scope="module")
def host(shared_host, fixtures):
    shared_host.configure({"limits": {"archive_size": "4MB", "archive_entries": 200}})
    return shared_host.write({"webapps/neighbour.war": tenant(fixtures, "red")}).start()


def wait_for_label(host, path, label):
    wait_until(lambda: label_of(host, path) == label, f"{path} to give {label}")


def wait_for_error(host, name):
    return wait_until(lambda: (host.app(name) or {}).get("error"), f"{name} to fail")


def settle(host, fixtures):
    """Returns once the host has acted on all earlier changes: a removal has the longest delay."""
    write_tree(host.webapps / "marker", tenant_entries(fixtures, "red"))
    wait_for_label(host, "/marker", "red")
    shutil.rmtree(host.webapps / "marker")
    wait_for_label(host, "/marker", 404)


def test_a_half_copied_archive_waits_while_the_old_one_serves(host, fixtures):
    host.write({"webapps/slow.war": tenant(fixtures, "red")})
    wait_for_label(host, "/slow", "red")
    blue = tenant(fixtures, "blue")
    with (host.webapps / "slow.war").open("wb", buffering=0) as file:
        file.write(blue[: len(blue) // 2])
        settle(host, fixtures)
        assert label_of(host, "/slow") == "red"
        file.write(blue[len(blue) // 2 :])
    wait_for_label(host, "/slow", "blue")
    assert host.app("slow")["error"] is None


def test_a_copy_that_pauses_after_a_stored_jar_is_not_taken_for_whole(host, fixtures):
    jar = pack({"index.html": b"from the jar"})
    war = pack(tenant_entries(fixtures, "red") | {"A.jar": jar}, method=zipfile.ZIP_STORED)
    cut = war.index(jar) + len(jar)
    with (host.webapps / "nested.war").open("wb", buffering=0) as file:
        file.write(war[:cut])
        settle(host, fixtures)
        assert host.request("/nested/index.html").status == 404
        file.write(war[cut:])
    wait_for_label(host, "/nested", "red")


@pytest.mark.parametrize(
    ("name", "archive", "cause"),
    [
        ("text", b"this is no archive", "zip"),
        ("escape", pack({"../../escaped.txt": b"x"}, directories=False), "escaped.txt"),
        ("bomb", pack({"zeros": bytes(5 << 20)}), "limit"),
        ("crowd", pack({f"{n}.txt": b"" for n in range(300)}), "limit"),
        ("wrapped", pack({"shop/WEB-INF/web.xml": b"", "__MACOSX/._shop": b""}), "inside shop/"),
        ("xml", pack({"WEB-INF/web.xml": b"<web-app>\n<servlet>\n</web-app>"}), "web.xml: line 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_archive_fails_alone_with_its_cause(host, fixtures, name, archive, cause):
    host.write({f"webapps/{name}.war": archive})
    assert cause in wait_for_error(host, name)
    assert host.app(name)["state"] == "failed"
    assert label_of(host, f"/{name}") == 503
    assert label_of(host, "/neighbour") == "red"
    assert not list(host.base.parent.rglob("escaped.txt"))

    host.write({f"webapps/{name}.war": tenant(fixtures, "blue")})
    wait_for_label(host, f"/{name}", "blue")


def test_a_plain_jar_of_annotated_servlets_is_an_app(host, fixtures):
    prefix = "WEB-INF/classes/"
    entries = tenant_entries(fixtures, "red")
    jar = {name.removeprefix(prefix): data for name, data in entries.items() if prefix in name}
    jar["META-INF/resources/hello.txt"] = b"hello"
    host.write({"webapps/plain.jar": pack(jar)})
    wait_for_label(host, "/plain", "red")
    assert host.text("/plain/hello.txt") == "hello"
    assert host.request("/plain/tenant/Tenant.class").status == 404

    assert host.deploy("uploaded", pack(jar))["running"]["version"]["kind"] == "jar"
    assert label_of(host, "/uploaded") == "red"


@pytest.mark.parametrize(("prefix", "separator"), [("./", "/"), ("", "\\")])
def test_an_upload_is_a_war_however_its_names_are_spelt(host, fixtures, prefix, separator):
    entries = tenant_entries(fixtures, "red")
    respelt = {prefix + name.replace("/", separator): data for name, data in entries.items()}
    host.deploy("respelt", pack(respelt, directories=False))
    assert label_of(host, "/respelt") == "red"


def test_editing_a_folder_apps_classes_or_descriptor_reloads_it(host, fixtures):
    folder = host.webapps / "edited"
    write_tree(folder, tenant_entries(fixtures, "red"))
    wait_for_label(host, "/edited", "red")
    write_tree(folder, tenant_entries(fixtures, "blue"))
    wait_for_label(host, "/edited", "blue")

    parameter = "<param-name>colour</param-name><param-value>green</param-value>"
    descriptor = f'<web-app version="6.0"><context-param>{parameter}</context-param></web-app>'
    write_tree(folder, {"WEB-INF/web.xml": descriptor})
    wait_until(lambda: host.text("/edited/do/parameter") == "green")

    write_tree(folder, {"WEB-INF/web.xml": "<web-app"})
    assert "web.xml" in wait_for_error(host, "edited")
    assert host.text("/edited/do/parameter") == "green"


def test_data_and_pages_in_a_folder_app_do_not_reload_it(host, fixtures):
    write_tree(host.webapps / "busy", tenant_entries(fixtures, "red"))
    wait_for_label(host, "/busy", "red")
    settle(host, fixtures)
    run = host.text("/busy/do/run")
    for path in ("/WEB-INF/app.log", "/WEB-INF/data.mv.db", "/WEB-INF/view.jsp", "/new.txt"):
        host.text(f"/busy/do/write?path={path}")
    settle(host, fixtures)
    assert host.text("/busy/do/run") == run
    assert host.text("/busy/new.txt") == "written"


def test_touching_an_archive_reloads_it_and_changing_its_mode_does_not(host, fixtures):
    host.write({"webapps/touched.war": tenant(fixtures, "red")})
    wait_for_label(host, "/touched", "red")
    run = host.text("/touched/do/run")
    (host.webapps / "touched.war").chmod(0o600)
    settle(host, fixtures)
    assert host.text("/touched/do/run") == run
    os.utime(host.webapps / "touched.war", (1, 1))
    wait_until(lambda: host.text("/touched/do/run") != run)


def test_names_as_tomcat_users_have_them(host, fixtures):
    write_tree(host.webapps / "both", tenant_entries(fixtures, "red"))
    host.write(
        {
            "webapps/both.war": tenant(fixtures, "blue"),
            "webapps/tagged##001.war": tenant(fixtures, "red"),
            "webapps/tagged##002.war": tenant(fixtures, "blue"),
            "webapps/Loud.WAR": tenant(fixtures, "blue"),
            "webapps/café au lait.war": tenant(fixtures, "blue"),
        }
    )
    for path in ("/both", "/tagged", "/Loud", "/caf%C3%A9%20au%20lait"):
        wait_for_label(host, path, "blue")
    (host.webapps / "tagged##002.war").unlink()
    wait_for_label(host, "/tagged", "red")


def test_a_linked_archive_is_followed_through_a_clean_build(host, fixtures, tmp_path):
    built = tmp_path / "built.war"
    built.write_bytes(tenant(fixtures, "red"))
    (host.webapps / "linked.war").symlink_to(built)
    wait_for_label(host, "/linked", "red")
    built.write_bytes(tenant(fixtures, "blue"))
    wait_for_label(host, "/linked", "blue")
    built.unlink()
    wait_for_label(host, "/linked", 404)
    built.write_bytes(tenant(fixtures, "red"))
    wait_for_label(host, "/linked", "red")


@pytest.mark.parametrize("linked", ["", "/WEB-INF/classes"])
def test_a_linked_folder_is_followed_through_a_clean_build(host, fixtures, tmp_path, linked):
    name, target = f"built{len(linked)}", tmp_path / "target"
    link = host.webapps / f"{name}{linked}"
    write_tree(target, tenant_entries(fixtures, "red"))
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(f"{target}{linked}")
    wait_for_label(host, f"/{name}", "red")
    shutil.rmtree(target)
    wait_for_label(host, f"/{name}", 404)
    for label in ("blue", "red"):
        write_tree(target, tenant_entries(fixtures, label))
        wait_for_label(host, f"/{name}", label)


def test_sighup_finds_a_change_that_was_not_reported(host, fixtures, tmp_path):
    write_tree(tmp_path / "elsewhere", tenant_entries(fixtures, "red"))
    shutil.copytree(tmp_path / "elsewhere", host.webapps / "unseen", copy_function=os.link)
    wait_for_label(host, "/unseen", "red")
    write_tree(tmp_path / "elsewhere", tenant_entries(fixtures, "blue"))
    host.process.send_signal(signal.SIGHUP)
    wait_for_label(host, "/unseen", "blue")


def test_a_folder_does_not_start_while_its_files_arrive(host, fixtures):
    folder = host.webapps / "arriving"
    entries = tenant_entries(fixtures, "red", "fails")
    times = [time.monotonic()]
    write_tree(folder, entries)
    for number in range(75):
        write_tree(folder, {f"images/{number}.png": b"image"})
        times.append(time.monotonic())
        time.sleep(0.02)
    (folder / "fails").unlink()
    times.append(time.monotonic())
    if any(later - earlier > 0.12 for earlier, later in pairwise(times)):
        pytest.skip("the machine paused, so the copy may have seemed to be over")
    wait_for_label(host, "/arriving", "red")


# This one takes the other apps away, so it stays last.
def test_the_drop_folder_can_be_removed_and_made_again(host, fixtures):
    shutil.rmtree(host.webapps)
    wait_for_label(host, "/neighbour", 404)
    host.write({"webapps/again.war": tenant(fixtures, "red")})
    wait_for_label(host, "/again", "red")
