"""Prints `N passed, N failed, N skipped` for the JSON build events of one `bazel test`, or
for one JUnit report in XML.

The counts are of test cases. A target that does not build, or that fails without blaming one of its
cases (a crash or a time-out), counts as one failure.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") == "notrun":
        return "skipped"
    return "passed"


def count_run(result: dict[str, Any]) -> Counter[str]:
    """Counts the cases of one run of one test target."""
    counts: Counter[str] = Counter()
    for output in result.get("testActionOutput", []):
        if output["name"] == "test.xml":
            try:
                report = ElementTree.parse(url2pathname(urlparse(output["uri"]).path))
            except ElementTree.ParseError:
                counts["failed"] += 1
            else:
                counts.update(outcome(case) for case in report.iter("testcase"))
    if result["status"] != "PASSED":
        counts["failed"] = max(counts["failed"], 1)
    return counts


def count(events: Iterable[dict[str, Any]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    broken = set()
    succeeded = False
    for event in events:
        if "testResult" in event:
            counts += count_run(event["testResult"])
        elif target := event["id"].get("targetCompleted"):
            if not event.get("completed", {}).get("success"):
                broken.add(target["label"])
        elif "finished" in event:
            succeeded = event["finished"]["exitCode"]["name"] == "SUCCESS"
    counts["failed"] += len(broken)
    if not succeeded:  # A BUILD file that does not load names no target.
        counts["failed"] = max(counts["failed"], 1)
    return counts


if __name__ == "__main__":
    file = Path(sys.argv[1])
    if file.suffix == ".xml":
        total = Counter(map(outcome, ElementTree.parse(file).iter("testcase")))
    else:
        total = count(json.loads(line) for line in file.read_text().splitlines())
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
