"""The wheel, beside the published eth-account and grpcio."""

import zipfile

from tests.drop_ins.cases import cases
from tests.drop_ins.commands import HERE, SETUP, VERSION, Command
from tests.drop_ins.conformance import blobs_done, check, converse, every_place


@every_place
def test_the_vectors(python, start_server, place):
    check(Command([python, HERE / "python/runner.py", SETUP]), place, start_server)


def test_the_exceptions_are_ckzgs(python):
    requests = [case.request for case in cases() if case.answer == "error"]
    script = (HERE / "python/runner.py").read_text()
    ours, theirs = (
        converse(Command([python, "-c", text, SETUP]), requests)[0]
        for text in [script, script.replace("fk20_ckzg.install()", "")]
    )
    assert ours == theirs


def test_eth_account_signs_the_same_transaction(python, server):
    sign = [python, HERE / "python/sign.py"]
    ours = Command([*sign, server.address]).run(FK20_SERVER=server.address, FK20_TIMEOUT="2m")
    same = ours == Command(sign).run()  # Spares pytest a diff of megabytes.
    assert same
    assert len(ours) > 2 * 2 * 131072
    assert blobs_done(server, "prove") >= 4


COMMIT = f"""
import copy, fk20_ckzg as kzg
setup = kzg.load_trusted_setup({str(SETUP)!r}, 0)
copy.copy(setup), copy.deepcopy([setup])
print(kzg.blob_to_kzg_commitment(bytes(131072), setup).hex(), kzg.counts()["service"])
"""
INFINITY = "c0" + "00" * 47


def test_a_setup_outlives_its_copies(python):
    assert Command([python, "-c", COMMIT]).run().split() == [INFINITY, "0"]


def test_the_wheel_of_another_platform_names_the_cause(python, artifacts, tmp_path):
    [wheel] = artifacts.glob(f"fk20_ckzg-{VERSION}-*x86_64.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    with (tmp_path / "fk20_ckzg/libfk20.so").open("r+b") as library:
        library.seek(18)
        library.write(bytes([22]))  # The ELF machine of s390x.
    script = "try: import fk20_ckzg\nexcept ImportError as error: print(error)"
    assert "cannot be loaded on linux-x86_64" in Command([python, "-c", script], tmp_path).run()


def test_a_frozen_program_has_the_library_and_its_transport(python, server, tmp_path):
    (tmp_path / "commit.py").write_text(COMMIT)
    Command([python, "-m", "PyInstaller", "--log-level=ERROR", "commit.py"], tmp_path).run()
    frozen = Command([tmp_path / "dist/commit/commit"])
    assert frozen.run(FK20_SERVER=server.address, FK20_TIMEOUT="2m").split() == [INFINITY, "1"]
