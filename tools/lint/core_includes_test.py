import pytest

from tools.lint.core_includes import WHOLE, faults


@pytest.mark.parametrize(
    ("file", "text", "fault"),
    [
        ("kernels/ntt/a.h", "#include <vector>", None),
        ("kernels/ntt/a_test.cc", "#include <gtest/gtest.h>", None),
        ("kernels/ntt/a.h", "#include <openssl/rand.h>", "not in the standard library"),
        ("kernels/ntt/a.h", "#include <blst.h>", "not in the standard library"),
        ("kernels/ntt/a.h", '#include "absl/strings/cord.h"', "not part of the core"),
        ("client/c/a.h", '#include "kernels/engine.h"', "not part of the core"),
        ("client/c/a.h", "#include <map>", "must too"),
        ("client/c/a.cc", "", "is missing from"),
    ],
)
def test_what_the_core_may_include(tmp_path, file, text, fault):
    for name, content in {WHOLE: "#include <vector>", "kernels/engine.h": "", file: text}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert [fault in each for each in faults(tmp_path)] == ([True] if fault else [])
