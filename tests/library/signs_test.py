"""An operator can tell that a node uses libfk20, and what it is doing."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.library.hosts import host, news

VERSION = Path("VERSION").read_text().strip()
UNSET = {"FK20_TABLE_MIB": "", "FK20_TIMEOUT": ""}


def test_a_load_says_what_it_uses_once(server):
    settings = {"FK20_TRUST": "none", "FK20_VERIFY": "both", "FK20_CPU_ISA": "scalar"}
    assert host("Kzg(); Kzg()", FK20_SERVER=server.address, **settings) == [
        f"libfk20: version {VERSION}, instructions scalar, server {server.address}, "
        "trust none, verify both"
    ]


@pytest.mark.parametrize(
    ("variables", "lines"),
    [
        ({}, 0),
        ({"FK20_THREADS": "1"}, 1),
        ({"FK20_LOG": "1"}, 1),
        ({"FK20_LOG": "on"}, 1),
        ({"FK20_LOG": "0", "FK20_SERVER": "unix:absent"}, 0),
    ],
)
def test_it_speaks_only_if_a_variable_is_set_and_the_log_is_not_off(variables, lines):
    assert len(host("verify(Kzg())", **UNSET, **variables)) == lines


def test_a_server_that_cannot_be_reached_is_named_at_the_load():
    [line] = news(host("Kzg()", FK20_SERVER="unix:absent\nforged line"))
    assert line.startswith("libfk20: cannot reach unix:absent\\x0aforged line: ")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("FK20_SEVER", "FK20_SERVER"), ("fk20_verify", "FK20_VERIFY"), ("FK20_ADDRESS", None)],
)
def test_a_misspelt_variable_draws_a_warning(name, advice):
    ending = f"; did you mean {advice}?" if advice else ""
    lines = host("Kzg()", **UNSET, **{name: "secret"})
    assert news(lines) == [f"libfk20: {name} is not a setting of libfk20{ending}"]
    assert "server none" in lines[-1]


def test_every_variable_of_the_manual_is_known():
    names = set(
        re.findall(
            r"FK20_[A-Z_]+(?=`.*\|.*\|.*\|$)", Path("docs/library.md").read_text(), re.MULTILINE
        )
    )
    assert len(names) >= 18
    assert not any(
        "is not a setting" in line for line in host("Kzg()", **dict.fromkeys(names, "/"))
    )


def test_a_wrong_value_costs_neither_the_other_settings_nor_the_second_opinion():
    complaint, start = host("Kzg()", FK20_VERIFY="bth", FK20_CPU_ISA="scalar")
    assert complaint == "libfk20: FK20_VERIFY: expected fast or reference or both; using both"
    assert "instructions scalar" in start and start.endswith("verify both")


READ = """
        path = Path(os.environ["FK20_METRICS_FILE"])
        def read():
            lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
            return {name: float(value) for name, value in map(str.split, lines)}
        def series(name, operation, place):
            return f'libfk20_{name}_total{{operation="{operation}",place="{place}"}}'
"""


def test_the_metrics_file_is_there_at_once_and_follows_the_calls(server, tmp_path):
    script = """
        kzg = Kzg()
        assert set(read().values()) == {0}
        with path.open() as old:
            commit(kzg)
            verify(kzg)
            Path(os.environ["FAULT"]).write_text("blob-proof")
            commit(kzg)
            while not read()[series("calls", "blob_to_kzg_commitment", "fallback")]:
                time.sleep(0.05)
            assert not re.search(r"} [1-9]", old.read()), "it was not replaced whole"
        counts = {name: value for name, value in read().items() if value and "seconds" not in name}
        assert counts == {
            series("calls", "blob_to_kzg_commitment", "service"): 1,
            series("calls", "blob_to_kzg_commitment", "fallback"): 1,
            series("calls", "verify_cell_kzg_proof_batch", "local"): 2,
            "libfk20_outages_total": 1,
        }
        assert read()[series("call_seconds", "blob_to_kzg_commitment", "service")] > 0
        assert kzg.call("verify_kzg_proof", INFINITY, bytes(32), bytes(32), INFINITY) == TRUE
    """
    path = tmp_path / "fk20.prom"
    host(
        READ + script,
        FK20_SERVER=server.address,
        FK20_METRICS_FILE=str(path),
        FAULT=str(server.fault_file),
    )
    assert list(tmp_path.iterdir()) == [path]
    assert '{operation="verify_kzg_proof",place="local"} 1\n' in path.read_text()  # At exit.
    if promtool := os.environ.get("FK20_PROMTOOL"):
        subprocess.run([promtool, "check", "metrics"], input=path.read_bytes(), check=True)


@pytest.mark.parametrize("name", ["absent/fk20.prom", "link"])
def test_a_metrics_file_that_cannot_be_written_is_one_line(tmp_path, name):
    (tmp_path / "link").symlink_to("elsewhere")
    [line] = news(host("verify(Kzg()); time.sleep(1)", FK20_METRICS_FILE=f"{tmp_path}/{name}"))
    assert "cannot write FK20_METRICS_FILE" in line
    assert (tmp_path / "link").is_symlink()
