"""A real Prometheus, with the shipped rules, scrapes a server."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import yaml

from tests.deploy.manifests import compose, free_address, image
from tests.service.fake import FaultyServer, prove
from tests.service.server import wait_until

RULES = yaml.safe_load(Path("deploy/prometheus/alerts.yml").read_text())["groups"][0]["rules"]


@contextlib.contextmanager
def prometheus(server, folder):
    """Yields a function that calls its API. Only the discovery and the intervals are changed."""
    config = yaml.safe_load(Path("deploy/prometheus/prometheus.yml").read_text())
    [job] = config["scrape_configs"]
    [discovery] = job.pop("dns_sd_configs")
    assert discovery["names"] == compose()["fk20d"]["networks"]["default"]["aliases"]
    assert image()[0]["FK20_METRICS_LISTEN"].endswith(f":{discovery['port']}")
    job["static_configs"] = [{"targets": [server.metrics_address]}]
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "500ms"}
    config["rule_files"] = [os.path.abspath(f"deploy/prometheus/{f}") for f in config["rule_files"]]
    (folder / "prometheus.yml").write_text(yaml.dump(config))
    address = free_address()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def api(path, **parameters):
        with opener.open(
            f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        ) as page:
            return json.load(page)["data"]

    def has_scraped():
        assert process.poll() is None
        with contextlib.suppress(urllib.error.URLError):
            return api("query", query="fk20_serving == 1")["result"]

    with subprocess.Popen(["prometheus", f"--web.listen-address={address}"], cwd=folder) as process:
        try:
            wait_until(has_scraped)
            yield api
        finally:
            process.kill()


def test_every_query_runs_on_metrics_that_exist_and_an_outage_alerts(tmp_path):
    dashboard = json.loads(Path("deploy/grafana/dashboards/fk20d.json").read_text())
    panels = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    adapter = yaml.safe_load(Path("deploy/helm/prometheus-adapter-values.yaml").read_text())
    autoscaler = adapter["rules"]["custom"][0]["metricsQuery"]
    autoscaler = autoscaler.replace("<<.GroupBy>>", "instance").replace("<<.LabelMatchers>>", "")
    graphs = [query.replace("$__rate_interval", "1m") for query in [*panels, autoscaler]]

    with FaultyServer() as server, prometheus(server, tmp_path) as api:
        server.stub.Prove(prove())
        for query in graphs:
            wait_until(lambda query=query: api("query", query=query)["result"])
        for query in [*graphs, *(rule["expr"] for rule in RULES)]:
            for name, matchers in re.findall(r"(fk20_\w+)({.*?})?", query):
                [series, *_] = api("query", query=name)["result"]
                assert set(re.findall(r"(\w+)[=!]", matchers)) <= set(series["metric"])

        def states():
            rules = api("rules")["groups"][0]["rules"]
            assert [rule["health"] for rule in rules] == ["ok"] * len(RULES)
            return {rule["name"] for rule in rules if rule["state"] != "inactive"}

        wait_until(lambda: "Fk20NoReplicaServing" not in states())
        server.stop()
        wait_until(lambda: {"Fk20NoReplicaServing", "Fk20ReplicaDown"} <= states())


PROMTOOL = shutil.which(os.environ.get("FK20_PROMTOOL", "promtool"))


@pytest.mark.skipif(not PROMTOOL, reason="promtool is not installed, and FK20_PROMTOOL is not set")
def test_promtool_accepts_the_rules_and_each_alert_fires():
    subprocess.run([PROMTOOL, "check", "config", "deploy/prometheus/prometheus.yml"], check=True)
    subprocess.run([PROMTOOL, "test", "rules", "deploy/prometheus/alerts_test.yml"], check=True)
