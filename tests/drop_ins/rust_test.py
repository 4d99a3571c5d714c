"""The published c-kzg and alloy crates over libfk20, and our crate in rust_eth_kzg's place."""

import json
import shutil

import pytest

from tests.drop_ins.cases import cases
from tests.drop_ins.commands import CACHE, CHECKOUT, HERE, SETUP, Command
from tests.drop_ins.conformance import blobs_done, check, converse, every_place
from tests.service.oracle import known


@pytest.fixture(scope="module")
def projects(copy_out):
    return copy_out(HERE / "rust", "rust")


@pytest.fixture(scope="module")
def transport(package):
    """The package is not in /opt/fk20, where a program would look by itself."""
    return {"FK20_TRANSPORT": f"{package}/lib/fk20/libfk20_grpc.so"}


def build(project, *flags):
    """The folder of its programs. As in reth's recipes, RUSTFLAGS overrides any file's flags."""
    target = CACHE / f"target-{project.name}"
    Command(["cargo", "build", "--quiet", f"--target-dir={target}", *flags], project).run(
        RUSTFLAGS="-Ctarget-cpu=x86-64-v2"
    )
    return target / "debug"


@pytest.fixture(scope="module")
def alloy(package, projects):
    config = (package / "share/cargo/c-kzg.toml").read_text().replace("/opt/fk20", str(package))
    (projects / "alloy/.cargo").mkdir()
    (projects / "alloy/.cargo/config.toml").write_text(config)
    programs = build(projects / "alloy")
    assert "libfk20" not in Command(["ldd", programs / "runner"]).run()
    return programs


@every_place
def test_the_c_kzg_crate(alloy, transport, start_server, place):
    check(Command([alloy / "runner"], variables=transport), place, start_server)


def test_alloy_builds_and_validates_a_sidecar(alloy, transport, server):
    lines = (
        Command([alloy / "sidecar"], variables=transport)
        .run(FK20_SERVER=server.address, FK20_TIMEOUT="2m")
        .splitlines()
    )
    assert len(lines) == 2
    for blob, proofs in (map(bytes.fromhex, line.split()) for line in lines):
        assert proofs == b"".join(known(blob).proofs)
    assert blobs_done(server, "prove") == 4


@pytest.fixture(scope="module")
def lighthouse(projects, transport, tmp_path_factory):
    """One program, with the published crate and with ours. Our 0.9 is a door to our 0.10."""
    folder, project = tmp_path_factory.mktemp("lighthouse"), projects / "lighthouse"
    points = ["0x" + word for word in SETUP.read_text().split()[2:]]
    sections = {
        "g1_lagrange": points[:4096],
        "g2_monomial": points[4096:4161],
        "g1_monomial": points[4161:],
    }
    (folder / "setup.json").write_text(json.dumps(sections))
    shutil.copy(build(project) / "like-lighthouse", folder / "published")
    ours = CHECKOUT / "client/rust/rust_eth_kzg-0.9"
    with (project / "Cargo.toml").open("a") as manifest:
        manifest.write(f'[patch.crates-io]\nrust_eth_kzg = {{ path = "{ours}" }}\n')
    shutil.copy(build(project) / "like-lighthouse", folder / "ours")
    assert "patch.unused" not in (project / "Cargo.lock").read_text()
    return {
        name: Command([folder / name, folder / "setup.json"], variables=transport)
        for name in ["published", "ours"]
    }


@every_place
def test_our_rust_eth_kzg(lighthouse, start_server, place):
    check(lighthouse["ours"], place, start_server)


def test_it_says_just_what_the_published_crate_says(lighthouse):
    requests = [case.request for case in cases()]
    theirs, ours = (converse(lighthouse[name], requests)[0] for name in ["published", "ours"])
    assert [case.name for case, a, b in zip(cases(), theirs, ours, strict=True) if a != b] == []


@pytest.mark.parametrize("version", ["0.9", "0.10"])
def test_the_patch_takes_from_a_git_url(tmp_path, version):
    (tmp_path / "main.rs").write_text("fn main() { rust_eth_kzg::DASContext::default(); }")
    (tmp_path / "Cargo.toml").write_text(f"""
        package = {{ name = "node", edition = "2021" }}
        bin = [{{ name = "node", path = "main.rs" }}]
        dependencies.rust_eth_kzg = "{version}"
        patch.crates-io.rust_eth_kzg = {{ git = "{CHECKOUT.as_uri()}", version = "{version}" }}
    """)
    words = ["cargo", "run", "--quiet", f"--target-dir={CACHE}/target-git"]
    assert converse(Command(words, tmp_path), [])[1].count("libfk20: version") == 1


def test_the_crate_for_0_10_by_itself():
    words = ["cargo", "test", "--test=counts", f"--target-dir={CACHE}/target-lighthouse"]
    assert "1 passed" in Command(words, CHECKOUT / "client/rust/rust_eth_kzg").run()
