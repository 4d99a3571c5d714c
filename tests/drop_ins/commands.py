"""Programs of the languages' toolchains, with no settings of this shell's libfk20."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[2]
HERE = CHECKOUT / "tests/drop_ins"
SETUP = CHECKOUT / "kernels/setup/mainnet.txt"
VERSION = (CHECKOUT / "VERSION").read_text().strip()
# Builds are kept here between runs, away from the checkout.
CACHE = Path(os.environ["CONDA_PREFIX"]).parent / "clients"


@dataclass(frozen=True)
class Command:
    words: list[str | Path]
    folder: Path = CHECKOUT
    variables: dict[str, str] = field(default_factory=dict)

    def start(
        self, variables: dict[str, str] | None = None, **options: Any
    ) -> subprocess.Popen[Any]:
        inherited = {n: v for n, v in os.environ.items() if not n.startswith(("FK20_", "PYTHON"))}
        environment = inherited | {"FK20_TABLE_MIB": "24"} | self.variables | (variables or {})
        return subprocess.Popen(self.words, cwd=self.folder, env=environment, **options)

    def run(self, stdin: str = "", **variables: str) -> str:
        """Its standard output, once it has succeeded."""
        process = self.start(variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        output = process.communicate(stdin)[0]
        assert process.returncode == 0, output[-4000:]
        return str(output)
