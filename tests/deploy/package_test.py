"""The package, and the deployment files' commands run against it."""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import ckzg
import pytest
import yaml

from tests.deploy.manifests import CHART, chart, compose, image, tool, unit
from tests.service.certificates import Identity
from tests.service.fake import FAULTY_FK20D, FaultyServer
from tests.service.oracle import known, setup
from tests.service.server import ENGINE_FLAGS, MEMORY_BOUND_MIB, Server

VERSION = Path("VERSION").read_text().strip()
# Appended to a deployment's own flags: the test has neither its network nor a GPU.
ON_LOOPBACK = [f"--{port}listen=127.0.0.1:0" for port in ("", "health_", "metrics_")]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The folder that the archive unpacks to. It holds the default build, lightly compressed."""
    folder = tmp_path_factory.mktemp("un packed")
    environment = os.environ | {"FK20_XZ_LEVEL": "0"}
    subprocess.run(["tools/assemble_package.sh", ".", folder], check=True, env=environment)
    name = f"fk20-{VERSION}-linux-x86_64"
    subprocess.run(["sha256sum", "--check", f"{name}.tar.xz.sha256"], cwd=folder, check=True)
    subprocess.run(["tar", "-xf", f"{name}.tar.xz"], cwd=folder, check=True)
    return folder / name


def deploy(package, arguments, environment):
    """Checks the configuration as it is, then starts it on loopback."""
    fk20d = package / "bin/fk20d"
    subprocess.run([fk20d, *arguments, "--check_config"], env=environment, check=True)
    return Server(*arguments, *ON_LOOPBACK, *ENGINE_FLAGS, binary=fk20d, env=environment)


def smoke_test(address, *flags, token="", script="deploy/smoke_test.sh"):
    environment = {"PATH": os.environ["PATH"], "FK20_TOKEN": token}
    return subprocess.run(
        [script, address, *flags], env=environment, capture_output=True, text=True
    )


def test_the_package_needs_only_glibc_and_has_its_licences(package):
    for program in (package / "bin").iterdir():
        libraries = subprocess.check_output(["ldd", program], env={}, text=True)
        foreign = {
            Path(path).name
            for path in re.findall(r"=> (.*) \(", libraries)
            if not path.startswith(str(package))
        }
        assert {name.split(".")[0] for name in foreign} <= {
            "libc",
            "libm",
            "libdl",
            "libresolv",
            "librt",
            "libpthread",
        }
    assert (package / "share/proto/fk20/v1/kzg_service.proto").is_file()
    assert "Apache" in (package / "LICENSE").read_text()
    index = (package / "share/licenses/INDEX").read_text()
    bundled = re.findall(r"^(\S+) \S+: ", index, re.MULTILINE)
    assert {"libgrpc", "libblst", "openssl", "libstdcxx", "cuda-cudart-static"} <= set(bundled)
    assert all(any((package / "share/licenses" / name).iterdir()) for name in bundled)


def test_the_package_looks_for_nothing_under_the_builders_home(package):
    toolchain = os.environb[b"CONDA_PREFIX"]
    for file in [*package.glob("bin/*"), *package.glob("lib/**/*.so*")]:
        assert toolchain not in file.read_bytes(), file


def test_the_package_passes_its_smoke_test_with_an_empty_environment(package, tmp_path):
    launcher = tmp_path / "launch"
    launcher.write_text(f'#!/bin/sh\nexec env -i "{package}/bin/fk20d" "$@"\n')
    launcher.chmod(0o755)
    with Server(binary=launcher) as server:
        result = smoke_test(server.address, script=package / "share/smoke_test/smoke_test.sh")
    assert result.returncode == 0, result.stderr
    rpcs = re.findall(r"rpc (\w+)", Path("proto/fk20/v1/kzg_service.proto").read_text())
    assert set(re.findall(r"ok  (\w+)", result.stdout)) == {"Health", *rpcs}


def test_the_smoke_test_fails_on_a_wrong_proof():
    with FaultyServer(binary=FAULTY_FK20D) as server:
        server.inject("cell-proof")
        result = smoke_test(server.address)
    assert result.returncode == 1
    assert "cell_proofs_sha256" in result.stderr


def test_the_smoke_tests_answers_are_ckzgs():
    recorded = json.loads(Path("deploy/smoke_test.json").read_text())
    opening = {name: base64.b64decode(value) for name, value in recorded["opening"].items()}
    truth = known(b"".join(b"\0%031d" % i**5 for i in range(4096)))
    assert base64.b64decode(recorded["commitment"]) == truth.commitment
    assert base64.b64decode(recorded["blob_proof"]) == truth.blob_proof
    assert recorded["cells_sha256"] == hashlib.sha256(b"".join(truth.cells)).hexdigest()
    assert recorded["cell_proofs_sha256"] == hashlib.sha256(b"".join(truth.proofs)).hexdigest()
    proof, value = ckzg.compute_kzg_proof(truth.blob, opening["point"], setup())
    assert (opening["proof"], opening["value"]) == (proof, value)


@pytest.mark.parametrize(("overrides", "engine"), [((), "cuda"), (("compose.cpu.yaml",), "cpu")])
def test_the_compose_file_starts_a_healthy_server(package, overrides, engine):
    services = compose(*overrides)
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    service = services["fk20d"]
    for replica in (services[name] for name in ["fk20d", "fk20d-2", "fk20d-3"]):
        assert (replica["command"], replica["environment"]) == (
            service["command"],
            service["environment"],
        )
        assert ("gpu" in json.dumps(replica.get("deploy"))) == (engine == "cuda")
    assert (service["image"], service["environment"]["FK20_ENGINE"]) == (f"fk20d:{VERSION}", engine)
    [drain] = re.findall(r"--drain_timeout=(\d+)s", " ".join(service["command"]))
    assert int(service["stop_grace_period"].removesuffix("s")) > int(drain) + 1

    environment, health = image()
    assert environment["FK20_LISTEN"].endswith(f":{service['ports'][0]['target']}")
    assert "--server=" + environment["FK20_HEALTH_LISTEN"].replace("0.0.0.0", "127.0.0.1") in health
    with deploy(package, service["command"], environment | service["environment"]) as server:
        probe = [*health, f"--server={server.health_address}"]
        assert subprocess.run(probe, env={"PATH": str(package / "bin")}).returncode == 0
    assert subprocess.run(probe, env={"PATH": str(package / "bin")}).returncode != 0


def test_the_chart_starts_a_server_with_its_secrets(package, tmp_path):
    objects = chart("tls.secret=ours", "tls.clientCaSecret=theirs")
    pod = objects["Deployment", "fk20d"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    ca = Identity(tmp_path, "ca")
    identity, caller = Identity(tmp_path, "server", ca), Identity(tmp_path, "caller", ca)
    token = base64.b64decode(objects["Secret", "fk20d-tokens"]["data"]["tokens"])
    secrets = {
        "fk20d-tokens": {"tokens": token},
        "ours": {"tls.crt": identity.cert.read_bytes(), "tls.key": identity.key.read_bytes()},
        "theirs": {"ca.crt": ca.cert.read_bytes()},
    }
    # The pod's file system, below tmp_path.
    volumes = {volume["name"]: secrets[volume["secret"]["secretName"]] for volume in pod["volumes"]}
    for mount in container["volumeMounts"]:
        folder = tmp_path / mount["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        for name, content in volumes[mount["name"]].items():
            (folder / name).write_bytes(content)
    arguments = [argument.replace("=/", f"={tmp_path}/") for argument in container["args"]]

    for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
        assert f"--health_listen=0.0.0.0:{container[probe]['grpc']['port']}" in arguments
    with deploy(package, arguments, image()[0]) as server:
        assert server.health(address=server.health_address) == "SERVING"
        tls = "-cacert", ca.cert, "-cert", caller.cert, "-key", caller.key
        assert smoke_test(server.address, *tls).returncode == 1
        result = smoke_test(server.address, *tls, token=token.decode())
        assert result.returncode == 0, result.stderr


def test_the_charts_defaults_and_options(package):
    tool("helm", "lint", "--strict", CHART)
    assert yaml.safe_load(Path(CHART, "Chart.yaml").read_text())["appVersion"] == VERSION
    objects = chart()
    template = objects["Deployment", "fk20d"]["spec"]["template"]
    [container] = template["spec"]["containers"]
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert template["spec"]["nodeSelector"] == {"kubernetes.io/arch": "amd64"}
    assert "--max_buffer_mib=2048" in container["args"]
    assert container["resources"]["limits"]["memory"] == f"{MEMORY_BOUND_MIB + 1536}Mi"
    pause = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert "--drain_timeout=30s" in container["args"]
    assert template["spec"]["terminationGracePeriodSeconds"] > pause + 31
    # A stock client keeps a connection, then waits out gRPC's and the cluster's 30 s for names.
    [age] = re.findall(r"--max_connection_age=(\d+)s", " ".join(container["args"]))
    assert objects["Deployment", "fk20d"]["spec"]["minReadySeconds"] > 1.1 * int(age) + 30 + 30
    headless = objects["Service", "fk20d-headless"]["spec"]
    assert headless["clusterIP"] == "None"
    for selector in [
        headless["selector"],
        objects["PodDisruptionBudget", "fk20d"]["spec"]["selector"]["matchLabels"],
    ]:
        assert selector.items() <= template["metadata"]["labels"].items()

    open_to_all = "auth.tokens=false", "auth.allowUnauthenticated=true"
    objects = chart("engine=cpu", "autoscaling.enabled=true", "podMonitor=true", *open_to_all)
    deployment = objects["Deployment", "fk20d"]["spec"]
    [container] = deployment["template"]["spec"]["containers"]
    assert "replicas" not in deployment
    assert "nvidia.com/gpu" not in container["resources"]["limits"]
    subprocess.run([package / "bin/fk20d", *container["args"], "--check_config"], check=True)
    [metric] = objects["HorizontalPodAutoscaler", "fk20d"]["spec"]["metrics"]
    adapter = yaml.safe_load(Path("deploy/helm/prometheus-adapter-values.yaml").read_text())
    assert metric["pods"]["metric"]["name"] == adapter["rules"]["custom"][0]["name"]["as"]
    with pytest.raises(subprocess.CalledProcessError):
        chart("auth.tokens=false")


def test_the_systemd_units_command_is_valid(package):
    settings = unit()
    program, *arguments = settings["ExecStart"]
    environment = dict(pair.split("=") for pair in settings["Environment"])
    command = [program.replace("/opt/fk20", str(package)), *arguments, "--check_config"]
    subprocess.run(command, env=environment, check=True)
    assert "-+/usr/bin/nvidia-smi" in settings["ExecStartPre"]
    assert "-HUP" in settings["ExecReload"]
    assert int(*settings["TimeoutStopSec"]) > int(environment["FK20_DRAIN_TIMEOUT"][:-1]) + 1


def test_buf_refuses_a_change_that_breaks_the_released_contract(tmp_path):
    shutil.copytree("proto", tmp_path / "proto", ignore=shutil.ignore_patterns("*.py"))
    shutil.copy("buf.yaml", tmp_path)
    check = [os.path.abspath("tools/lint/check_contract.sh")]
    environment = os.environ | {"HOME": str(tmp_path)}
    assert subprocess.run(check, cwd=tmp_path, env=environment).returncode == 0
    proto = tmp_path / "proto/fk20/v1/kzg_service.proto"
    proto.write_text(proto.read_text().replace("bytes blob_proof = 5", "bytes blob_proof = 6"))
    assert (
        b"blob_proof"
        in subprocess.run(check, cwd=tmp_path, env=environment, capture_output=True).stdout
    )
