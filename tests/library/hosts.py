"""Runs a script as a host of libfk20: a process of its own, with all of hosted.py at hand."""

import os
import pickle
import subprocess
import sys
import textwrap

from tests.service.oracle import sample
from tests.service.server import PATIENCE

PRELUDE = """
import ctypes, os, signal, sys, threading, time
from tests.library.abi import *
from tests.library.hosted import *
"""
# For allow_threads and call_by.
HARDSHIPS = {"LD_PRELOAD": os.path.abspath("tests/library/libhardships.so")}
DEFAULTS = {"FK20_TABLE_MIB": "16", "FK20_TIMEOUT": "2m"}


def host(script: str, **variables: str) -> list[str]:
    """The lines of its standard error, once it has ended well. An empty variable is not set."""
    truth = sample(0)
    done = subprocess.run(
        [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(script)],
        input=pickle.dumps(
            (truth.blob, truth.commitment, truth.blob_proof, truth.cells, truth.proofs)
        ),
        env=os.environ | DEFAULTS | variables,
        capture_output=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    return done.stderr.decode().splitlines()


def news(lines: list[str]) -> list[str]:
    """All but the line of each load."""
    return [line for line in lines if not line.startswith("libfk20: version ")]
