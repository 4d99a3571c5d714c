"""one_definition.py SOURCE...: finds two C++ types that have one name in one namespace.

A program that links both has undefined behaviour, and neither compiler nor linker says so. It reads
formatted code, in which whatever starts in the first column is at namespace scope.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OPENS = re.compile(r"namespace ?([\w:]*) \{")
CLOSES = re.compile(r"\}  // namespace")
DEFINES = re.compile(r"(?:class|struct|union|enum(?: class)?) (\w+)(?: final)?(?: :[^:].*| \{.*|)$")


def types_in(text: str) -> Iterator[str]:
    """Those that another file could see, by their full names."""
    namespaces: list[str] = []
    for line in text.splitlines():
        if opened := OPENS.match(line):
            namespaces.append(opened[1])
        elif CLOSES.match(line):
            namespaces.pop()
        elif (defined := DEFINES.match(line)) and "" not in namespaces:
            yield "::".join([*namespaces, defined[1]])


def main(*sources: str) -> int:
    places = defaultdict(set)
    for source in sources:
        for name in types_in(Path(source).read_text()):
            places[name].add(source)
    twice = {name: files for name, files in places.items() if len(files) > 1}
    for name, files in twice.items():
        print(f"{name} is defined in {' and '.join(sorted(files))}")
    return 1 if twice else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
