"""./dev on other people's machines, whose installer and GPUs are scripts here."""

import os
import re
import subprocess
from pathlib import Path

import pytest


def dev(folder, *arguments, **programs):
    """Runs it with the given one-line programs first on the PATH."""
    for name, script in programs.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    environment = {
        "PATH": f"{folder}:/usr/bin:/bin",
        "HOME": str(folder),
        "CONDA_OVERRIDE_CUDA": "11.8",
    }
    return subprocess.run(
        ["bash", "dev", *arguments], env=environment, capture_output=True, text=True
    )


# Like the real one, it refuses nvcc beside an old driver.
MICROMAMBA = f"""[ "${{CONDA_OVERRIDE_CUDA%.*}}" -ge 12 ] && mkdir -p "$5/bin" &&
ln -s {os.environ["CONDA_PREFIX"]}/bin/nvcc "$5/bin" """


@pytest.mark.parametrize(
    ("nvidia_smi", "architectures"),
    [
        ("exit 9", "''"),
        ("echo 8.9", "89"),
        ("printf '10.0\\n8.0\\n8.0\\n'", "80\\,100"),
        ("printf '7.5\\n8.6\\n99.9\\n'", "86"),
    ],
)
def test_it_installs_beside_any_driver_and_builds_for_the_cards_present(
    tmp_path, nvidia_smi, architectures
):
    done = dev(tmp_path, "env", micromamba=MICROMAMBA, **{"nvidia-smi": nvidia_smi})
    assert f"export FK20_CUDA_ARCHS={architectures}\n" in done.stdout, done.stderr


def test_the_release_has_machine_code_for_every_family_from_ampere_on():
    [listed] = re.findall(r"build:release .*=(.*)", Path(".bazelrc").read_text())
    known = subprocess.check_output(["nvcc", "--list-gpu-code"], text=True)
    built = list(map(int, listed.split(",")))
    for card in (card for card in map(int, re.findall(r"\d+", known)) if card >= 80):
        # Machine code runs on later cards of its family. 11 is an ARM system's.
        assert card // 10 == 11 or any(b // 10 == card // 10 and b <= card for b in built), card


@pytest.mark.parametrize("builder", ["docker", "podman", "buildah"])
def test_the_image_is_built_by_whichever_builder_works(tmp_path, builder):
    builders = dict.fromkeys(["docker", "podman", "buildah"], "exit 1")
    done = dev(tmp_path, "image", **builders | {builder: f'echo {builder} "$@"'})
    assert done.stdout.startswith(f"{builder} build --file deploy/Dockerfile --tag fk20d:")
