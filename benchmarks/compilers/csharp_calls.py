"""Builds and runs Calls.cs with the Roslyn of the .NET SDK on PATH, which needs no NuGet."""

import shutil
import subprocess
import tempfile
from pathlib import Path


def main():
    *_, newest = subprocess.check_output(["dotnet", "--list-sdks"], text=True).splitlines()
    version, _, folder = newest.partition(" ")
    sdks = Path(folder.strip("[]"))
    roslyn = sdks / version / "Roslyn" / "bincore"
    packs = (max(pack.iterdir()) for pack in sorted(sdks.parent.glob("packs/*.App.Ref")))
    framework = [library for pack in packs for library in sorted(pack.glob("ref/*/*.dll"))]
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "Calls.dll"
        names = ("Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll")
        copied = [shutil.copy(roslyn / name, scratch) for name in names]
        shutil.copy(roslyn / "csc.runtimeconfig.json", program.with_suffix(".runtimeconfig.json"))
        build = ["dotnet", roslyn / "csc.dll", "-nologo", "-warn:0", f"-out:{program}"]
        build += [f"-r:{each}" for each in (*framework, *copied)]
        subprocess.run([*build, Path(__file__).with_name("Calls.cs")], check=True)
        subprocess.run(["dotnet", program, *framework], check=True)


if __name__ == "__main__":
    main()
