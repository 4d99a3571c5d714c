"""Our jar, before the published jc-kzg-4844 on the class path."""

import ssl

import pytest

from tests.drop_ins.cases import cases
from tests.drop_ins.commands import CACHE, HERE, SETUP, VERSION, Command
from tests.drop_ins.conformance import check, converse, every_place

PUBLISHED = CACHE / "jc-kzg-4844-2.1.8.jar"


def fetch_published(scratch):
    # This JDK has its own list of CAs, and a network's proxy may need the system's.
    authorities, store = ssl.get_default_verify_paths().cafile, scratch / "authorities.p12"
    export = "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-passout", "pass:public"
    Command(["openssl", "pkcs12", *export, "-in", authorities, "-out", store]).run()
    copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
    copy = copy, "-Dartifact=io.consensys.protocols:jc-kzg-4844:2.1.8", f"-DoutputDirectory={CACHE}"
    Command(["mvn", "--batch-mode", "--quiet", *copy], scratch).run(
        MAVEN_OPTS=f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=public"
    )


@pytest.fixture(scope="module")
def java(artifacts, tmp_path_factory):
    """Makes the runner's command, with our jar or without."""
    if not PUBLISHED.exists():
        fetch_published(tmp_path_factory.mktemp("maven"))
    classes = tmp_path_factory.mktemp("classes")
    Command(
        [
            "javac",
            "-Xlint:all",
            "-Werror",
            "-cp",
            PUBLISHED,
            "-d",
            classes,
            HERE / "java/Runner.java",
        ]
    ).run()

    def java(ours=True, *flags):
        flags += (f"-XX:ErrorFile={classes}/crash.log",)
        path = f"{artifacts}/fk20-jni-{VERSION}.jar:" * ours + f"{PUBLISHED}:{classes}"
        return Command(
            ["java", "--enable-native-access=ALL-UNNAMED", *flags, "-cp", path, "Runner", SETUP]
        )

    return java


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
