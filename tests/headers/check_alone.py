"""Compiles each installed header as the only one in a file, twice over."""

import argparse
import pathlib
import subprocess
import sys
import tempfile

NEED_NVCC = ("sluice/adapters/cuda_half.hpp", "sluice/adapters/thrust.hpp")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--nvcc")
parser.add_argument("--without", help="leaves out the headers with this in their name")
parser.add_argument("source", type=pathlib.Path)
parser.add_argument("compiler")
parser.add_argument("flags", nargs="*")
args = parser.parse_args()

names = sorted(str(file.relative_to(root)) for root in args.source.glob("*/include") for file in root.rglob("*.hpp"))
failed = []
for name in names:
    if args.without and args.without in name or name in NEED_NVCC and not args.nvcc:
        print("left out:", name)
        continue
    with tempfile.TemporaryDirectory() as folder:
        file = pathlib.Path(folder, "alone.cu" if name in NEED_NVCC else "alone.cpp")
        # A device compiler knows CUDA's keywords without being told.
        keywords = "#include <simt_device.h>\n" if "/device/" in name else ""
        file.write_text(keywords + f"#include <{name}>\n" * 2)
        if name in NEED_NVCC:
            own = [flag for flag in args.flags if flag.startswith("-I") and "simt" not in flag]
            command = [args.nvcc, "-c", "-o", file.with_suffix(".o"), *own]
        else:
            command = [args.compiler, "-fsyntax-only", *args.flags]
        if subprocess.call([*command, "-std=c++20", file]) != 0:
            failed.append(name)
print(f"{len(names)} headers; these do not compile alone: {failed}")
sys.exit(1 if failed or not names else 0)
