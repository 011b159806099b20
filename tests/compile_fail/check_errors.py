"""Compiles each case of a source file, and checks its error: check_errors.py SOURCE COMPILER [FLAGS]."""

import pathlib
import re
import subprocess
import sys
import tempfile

MOST_LINES = 24
source, compiler = sys.argv[1], [*sys.argv[2:], "-std=c++20"]
folder = tempfile.TemporaryDirectory()
header = pathlib.Path(folder.name, "first.hpp")
header.write_text("#include <sluice/sluice.hpp>\n")
subprocess.run([*compiler, "-xc++-header", header, "-o", f"{header}.gch"], check=True)
compiler += ["-fsyntax-only", "-include", header]


def compile_with(*flags):
    return subprocess.run([*compiler, *flags, source], capture_output=True, text=True, check=False)


def faults_of(name, phrases):
    output = compile_with(f"-D{name}").stderr
    errors = [line for line in output.splitlines() if " error: " in line]
    faults = [f"does not say: {p}" for p in phrases if p not in "".join(errors)]
    if len(errors) != 1:
        faults.append(f"gives {len(errors)} errors")
    if len(output.splitlines()) > MOST_LINES:
        faults.append(f"takes {len(output.splitlines())} lines")
    print(f"{name}: {len(output.splitlines())} lines", *faults, *([output] if faults else []), sep="\n  ")
    return faults


control = compile_with()
if control.returncode != 0:
    sys.exit(f"with no case defined, the file must compile:\n{control.stderr}")
with open(source, encoding="utf-8") as text:
    cases = re.findall(r"// case (\w+)\n((?: *// says .*\n)+)", text.read())
failed = [name for name, says in cases if faults_of(name, re.findall(r"says (.*)", says))]
sys.exit(1 if failed or not cases else 0)
