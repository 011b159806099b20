"""Checks the CUDA kernels against what the compiler reports, and against the build budget."""

import argparse
import re
import subprocess
import sys
import tempfile

MOST_KERNELS = 500
MOST_REGISTERS = 64
REDUCERS = ["sum_of_powers<{}, 1>", "sum_of_powers<{}, 2>", "extreme_modulus<{}>"]
# 512 threads with four 16-byte loads each keep 32 KiB in flight on a multiprocessor.
MOST_REGISTERS_OF_ANY = 128


def run(*command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def by_kernel(pattern, text):
    """Cuts text at each match, and keys each piece by the demangled name that was matched."""
    pieces = re.split(pattern, text)
    names = run("c++filt", text="\n".join(pieces[1::2])).splitlines()
    short = [re.sub(r"sluice::detail::(gpu::)?| (?=>)", "", name) for name in names]
    return dict(zip((re.search(r"\w+<.*?>(?=\(\w+(_job|_piece))", name)[0] for name in short), pieces[2::2]))


def check_kernel(name, report, ptx, most_registers):
    registers = int(re.search(r"Used (\d+) registers", report)[1])
    local = sum(map(int, re.findall(r"(\d+) bytes (?:stack frame|spill)", report)))
    wide_loads = len(re.findall(r"ld\.global\.(?:nc|cg)\.(?:v4\.[ubf]32|v2\.[ubf]64)", ptx))
    wide_stores = len(re.findall(r"st\.global\.cg\.(?:v4\.[ubf]32|v2\.[ubf]64)", ptx))
    # reduce_runs has four loads in flight for a single run, and four for several.
    in_packs = r"reduce_(narrow|list)|clip_list|map_runs<run_copier|reduce_strided<neighbour_loader<plain"
    wanted = 8 if "reduce_runs" in name else 4 if re.match(in_packs, name) else 0
    wanted_stores = 4 if re.match("map_runs|clip_list", name) else 0
    held = registers <= most_registers and local == 0 and wide_loads >= wanted and wide_stores >= wanted_stores
    print(f"{name}: {registers} registers, {local} bytes of stack or spill, {wide_loads} 16-byte loads"
          f" and {wide_stores} stores{'' if held else ': FAILED'}")
    return held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ptxas", required=True)
    parser.add_argument("--ptx", required=True, nargs="+", help="of the float, half and double kernels")
    parser.add_argument("--library", required=True)
    args = parser.parse_args()

    reports, bodies = {}, {}
    for ptx in args.ptx:
        with tempfile.NamedTemporaryFile() as cubin:
            log = run(args.ptxas, "-v", "-arch=sm_90", ptx, "-o", cubin.name)
        reports |= by_kernel(r"Compiling entry function '(\w+)'", log)
        with open(ptx, encoding="utf-8") as source:
            bodies |= by_kernel(r"\.entry (\w+)", source.read())
    names = [
        f"{kernel}<plain_loader<{real}>, {reducer.format(real)}>"
        for kernel in ("reduce_runs", "reduce_strided", "reduce_narrow", "reduce_short", "reduce_list")
        for real in ("float", "double")
        for reducer in REDUCERS
    ]
    names += [f"reduce_strided<neighbour_loader<plain_loader<float>>, {r.format('float')}>" for r in REDUCERS]
    names += [f"reduce_runs<{loader}, best_index<float>>" for loader in ("plain_loader<float>", "half_loader<true>")]
    others = [name for name in reports if name not in names and not re.search("complex_pair|integer_loader", name)]
    passed = [check_kernel(name, reports[name], bodies[name], MOST_REGISTERS) for name in names]
    passed += [check_kernel(name, reports[name], bodies[name], MOST_REGISTERS_OF_ANY) for name in others]

    symbols = run("nm", "--defined-only", args.library)
    kernels = set(re.findall(r"3gpu\d+((?:reduce_(?:runs|strided|narrow|short|list)|map_(?:elements|runs|tiles)|clip_list)I\w+?)vNS1_\d+\w+_job", symbols))
    print(f"{len(kernels)} precompiled kernels, of at most {MOST_KERNELS}")
    passed.append(len(reports) <= len(kernels) <= MOST_KERNELS)
    print(f"{passed.count(True)} checks held, {passed.count(False)} did not")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
