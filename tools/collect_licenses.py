"""collect_licenses.py LIBRARIES OUTPUT: copies the licences of what a package bundles.

LIBRARIES is a runtime that isolate.py has taken from the active conda environment. Each conda
package that supplied one gets a folder under OUTPUT, and a line in OUTPUT/INDEX.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

# These are compiled into the programs, so no library gives them away.
LINKED_STATICALLY = {"cli11", "cuda-cudart-static", "libarchive", "libblst", "nlohmann_json"}


def copy_licenses(package: dict[str, Any], prefix: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    from_recipe = Path(package["extracted_package_dir"], "info", "licenses")
    if from_recipe.is_dir():
        shutil.copytree(from_recipe, folder, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/"):
            shutil.copy(prefix / file, folder)
    if not any(folder.iterdir()):
        sys.exit(
            f"{package['name']} has no licence text in {from_recipe}. If the package cache was "
            f"cleaned, remove {prefix} so that ./dev installs it again."
        )


def main(libraries: Path, output: Path) -> None:
    prefix = Path(os.environ["CONDA_PREFIX"])
    unclaimed = {
        f"lib/{library.name.removeprefix('fk20-')}" for library in libraries.glob("fk20-*")
    }
    index = ["The trusted setup in the programs is the output of the Ethereum KZG ceremony.\n\n"]
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(record.read_text())
        if package["name"] in LINKED_STATICALLY or not unclaimed.isdisjoint(package["files"]):
            unclaimed.difference_update(package["files"])
            copy_licenses(package, prefix, output / package["name"])
            index.append(f"{package['name']} {package['version']}: {package['license']}\n")
    if unclaimed:
        sys.exit(f"no conda package supplied {', '.join(sorted(unclaimed))}")
    (output / "INDEX").write_text("".join(index))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
