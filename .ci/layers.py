"""Checks that includes point only down the layers, and that no two headers define one type tag."""

import os
import re
import sys
from pathlib import Path

ORDER = ["report", "workflow", "analysis", "engine", "plan", "result", "settings", "input",
         "machine", "abi", "model", "base"]

# The folders that each folder may include, beside its own and the public header.
ALLOWED = {layer: ORDER[index + 1:] for index, layer in enumerate(ORDER)}
# Reports and analysis run nothing, so they treat a saved result exactly as a live one.
ALLOWED["analysis"] = ["result", *ALLOWED["result"]]
ALLOWED["report"] = ["analysis", *ALLOWED["analysis"]]
ALLOWED["plan"].remove("result")
ALLOWED["cli"] = []
ALLOWED["plugins"] = ["abi", *ALLOWED["abi"]]
ALLOWED["programs"] = ["engine", *ALLOWED["plugins"]]

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
TAG = re.compile(r"^(?:struct|union|enum) (xb_\w+) \{", re.MULTILINE)


def resolve(root, source, name):
    """The included file's path under root, or None if it lies elsewhere."""
    for folder in (source.parent, root):
        path = Path(os.path.normpath(folder / name))
        if path.is_file() and root in path.parents:
            return path.relative_to(root)
    return None


def faults(root, source):
    layer = source.relative_to(root).parts[0]
    if layer not in ALLOWED:
        yield f"{source}: {layer} is not a layer; give it its place in {__file__}"
        return
    allowed = {layer, *ALLOWED[layer]}
    for number, line in enumerate(source.read_text("utf-8", "replace").splitlines(), 1):
        include = INCLUDE.match(line)
        target = include and resolve(root, source, include[1])
        if target and target.parts[0] not in allowed:
            yield f"{source}:{number}: {layer} may not include {target}"


def repeated_tags(sources):
    first = {}
    for header in (source for source in sources if source.suffix == ".h"):
        for tag in TAG.findall(header.read_text("utf-8", "replace")):
            if first.setdefault(tag, header) != header:
                yield f"{header}: {tag} is already defined in {first[tag]}"


def main():
    root = Path(sys.argv[1]).resolve()
    sources = sorted(path for path in root.rglob("*") if path.is_file())
    found = [fault for source in sources for fault in faults(root, source)]
    found += repeated_tags(sources)
    if found or not sources:
        sys.exit("\n".join(found) or f"{root} holds no sources")
    print(f"The includes of {len(sources)} files point down.")


if __name__ == "__main__":
    main()
