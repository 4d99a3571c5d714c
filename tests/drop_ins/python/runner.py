"""The runner of conformance.py for the ckzg module. Its argument is the setup."""

import sys
from typing import Any

import fk20_ckzg

fk20_ckzg.install()

import ckzg  # noqa: E402


def parse(name: str, argument: str) -> Any:
    words = [] if argument == "-" else argument.split(",")
    values = [bytes.fromhex(word[2:]) if word.startswith("0x") else int(word) for word in words]
    return values if name.startswith(("recover", "verify_cell")) else b"".join(map(bytes, values))


def show(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "".join(map(show, value))
    return value.hex() if isinstance(value, bytes) else str(value).lower()


setup = ckzg.load_trusted_setup(sys.argv[1], 0)
for line in sys.stdin:
    name, *arguments = line.split()
    try:
        print(show(getattr(ckzg, name)(*(parse(name, a) for a in arguments), setup)), flush=True)
    except (ValueError, RuntimeError) as error:
        print("error", type(error).__name__, flush=True)
