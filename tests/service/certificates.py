"""Throwaway certificates, made by the openssl program."""

import os
import subprocess
from pathlib import Path
from typing import Any, Self

import grpc


class Identity:
    """A key and its certificate, for 127.0.0.1. Without an issuer it is a CA."""

    def __init__(self, folder: Path, name: str, issuer: Self | None = None, expired: bool = False):
        self.cert, self.key = folder / f"{name}.crt", folder / f"{name}.key"
        command: list[str | Path] = [
            "openssl",
            "req",
            "-x509",
            "-config",
            os.devnull,
            "-subj",
            f"/CN={name}",
            "-noenc",
        ]
        command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        command += ["-out", self.cert, "-keyout", self.key]
        if issuer:
            command += ["-CA", issuer.cert, "-CAkey", issuer.key]
            command += ["-addext", "subjectAltName=IP:127.0.0.1"]
        else:
            command += ["-addext", "basicConstraints=critical,CA:TRUE"]
        subprocess.run(command, check=True, capture_output=True)
        if issuer and expired:  # Signed again, with dates in the past.
            command = ["openssl", "x509", "-in", self.cert, "-out", self.cert]
            command += ["-CA", issuer.cert, "-CAkey", issuer.key]
            command += ["-not_before", "20200101000000Z", "-not_after", "20200102000000Z"]
            subprocess.run(command, check=True, capture_output=True)

    def flags(self) -> tuple[str, str]:
        return f"--tls_cert={self.cert}", f"--tls_key={self.key}"


def trusting(ca: Identity, client: Identity | None = None) -> Any:
    pair = (client.key.read_bytes(), client.cert.read_bytes()) if client else ()
    return grpc.ssl_channel_credentials(ca.cert.read_bytes(), *pair)
