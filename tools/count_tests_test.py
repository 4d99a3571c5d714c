from tools.count_tests import count

CASES = """<testsuites><testsuite>
<testcase name="a"/><testcase name="b"/>
<testcase name="c"><skipped/></testcase><testcase name="d" status="notrun"/>
{}</testsuite></testsuites>"""


def run(tmp_path, status, xml):
    report = tmp_path / "a report.xml"
    report.write_text(xml)
    outputs = [{"name": "test.xml", "uri": report.as_uri()}]
    return {"id": {}, "testResult": {"status": status, "testActionOutput": outputs}}


def finished(name):
    return {"id": {}, "finished": {"exitCode": {"name": name}}}


def test_counts_cases_not_targets(tmp_path):
    counts = count([run(tmp_path, "PASSED", CASES.format("")), finished("SUCCESS")])
    assert +counts == {"passed": 2, "skipped": 2}


def test_counts_failures_and_errors(tmp_path):
    xml = CASES.format("<testcase><failure/></testcase><testcase><error/></testcase>")
    assert count([run(tmp_path, "FAILED", xml), finished("TESTS_FAILED")])["failed"] == 2


def test_a_crash_after_the_last_case_is_a_failure(tmp_path):
    assert count([run(tmp_path, "FAILED", CASES.format("")), finished("SUCCESS")])["failed"] == 1


def test_a_report_cut_short_is_a_failure(tmp_path):
    assert count([run(tmp_path, "TIMEOUT", "<testsuites><te"), finished("SUCCESS")])["failed"] == 1


def test_each_target_that_does_not_build_is_a_failure():
    events = [
        {"id": {"targetCompleted": {"label": "//:a"}}, "completed": {}},
        {"id": {"targetCompleted": {"label": "//:b"}}, "aborted": {}},
        {"id": {"targetCompleted": {"label": "//:c"}}, "completed": {"success": True}},
        finished("BUILD_FAILURE"),
    ]
    assert count(events)["failed"] == 2


def test_a_build_that_never_starts_is_a_failure():
    assert count([finished("PARSING_FAILURE")])["failed"] == 1
