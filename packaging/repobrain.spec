# PyInstaller's recipe. `packaging/build` runs it, with --onefile or without.
import hashlib
import runpy
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from repobrain.analysis.languages import LANGUAGES
from repobrain.graph.engine import binaries
from repobrain.model.version import VERSION
from repobrain.system.build import BUILD_FILE
from repobrain.system.programs import LAUNCHER

HERE = Path(SPECPATH)
ROOTS = [HERE.parent / name for name in ("core", "cli", "viewer", "ingest")]
ENGINE = "/".join(binaries()[0].parent.parts[-2:])
LINUX = sys.platform == "linux"

ours = [
    ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    for root in ROOTS
    for file in root.glob("repobrain/**/*.py")
    if file.stem != "__main__"
]
# The modules are taken from the installed package, whose compiled ones load these libraries.
groups = runpy.run_path(str(HERE / "native.py"))["GROUPS"]
compiled = [name for group in groups if find_spec(name := f"repobrain.{group}__mypyc")]
# They are imported by name, when a language is first needed.
grammars = [each.grammar.partition(":")[0] for each in LANGUAGES if hasattr(each, "grammar")]
lazy = [name for each in ("shellingham", "huggingface_hub") for name in collect_submodules(each)]
window = []
if LINUX and find_spec("gi"):
    window = ["webview.platforms.gtk", "gi._gi", "gi._gi_cairo", *collect_submodules("gi.overrides")]
found = Analysis(
    [str(HERE / "entry.py")],
    binaries=[(str(file), ENGINE) for file in binaries()],
    datas=[
        (str(HERE.parent / "viewer/repobrain/viewer/static"), "repobrain/viewer/static"),
        *((str(q), str(q.parent.relative_to(ROOTS[3]))) for q in ROOTS[3].rglob("*.scm")),
        *((str(q), str(q.parent.relative_to(ROOTS[3]))) for q in ROOTS[3].rglob("*.d.ts")),
        (str(HERE.parent / "core/repobrain/integrations/opencode.js"), "repobrain/integrations"),
        (str(HERE.parent / "core/repobrain/runners/tracer.py"), "repobrain/runners"),
        *collect_data_files("webview", includes=["js/**"]),
        *copy_metadata("mcp"),
        *copy_metadata("falkordb"),
        *copy_metadata("huggingface_hub"),
    ],
    hiddenimports=[*ours, *compiled, *grammars, *window, *lazy],
    # The window uses the system's GTK, which must match the system's WebKit.
    excludes=[
        *("tkinter", "PyQt5", "PyQt6", "PySide2", "PySide6", "qtpy", "hf_xet", "PIL", "setuptools"),
        *("mypy", "pytest", "hypothesis", "readline", "curses"),
        *(f"gi.repository.{name}" for name in ("Gtk", "Gdk", "GLib", "Gio", "GObject", "Soup")),
        "gi.repository.WebKit2",
    ],
)
found.scripts = [s for s in found.scripts if not s[0].startswith(("pyi_rth_g",))]


def placed(entry):
    """Where a library goes, or None for one that the system's own must stand in for."""
    name, source, kind = entry
    if not LINUX or "/" in name or kind == "EXTENSION":
        return None if name.startswith(("gi_typelibs", "gio_modules", "share/", "lib/")) else entry
    if name.startswith(("libstdc++", "libgomp")):
        return f"{ENGINE}/{name}", source, kind  # an older one beside Python would break WebKit
    needed = ("libpython", "libssl", "libcrypto", "libsqlite", "libffi", "libz.", "libbz2")
    needed += ("liblzma", "libgcc_s", "libexpat", "libuuid")
    return entry if kind == "DATA" or name.startswith(needed) else None


libraries = list(filter(None, map(placed, found.binaries)))
data = list(filter(None, map(placed, found.datas)))
licences = Path(workpath, "LICENSES.txt")
licences.write_text(runpy.run_path(str(HERE / "licences.py"))["collect"](m[0] for m in found.pure))
data.append((licences.name, str(licences), "DATA"))

modules = PYZ(found.pure)
launcher = EXE(modules, found.scripts, name="repobrain", exclude_binaries=True)
contents = [Path(launcher.name), *(Path(source) for _, source, _ in data)]
digest = hashlib.sha256(b"".join(p.read_bytes() for p in contents if p.is_file())).hexdigest()
build_id = Path(workpath, BUILD_FILE)
build_id.write_text(f"{VERSION}-{digest[:12]}-{int(time.time())}")
data.append((build_id.name, str(build_id), "DATA"))
if "--onefile" in sys.argv:
    extra = [(LAUNCHER, launcher.name, "DATA")]
    EXE(modules, found.scripts, libraries, data, extra, name="repobrain")
else:
    COLLECT(launcher, libraries, data, name="repobrain")
