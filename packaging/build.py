#!/usr/bin/env python3
"""Makes the tarball, the Debian package and the Python wheel, in target/packages."""

import argparse
import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import notices

ROOT = Path(__file__).resolve().parent.parent
OLDEST_GLIBC = "2.28"
MOST_LIBRARY_BYTES = 12_000_000
DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
LIBRARY = "libcranecl.so"
GLIBC_LIBRARIES = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|rt|util))[.]so[.][0-9]+")
DEBIAN_PACKAGES = {"libgcc_s.so.1": "libgcc-s1 | libgcc1"}


@dataclass(frozen=True)
class File:
    data: bytes
    mode: int = 0o644


Tree = dict[str, File]


@dataclass(frozen=True)
class Release:
    version: str
    summary: str
    licence: str
    machine: str
    glibc: str
    other_libraries: list[str]
    licences: Tree
    command: File
    library: File
    completions: dict[str, File]


def in_repository(*paths: str) -> Tree:
    return {path: File((ROOT / path).read_bytes()) for path in paths}


def licences(machine: str) -> Tree:
    return in_repository("LICENSE-MIT", "LICENSE-APACHE") | {
        "THIRD-PARTY-NOTICES": File(notices.of_crates(ROOT, f"{machine}-unknown-linux-gnu").encode()),
        notices.STANDARD_LIBRARY_FILE: File(notices.of_standard_library()),
    }


def under(folder: str, tree: Tree) -> Tree:
    return {f"{folder}/{path}": file for path, file in tree.items()}


def build_portable_command(machine: str) -> Path:
    """Links with Zig, which can target an older glibc than the host's."""
    target = f"{machine}-unknown-linux-gnu"
    tools = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    if not shutil.which("cargo-zigbuild", path=tools["PATH"]):
        sys.exit("cargo-zigbuild is missing: run `bash .ci/setup`, then this script with target/python/bin/python")
    cargo = ["cargo", "zigbuild", "--locked", "--release", "--target", f"{target}.{OLDEST_GLIBC}"]
    subprocess.run([*cargo, "--target-dir", "target"], cwd=ROOT, env=os.environ | tools, check=True)
    return ROOT / "target" / target / "release" / "cranecl"


def needed_glibc(*programs: Path) -> str:
    versions = subprocess.check_output(["readelf", "--version-info", *programs], text=True)
    return f"2.{max(int(minor) for minor in re.findall(r'GLIBC_2[.]([0-9]+)', versions))}"


def needed_beside_glibc(*programs: Path) -> list[str]:
    entries = subprocess.check_output(["readelf", "--dynamic", *programs], text=True)
    needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", entries))
    return sorted(name for name in needed if not GLIBC_LIBRARIES.fullmatch(name))


def describe(command: Path, machine: str) -> Release:
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    with tempfile.TemporaryDirectory() as prefix:
        subprocess.check_output([command, "install", "--prefix", prefix, "--vendors", prefix])
        library = Path(prefix, "lib/cranecl", LIBRARY)
        return Release(
            version=manifest["workspace"]["package"]["version"],
            summary=manifest["package"]["description"],
            licence=manifest["workspace"]["package"]["license"],
            machine=machine,
            glibc=needed_glibc(command, library),
            other_libraries=needed_beside_glibc(command, library),
            licences=licences(machine),
            command=File(command.read_bytes(), 0o755),
            library=File(library.read_bytes()),
            completions={
                shell: File(subprocess.check_output([command, "completions", shell]))
                for shell in ("bash", "zsh", "fish")
            },
        )


def write_tarball(release: Release, out: Path) -> Path:
    name = f"cranecl-{release.version}-{release.machine}-linux"
    docs = [f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md"))]
    tree = {"cranecl": release.command} | release.licences | in_repository("README.md", *docs)
    package = out / f"{name}.tar.gz"
    with tarfile.open(package, "w:gz") as archive:
        for path, file in under(name, tree).items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode, entry.mtime = len(file.data), file.mode, int(package.stat().st_mtime)
            archive.addfile(entry, io.BytesIO(file.data))
    return package


def write_deb(release: Release, out: Path) -> Path:
    texts = dict(release.licences)
    standard_library = texts.pop(notices.STANDARD_LIBRARY_FILE)
    # The .icd file is no conffile: left behind by `apt remove`, it would name a library that is gone.
    tree = {
        "usr/bin/cranecl": release.command,
        f"usr/lib/{release.machine}-linux-gnu/{LIBRARY}": release.library,
        "etc/OpenCL/vendors/cranecl.icd": File((ROOT / "vendors/cranecl.icd").read_bytes()),
        "usr/share/bash-completion/completions/cranecl": release.completions["bash"],
        "usr/share/zsh/vendor-completions/_cranecl": release.completions["zsh"],
        "usr/share/fish/vendor_completions.d/cranecl.fish": release.completions["fish"],
        "usr/share/doc/cranecl/copyright": File(b"\n".join(file.data for file in texts.values())),
        f"usr/share/doc/cranecl/{notices.STANDARD_LIBRARY_FILE}": standard_library,
    }
    depends = [f"libc6 (>= {release.glibc})", *(DEBIAN_PACKAGES[name] for name in release.other_libraries)]
    architecture = DEBIAN_ARCHITECTURES[release.machine]
    control = f"""\
Package: cranecl
Version: {release.version}
Architecture: {architecture}
Maintainer: The cranecl contributors
Installed-Size: {sum(len(file.data) for file in tree.values()) // 1024}
Depends: {", ".join(depends)}
Recommends: ocl-icd-libopencl1 | libopencl1
Provides: opencl-icd
Section: libs
Priority: optional
Description: {release.summary}
 It compiles OpenCL C itself and runs kernels on every core, for machines with no GPU.
"""
    package = out / f"cranecl_{release.version}_{architecture}.deb"
    with tempfile.TemporaryDirectory() as folder:
        for name, file in (tree | {"DEBIAN/control": File(control.encode())}).items():
            path = Path(folder, "root", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            path.chmod(file.mode)
        subprocess.check_output(["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", Path(folder, "root"), package])
    return package


def record_line(path: str, file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.data).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(file.data)}\n"


def write_wheel(release: Release, out: Path) -> Path:
    name = f"cranecl-{release.version}"
    tag = f"py3-none-manylinux_{release.glibc.replace('.', '_')}_{release.machine}"
    metadata = f"""\
Metadata-Version: 2.4
Name: cranecl
Version: {release.version}
Summary: {release.summary}
License-Expression: {release.licence}
{"".join(f"License-File: {path}{os.linesep}" for path in release.licences)}Description-Content-Type: text/markdown

{(ROOT / "README.md").read_text()}"""
    tree = {
        f"{name}.data/scripts/cranecl": release.command,
        # The loader in PyOpenCL's wheel lives in this folder, and reads the .icd files beside it.
        f"pyopencl/.libs/{LIBRARY}": release.library,
        "pyopencl/.libs/cranecl.icd": File(f"$ORIGIN/{LIBRARY}\n".encode()),
        "_cranecl.py": File((ROOT / "packaging/_cranecl.py").read_bytes()),
        "cranecl.pth": File(b"import _cranecl\n"),
        **under(f"{name}.dist-info/licenses", release.licences),
        f"{name}.dist-info/METADATA": File(metadata.encode()),
        f"{name}.dist-info/WHEEL": File(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()),
    }
    record = f"{name}.dist-info/RECORD"
    tree[record] = File(("".join(record_line(*entry) for entry in tree.items()) + f"{record},,\n").encode())
    package = out / f"{name}-{tag}.whl"
    with zipfile.ZipFile(package, "w") as archive:
        for path, file in tree.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100000 | file.mode) << 16
            archive.writestr(entry, file.data, zipfile.ZIP_DEFLATED)
    return package


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, help="package this build instead of making a portable release")
    parser.add_argument("--out", type=Path, default=ROOT / "target/packages", help="the folder for the packages")
    arguments = parser.parse_args()
    os.umask(0o022)
    machine = platform.machine()
    release = describe((arguments.command or build_portable_command(machine)).resolve(), machine)
    if not arguments.command and len(release.library.data) > MOST_LIBRARY_BYTES:
        sys.exit(f"the library has {len(release.library.data)} bytes, and may have {MOST_LIBRARY_BYTES}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for write in (write_tarball, write_deb, write_wheel):
        print(write(release, arguments.out))


if __name__ == "__main__":
    main()
