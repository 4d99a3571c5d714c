"""Our jar, before the published jc-kzg-4844 on the class path."""

import subprocess

import pytest

from tests.drop_ins.cases import cases
from tests.drop_ins.commands import SETUP
from tests.drop_ins.conformance import check, converse, every_place
from tests.drop_ins.java_runner import JavaRunner


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    return JavaRunner(tmp_path_factory.mktemp("classes"))


@every_place
def test_the_vectors(java, start_server, place):
    check(java(), place, start_server)


def test_the_exceptions_are_the_published_librarys_and_nothing_is_left_behind(java, tmp_path):
    requests = [case.request for case in cases() if case.answer == "error"]
    requests += ["load_bytes 0", "free", "free", requests[0], f"load_file {__file__} 0"]
    requests += ["load_bytes 0", f"load_file {SETUP} 0"]
    requests += [next(case.request for case in cases() if case.answer == "true")]
    ours = converse(java(True, "-Xcheck:jni", f"-Djava.io.tmpdir={tmp_path}"), requests)[0]
    assert ours == converse(java(False), requests)[0]
    assert list(tmp_path.iterdir()) == []


# Here the published library ends the JVM.
def test_a_bad_precompute_or_a_missing_file_is_an_exception(java):
    requests = ["free", "load_bytes 16", "load_bytes -1", "load_file absent 0", "load_bytes 0"]
    kinds = [answer.split()[0] for answer in converse(java(), requests)[0]]
    assert kinds == ["done", "error", "error", "exception", "done"]


def test_the_counts(java):
    request = next(case.request for case in cases() if case.answer == "true")
    assert converse(java(), ["counts", request, "counts"])[0] == ["0", "true", "1"]


def test_another_platform_is_named(java):
    process = java(True, "-Dos.name=SunOS").start(stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert b"cannot be loaded on amd64 SunOS" in process.communicate()[1]
