"""The runner of conformance.py for Java, on the published jc-kzg-4844."""

import ssl
from pathlib import Path

from tests.drop_ins.commands import CACHE, HERE, SETUP, VERSION, Command

PUBLISHED = CACHE / "jc-kzg-4844-2.1.8.jar"


def fetch_published(scratch: Path) -> None:
    # This JDK has its own list of CAs, and a network's proxy may need the system's.
    authorities, store = str(ssl.get_default_verify_paths().cafile), scratch / "authorities.p12"
    export = "-export", "-nokeys", "-jdktrust", "anyExtendedKeyUsage", "-passout", "pass:public"
    Command(["openssl", "pkcs12", *export, "-in", authorities, "-out", store]).run()
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
    copy = goal, "-Dartifact=io.consensys.protocols:jc-kzg-4844:2.1.8", f"-DoutputDirectory={CACHE}"
    Command(["mvn", "--batch-mode", "--quiet", *copy], scratch).run(
        MAVEN_OPTS=f"-Djavax.net.ssl.trustStore={store} -Djavax.net.ssl.trustStorePassword=public"
    )


class JavaRunner:
    def __init__(self, scratch: Path):
        if not PUBLISHED.exists():
            fetch_published(scratch)
        self.classes = scratch
        flags = "-Xlint:all", "-Werror", "--release=17", f"--class-path={PUBLISHED}"
        Command(["javac", *flags, "-d", scratch, HERE / "java/Runner.java"]).run()

    def __call__(
        self, ours: bool = True, *flags: str, java: tuple[str, ...] = ("java",)
    ) -> Command:
        """With our jar first on the class path, or without it."""
        flags += ("--enable-native-access=ALL-UNNAMED", f"-XX:ErrorFile={self.classes}/crash.log")
        path = f"{CACHE}/dist/fk20-jni-{VERSION}.jar:" * ours + f"{PUBLISHED}:{self.classes}"
        return Command([*java, *flags, "-cp", path, "Runner", SETUP])
