"""The module in go/ and published ones, outside the checkout."""

import json
import shutil
from pathlib import Path

from tests.drop_ins.commands import CACHE, CHECKOUT, HERE, Command

GO_ETH_KZG = f"github.com/crate-crypto/go-eth-kzg={CHECKOUT}/client/go/go-eth-kzg"
C_KZG = f"github.com/ethereum/c-kzg-4844/v2={CHECKOUT}/client/go/c-kzg-4844"
PURE = f"fk20d={CHECKOUT}/client/go/fk20d"


def published(module: str, name: str) -> Path:
    """A copy of its source that may be changed."""
    source = json.loads(Command(["go", "mod", "download", "-json", module], CACHE).run())["Dir"]
    folder = CACHE / "go" / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder)
    Command(["chmod", "-R", "u+w", folder]).run()
    return folder


class Module:
    """`replacements` are what a user would add to go.mod."""

    def __init__(self, name: str, *replacements: str, cgo: bool = True):
        self.folder, self.cgo = CACHE / "go" / name, cgo
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(HERE / "go", self.folder)
        lines = [f"-replace={line}" for line in [PURE, *replacements]]
        self.go("mod", "edit", *lines).run()

    def go(self, *words: str | Path) -> Command:
        return Command(["go", *words], self.folder, {"CGO_ENABLED": str(int(self.cgo))})

    def build(self, program: str, *flags: str) -> Path:
        self.go("build", *flags, "-o", f"bin/{program}", f"./{program}").run()
        return self.folder / "bin" / program

    def test_chain(self, test: str, *flags: str, **variables: str) -> None:
        arguments = "-count=1", "-vet=off", "-v", f"-run=^{test}$", "./chain"
        assert f"--- PASS: {test}" in self.go("test", *flags, *arguments).run(**variables)
