"""Times a small Sluice program's compilation against a baseline: compile_time.py COMPILER [FLAGS]."""

import statistics
import subprocess
import sys
import time

TARGET = 3
RUNS = 7
BASELINE = "#include <vector>\n#include <complex>\n#include <string>\n#include <functional>\n"
PROGRAM = """#include <sluice/sluice.hpp>
namespace sl = sluice;
float f(const sl::array<float, 2>& a, sl::subarray<float, 2> b, sl::strided<float, 2> c) {
  return *sl::norm(a) + *sl::norm(b, 1) + *sl::norm(c, sl::inf);
}
"""


def seconds(source, level):
    start = time.perf_counter()
    command = [*sys.argv[1:], "-std=c++20", level, "-c", "-o", "/dev/null", "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return time.perf_counter() - start


missed = False
print("\ncompiling sluice.hpp and three norms")
for option in ("-O0", "-O2"):
    pairs = [(seconds(PROGRAM, option), seconds(BASELINE, option)) for _ in range(RUNS)]
    ours, baseline = map(statistics.median, zip(*pairs))
    verdict = "met" if ours <= TARGET * baseline else "MISSED"
    missed |= verdict != "met"
    print(f"  {option}: {ours:.2f} s against {baseline:.2f} s; target {TARGET}x: {ours / baseline:.2f}x, {verdict}")
sys.exit(2 if missed else 0)
