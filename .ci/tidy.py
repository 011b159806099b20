"""Runs clang-tidy on every source file of a build: tidy.py BUILD_FOLDER JOBS.

A file that is compiled several times is checked once. clang cannot parse the CUDA Toolkit's headers,
so .cu files are checked as the simulator compiles them, and those that only nvcc builds are left out.
Version 22 passes over system headers, which makes it three times as fast as 19.
"""

import json
import pathlib
import re
import subprocess
import sys
import tempfile

build, jobs = pathlib.Path(sys.argv[1]).resolve(), sys.argv[2]
commands = {}
for entry in json.loads((build / "compile_commands.json").read_text()):
    file = pathlib.Path(entry["file"])
    if file.parent.name == "kernel_table" and not file.name.startswith("float_"):
        continue  # the same source, for other types
    if "nvcc" not in entry["command"] and (build not in file.parents or file.parent.name == "Unity"):
        entry["command"] = re.sub(r" -f(tree-loop-vectorize|vect-cost-model=\w+)", "", entry["command"])  # g++'s own
        commands.setdefault(file.read_text(), entry)

with tempfile.TemporaryDirectory() as folder:
    (pathlib.Path(folder) / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    # omp.h is that of the sanitizers' clang 19: Debian allows one libomp at a time.
    omp = "-extra-arg=-idirafter/usr/lib/llvm-19/lib/clang/19/include"
    gcc_flags = ["-extra-arg=-Wno-unknown-warning-option", "-extra-arg=-Wno-ignored-optimization-argument"]
    extra = [omp, *gcc_flags, *sys.argv[3:]]
    sys.exit(subprocess.call(["run-clang-tidy-22", "-quiet", "-j", jobs, "-p", folder, *extra]))
