"""The licence notices of the code that is linked into the command and the driver."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

STANDARD_LIBRARY_FILE = "COPYRIGHT-library.html"
NOTICE_FILE = re.compile(r"licen[cs]e|unlicense|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 80


@dataclass(frozen=True)
class Crate:
    title: str
    licence: str
    texts: list[str]


def cargo(root: Path, *arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=root, text=True)


def linked_crates(root: Path, target: str) -> list[Crate]:
    packages = ["--package", "cranecl", "--package", "cranecl-icd"]
    tree = cargo(root, "tree", *packages, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo(root, "metadata", "--format-version", "1", "--filter-platform", target))
    crates = []
    for package in metadata["packages"]:
        if package["source"] and (package["name"], f"v{package['version']}") in linked:
            files = sorted(Path(package["manifest_path"]).parent.iterdir())
            texts = [file.read_text("utf-8") for file in files if NOTICE_FILE.match(file.name) and file.is_file()]
            crates.append(Crate(f"{package['name']} {package['version']}", package["license"], texts))
    return crates


def texts_of(crate: Crate, crates: list[Crate]) -> list[str]:
    """Some of Cranelift's crates are published without the file. Apache's text names no owner, so any copy serves."""
    if crate.texts:
        return crate.texts
    for other in crates:
        if other.texts and other.licence == crate.licence and re.fullmatch(r"Apache-2[.]0( WITH \S+)?", other.licence):
            return other.texts
    sys.exit(f"{crate.title} has no licence file")


def of_crates(root: Path, target: str) -> str:
    """Each text once, under the crates that have it."""
    crates = linked_crates(root, target)
    holders: defaultdict[str, list[Crate]] = defaultdict(list)
    for crate in crates:
        for text in texts_of(crate, crates):
            holders[text.strip("\n")].append(crate)
    parts = [f"cranecl contains these crates, and Rust's standard library (see {STANDARD_LIBRARY_FILE})."]
    for text, those in holders.items():
        parts += ["\n".join([RULE, *(f"{crate.title} ({crate.licence})" for crate in those), RULE]), text]
    return "\n\n".join(parts) + "\n"


def of_standard_library() -> bytes:
    toolchain = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    return Path(toolchain, "share/doc/rust", STANDARD_LIBRARY_FILE).read_bytes()
