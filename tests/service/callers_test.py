"""What an operator sees of who uses the server."""

import re

from fk20.v1 import kzg_service_pb2 as pb
from tests.service.fake import FaultyServer, assert_fails, prove
from tests.service.server import wait_until


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def test_the_metrics_and_the_log_go_by_the_operators_names(tmp_path):
    (tmp_path / "tokens").write_text('one name=po"ster\ntwo name=po"ster\nthree\n')
    with FaultyServer(f"--token_file={tmp_path}/tokens", "--max_blobs_per_request=4") as server:
        stub = server.connect(options=[("grpc.primary_user_agent", "fk20/9.9")])
        for token, blobs in [("one", 2), ("two", 3), ("three", 1)]:
            stub.Prove(prove(blobs), metadata=bearer(token))
        jobs = [pb.StreamRequest(prove=prove(count)) for count in (4, 5)]
        assert len(list(stub.Stream(iter(jobs), metadata=bearer("one")))) == 5
        assert_fails(lambda: stub.Prove(prove(), metadata=bearer("name=x")), "UNAUTHENTICATED")
        assert server.health() == "SERVING"
        server.wait_for('fk20_calls_total{code="UNAUTHENTICATED",method="Prove"}', 1)
        by_caller = {s: n for s, n in server.metrics().items() if "caller" in s and n}
        wait_until(lambda: "token line 3" in server.log())
        greetings = re.findall(r"a new caller: (.*), with (\S+)", server.log().replace("\\", ""))
    assert by_caller == {
        r'fk20_caller_calls_total{caller="po\"ster"}': 3,
        r'fk20_caller_blobs_total{caller="po\"ster"}': 9,
        r'fk20_caller_refusals_total{caller="po\"ster",code="INVALID_ARGUMENT"}': 1,
        'fk20_caller_calls_total{caller="other"}': 2,
        'fk20_caller_blobs_total{caller="other"}': 1,
        'fk20_caller_refusals_total{caller="other",code="UNAUTHENTICATED"}': 1,
    }
    assert greetings == [('token po"ster', "fk20/9.9"), ("token line 3", "fk20/9.9")]
