"""Part of the wheel: `cranecl.pth` imports it whenever Python starts, so it loads as little as it can.

The wheel puts the driver in `pyopencl/.libs`, where the loader in PyOpenCL's wheel finds it. This undoes two side
effects of that folder.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def is_selected() -> bool:
    """Whether the loader is pointed at cranecl alone, as by `cranecl run`."""
    try:
        files = os.listdir(os.environ["OCL_ICD_VENDORS"])
    except (KeyError, OSError):
        return False
    return [file for file in files if file.endswith(".icd")] == ["cranecl.icd"]


class SoleDriver:
    """Where cranecl is selected, hides the drivers in `pyopencl/.libs`.

    Importing PyOpenCL sets a variable that names that folder. Its loader reads it later, on the first call.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name != "pyopencl" or not is_selected():
            return None
        from importlib.machinery import PathFinder, SourceFileLoader

        class Loader(SourceFileLoader):
            def exec_module(self, module: "ModuleType") -> None:
                super().exec_module(module)
                os.environ.pop("PYOPENCL_HOME", None)

        spec = PathFinder.find_spec(name)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = Loader(name, spec.loader.path)
        return spec


def hide_empty_package(site: str) -> None:
    """Python takes any folder for a package, so `import pyopencl` would succeed without PyOpenCL."""
    from importlib import machinery

    class Finder(machinery.FileFinder):
        def find_spec(self, fullname: str, target: object = None) -> "ModuleSpec | None":
            spec = super().find_spec(fullname)
            return None if fullname == "pyopencl" and spec and spec.loader is None else spec

    sys.path_importer_cache[site] = Finder(
        site,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


SITE = os.path.dirname(__file__)
sys.meta_path.insert(0, SoleDriver())
if not os.path.exists(os.path.join(SITE, "pyopencl", "__init__.py")):
    hide_empty_package(SITE)
