"""Finds ELF files whose search path could load a library from the working directory.

As a script, it checks the folders that it is given, and fails if they hold no ELF file.
"""

import re
import subprocess
import sys
from pathlib import Path


def is_elf(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def dynamic_entries(path, tags):
    """The strings of an ELF file's dynamic section whose tag matches the pattern `tags`."""
    listing = subprocess.run(["readelf", "--dynamic", "--wide", path], check=True,
                             capture_output=True, encoding="utf-8").stdout
    return re.findall(rf"\((?:{tags})\).*?\[(.*)\]$", listing, re.M)


def relative_paths(path):
    """The empty or relative paths among an ELF file's search folders and needed libraries."""
    folders = [folder for entry in dynamic_entries(path, "RPATH|RUNPATH")
               for folder in entry.split(":")]
    libraries = [name for name in dynamic_entries(path, "NEEDED") if "/" in name]
    return [each for each in folders + libraries if not re.match(r"/|\$ORIGIN(/|$)", each)]


def main():
    for folder in sys.argv[1:]:
        files = sorted(filter(is_elf, Path(folder).rglob("*")))
        if not files:
            sys.exit(f"{folder} holds no ELF file")
        for path in files:
            if found := relative_paths(path):
                sys.exit(f"{path} would load libraries from the working directory: {found}")


if __name__ == "__main__":
    main()
