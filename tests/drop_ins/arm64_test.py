"""The wheel, the jar and the npm tarball, in Debian's Python, Java and Node.js under QEMU."""

import tarfile
import zipfile

import pytest

from tests.drop_ins.commands import CACHE, HERE, SETUP, VERSION, Command
from tests.drop_ins.conformance import check, converse
from tests.drop_ins.java_runner import PUBLISHED, JavaRunner


@pytest.fixture(scope="module")
def emulated():
    root = CACHE / "debian-arm64"
    if not root.exists():
        packages = "--include=python3,nodejs,openjdk-17-jre-headless"
        flags = "--quiet", "--variant=extract", "--architectures=arm64", packages
        sources = "/etc/apt/sources.list.d/debian.sources"
        Command(["mmdebstrap", *flags, "bookworm", f"{root}.new", sources]).run()
        # Their targets would be looked for outside the root.
        for link in (CACHE / f"{root}.new").rglob("*"):
            if link.is_symlink() and (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(f"{root}{target}")
        (CACHE / f"{root}.new").rename(root)
    return lambda program: ("qemu-aarch64", "-L", str(root), f"{root}/usr/{program}")


def test_the_wheel(artifacts, emulated, start_server, tmp_path):
    [wheel] = artifacts.glob(f"fk20_ckzg-{VERSION}-*manylinux_2_28_aarch64.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    words = [*emulated("bin/python3"), HERE / "python/runner.py", SETUP]
    runner = Command(words, variables={"PYTHONPATH": str(tmp_path)})
    check(runner, "locally", start_server)
    assert "there is no transport" in converse(runner, [], FK20_SERVER="unix:absent")[1]


def test_the_npm_tarball(artifacts, emulated, copy_out, start_server):
    project = copy_out(HERE / "node", "arm64")
    with tarfile.open(artifacts / f"fk20-{VERSION}.tgz") as tarball:
        tarball.extractall(project, filter="data")
    (project / "node_modules/@crate-crypto").mkdir(parents=True)
    (project / "package").rename(project / "node_modules/@crate-crypto/node-eth-kzg")
    check(Command([*emulated("bin/node"), "runner.js", "async"], project), "locally", start_server)


def test_the_jar(emulated, start_server, tmp_path):
    java = emulated("lib/jvm/java-17-openjdk-arm64/bin/java")
    check(JavaRunner(tmp_path)(java=java), "locally", start_server)


def test_the_jar_hides_every_library_of_the_published_one(artifacts, tmp_path):
    JavaRunner(tmp_path)
    ours, theirs = (
        {name for name in zipfile.ZipFile(jar).namelist() if "ckzg4844jni" in name}
        for jar in [artifacts / f"fk20-jni-{VERSION}.jar", PUBLISHED]
    )
    assert theirs and theirs <= ours
