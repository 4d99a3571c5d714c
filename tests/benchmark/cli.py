"""Times the fk20 command on files, and takes its peak memory at 1,000 and 10,000 blobs.

cli.py [SERVER_BINARY] starts that server, by default fk20d with its largest tables. The files are
made under $TMPDIR, at most 4 GiB at a time, and are read while the kernel still caches them. A rate
counts the whole run of the process.
"""

import json
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice, pairwise
from pathlib import Path

from tests.client.beacon import Node, Reply
from tests.client.cli import from_hex
from tests.client.documents import ssz_list, write
from tests.service.oracle import Known
from tests.service.server import FK20D, Server

FK20 = "client/fk20"
COUNTS = (1_000, 10_000)
BLOBS_PER_BLOCK = 20
BYTES_PER_BLOB = 131072
COLUMN_SLOT_AT = 20  # In a Fulu column's SSZ.


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: int


def random_blob(seed: int) -> bytes:
    blob = bytearray(random.Random(seed).randbytes(BYTES_PER_BLOB))
    blob[::32] = bytes(byte & 0x3F for byte in blob[::32])
    return bytes(blob)


class Benchmark:
    def __init__(self, address: str, folder: Path):
        self.address, self.folder = address, folder
        self.blobs = [random_blob(seed) for seed in range(BLOBS_PER_BLOCK)]

    def run(self, *arguments: str | Path, output: Path) -> Run:
        command = [FK20, *map(str, arguments), f"--server={self.address}"]
        with output.open("wb") as file:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=file)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)

    def run_to_summary(self, count: int, *arguments: str | Path) -> Run:
        """The run must end by saying that it did `count` blobs."""
        output = self.folder / "summary"
        run = self.run(*arguments, output=output)
        last_line = output.read_text().splitlines()[-1]
        if f" {count} blobs in " not in last_line:
            raise RuntimeError(f"expected {count} blobs: {last_line}")
        return run

    def on_blobs(self, count: int) -> Iterator[tuple[str, Run]]:
        raw, lines, proofs = (self.folder / name for name in ("raw", "lines", "proofs"))
        raw.mkdir()
        for i, blob in enumerate(islice(cycle(self.blobs), count)):
            (raw / str(i)).write_bytes(blob)
        yield "prove, a folder of raw blobs", self.run_to_summary(count, "prove", raw)
        yield "prove --json on it", self.run("prove", "--json", raw, output=proofs)
        shutil.rmtree(raw)
        yield "verify, that JSON", self.run_to_summary(count, "verify", proofs)
        proofs.unlink()
        with lines.open("wb") as file:
            file.writelines(islice(cycle(f"0x{b.hex()}\n".encode() for b in self.blobs), count))
        yield "prove, lines of hex", self.run_to_summary(count, "prove", lines)
        lines.unlink()

    def half_of_a_block(self) -> list[bytes]:
        """Every other column, in SSZ."""
        sidecars, columns = self.folder / "sidecars", self.folder / "block"
        sidecars.write_bytes(
            b"".join(struct.pack("<Q", i) + blob + bytes(848) for i, blob in enumerate(self.blobs))
        )
        self.run("prove", "--emit=columns", sidecars, output=columns)
        ssz = columns.read_bytes()
        offsets = [*struct.unpack_from("<128I", ssz), len(ssz)]
        return [ssz[start:end] for start, end in pairwise(offsets)][::2]

    def on_columns(self, count: int) -> Iterator[tuple[str, Run]]:
        folder = self.folder / "columns"
        folder.mkdir()
        columns = [bytearray(column) for column in self.half_of_a_block()]
        for slot in range(count // BLOBS_PER_BLOCK):
            for column in columns:
                struct.pack_into("<Q", column, COLUMN_SLOT_AT, slot)
            (folder / f"{slot}.ssz").write_bytes(b"".join(columns))
        yield "verify, half of the columns", self.run_to_summary(count, "verify", folder)
        # The fake engine's proofs are its commitments, so they hold only for cells that it made.
        yield "recover from them", self.run_to_summary(count, "recover", folder)
        shutil.rmtree(folder)

    def on_a_node(self, count: int) -> Iterator[tuple[str, Run]]:
        """The mock does no more than hand out replies that are ready."""
        raw = write(self.folder / "raw_block", b"".join(self.blobs))
        self.run("prove", "--no_blobs", "--compute=commitment", raw, output=self.folder / "proved")
        results = json.loads((self.folder / "proved").read_text())["blobs"]
        block = [Known(b"", from_hex(result["commitment"]), b"", [], []) for result in results]
        slots, files = range(count // BLOBS_PER_BLOCK), self.folder / "slots"
        for slot in slots:
            write(
                files / str(slot),
                ssz_list([b"".join(b.commitment for b in block), b"", raw.read_bytes()]),
            )
        yield "verify, a folder of bundles", self.run_to_summary(count, "verify", files)
        shutil.rmtree(files)
        with Node(dict.fromkeys(slots, block)) as node:
            node.replies |= dict.fromkeys(
                (("blobs", s) for s in slots), Reply(raw.read_bytes(), "ssz")
            )
            flags = node.flag, "--slots=0-head"
            yield "verify, the same from a node", self.run_to_summary(count, "verify", *flags)


def main(binary: str = FK20D) -> None:
    few, many = COUNTS
    print(
        f"{'':30}{'blobs/s':>8}{'CPU µs/blob':>13}  MiB at {few:,} and {many:,} blobs", flush=True
    )
    with Server("--table_mib=0", binary=binary) as server, tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(server.address, Path(folder))
        for workload in (benchmark.on_blobs, benchmark.on_columns, benchmark.on_a_node):
            small = dict(workload(few))
            for name, run in workload(many):
                print(
                    f"{name:30}{many / run.seconds:8,.0f}{1e6 * run.cpu_seconds / many:13,.0f}"
                    f"{small[name].peak_mib:9}{run.peak_mib:10}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
