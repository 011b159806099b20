"""Uses Sluice from outside its tree in each way that docs/install.md offers.

check_package.py BUILD_FOLDER [unittest options], where the folder has a finished static build. The other
builds take that one's options, so that ccache has their objects.
"""

import json
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
CACHE = dict(re.findall(r"^([\w-]+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
ALIKE = [
    f"-D{name}={CACHE[name]}"
    for name in ("CMAKE_BUILD_TYPE", "CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER_LAUNCHER",
                 "CMAKE_CUDA_COMPILER_LAUNCHER", "SLUICE_CUDA", "SLUICE_CUDA_WITHOUT_GPU", "SLUICE_OPENCL",
                 "SLUICE_WERROR")
    if name in CACHE
]
HAS_CUDA = "CMAKE_CUDA_COMPILER" in CACHE


def without(*packages):
    return [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in packages]


class Package(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(tempfile.mkdtemp(prefix="sluice-package-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = os.environ | {"SLUICE_CACHE_DIR": str(BUILD / "kernel_cache"),
                                         "POCL_CACHE_DIR": str(BUILD / "pocl_cache")}
        shutil.copytree(SOURCE / "tests/package/consumer", self.folder / "consumer")
        for program in (SOURCE / "docs/examples").glob("*.cpp"):
            shutil.copy(program, self.folder / "consumer")

    def call(self, *command, succeeds=True):
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env=self.environment,
                              text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(done.returncode == 0, succeeds, f"{command}\n{done.stdout[-6000:]}")
        return done.stdout

    def configure(self, source, build, *options, succeeds=True):
        return self.call("cmake", "-GNinja", "-S", source, "-B", build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                         *options, succeeds=succeeds)

    def compile(self, build, *options):
        self.call("cmake", "--build", build, "-j", os.cpu_count(), *options)

    def install(self, build):
        """The prefix is moved afterwards, and must not mention where anything was."""
        self.call("cmake", "--install", build, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        for file in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
            for place in (SOURCE, self.folder):
                self.assertNotIn(str(place), file.read_text(), file)
        return prefix

    def consume(self, *options, program="demo", library="sluice::sluice", runs=True):
        self.configure("consumer", "use", f"-DPROGRAM={program}", f"-DLIBRARY={library}", *options)
        commands = json.loads((self.folder / "use/compile_commands.json").read_text())
        own = next(each["command"] for each in commands if each["file"].endswith(f"consumer/{program}.cpp"))
        allowed = r"-I.*|-isystem|-std=(c|gnu)\+\+2[0a]|-O3|-g|-DNDEBUG|-o|-c|-pthread"
        allowed += "|-DHWY_COMPILE_ONLY_STATIC|-DBOOST_ALL_NO_LIB"  # the git test's own, and Boost's
        self.assertEqual([w for w in shlex.split(own) if w[0] == "-" and not re.fullmatch(allowed, w)], [])
        self.compile("use", "--target", "program")
        if runs:
            self.call(self.folder / "use/program")

    def assert_only_the_library(self, build):
        targets = self.call("ninja", "-C", build, "-t", "targets", "all")
        self.assertEqual(re.findall(r"^(?:test|bench|example)_\w+:", targets, re.MULTILINE), [])

    def consume_by_pkg_config(self, prefix):
        self.environment["PKG_CONFIG_PATH"] = str(next(prefix.rglob("pkgconfig")))
        flags = shlex.split(self.call("pkg-config", "--cflags", "--libs", "sluice"))
        self.call(CACHE["CMAKE_CXX_COMPILER"], "-std=c++20", "consumer/demo.cpp", "-o", "program", *flags,
                  "-Wl,-rpath," + self.call("pkg-config", "--variable=libdir", "sluice").strip())
        self.call(self.folder / "program")

    def test_installed_static(self):
        prefix = self.install(BUILD)
        components = "opencl;cuda" if HAS_CUDA else "opencl"
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", "-DVERSION=0.1", f"-DCOMPONENTS={components}", *without("MPI"))
        self.consume_by_pkg_config(prefix)

    def test_installed_mpi(self):
        self.consume(f"-DCMAKE_PREFIX_PATH={self.install(BUILD)}", "-DCOMPONENTS=mpi",
                     program="mpi_residual", library="sluice::mpi", runs=False)

    def test_installed_dispatch_needs_no_backend(self):
        self.consume(f"-DCMAKE_PREFIX_PATH={self.install(BUILD)}", "-DCOMPONENTS=dispatch",
                     *without("CUDAToolkit", "OpenCL", "OpenMP", "hwy", "range-v3", "MPI"),
                     program="collide", library="sluice::dispatch")

    def test_what_is_not_installed_is_refused(self):
        found = f"-DCMAKE_PREFIX_PATH={self.install(BUILD)}"
        self.assertRegex(self.configure("consumer", "a", found, "-DCOMPONENTS=metal", succeeds=False),
                         r'no\s+component\s+"metal"')
        self.assertRegex(self.configure("consumer", "b", found, "-DVERSION=99", succeeds=False), r'version\s+"99"')

    def test_installed_shared(self):
        self.configure(SOURCE, "shared", *ALIKE, "-DBUILD_SHARED_LIBS=ON", "-DBUILD_TESTING=OFF")
        self.assert_only_the_library("shared")
        self.compile("shared")
        prefix = self.install("shared")
        shutil.rmtree(self.folder / "shared")
        self.assertEqual(list(prefix.rglob("*.a")), [])
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}", *without("CUDAToolkit", "OpenCL", "OpenMP", "hwy"))
        self.consume_by_pkg_config(prefix)

    def test_archives(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "packed")
        deb, = (self.folder / "packed").glob("*.deb")
        self.assertIn("libboost-dev", self.call("dpkg-deb", "--field", deb, "Depends"))
        self.call("dpkg-deb", "--extract", deb, "root")
        self.consume(f"-DCMAKE_PREFIX_PATH={self.folder}/root/usr", program="norm_of_a_view")
        tarball, = (self.folder / "packed").glob("*.tar.gz")
        self.assertIn("cmake/sluice/sluice-config.cmake", self.call("tar", "tzf", tarball))

    def test_add_subdirectory(self):
        self.consume(f"-DSOURCE_FOLDER={SOURCE}", *ALIKE)
        self.assert_only_the_library("use")
        self.assertNotIn("90-real", (self.folder / "use/CMakeCache.txt").read_text())

    def test_git_url(self):
        """ccache cannot help a clone, so this is the quickest build: unoptimised, for one instruction set."""
        commit = self.call("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        self.consume(f"-DGIT_URL={SOURCE.as_uri()}", f"-DGIT_TAG={commit}", "-DSLUICE_CUDA=OFF", "-DSLUICE_OPENCL=OFF",
                     "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-DHWY_COMPILE_ONLY_STATIC",
                     "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=16", program="norm_of_a_view")
        self.assert_only_the_library("use")

    def test_a_missing_library_is_fetched_unless_that_is_off(self):
        """A folder stands in for the download."""
        missing = ["-DSLUICE_CUDA=OFF", *without("tl-expected")]
        self.assertIn("needs tl-expected", self.configure(SOURCE, "refused", *missing, "-DSLUICE_FETCH=OFF", succeeds=False))
        headers = pathlib.Path(CACHE["tl-expected_DIR"]).parents[2] / "include/tl"
        shutil.copytree(headers, self.folder / "download/include/tl")
        self.consume(f"-DSOURCE_FOLDER={SOURCE}", *missing,
                     f"-DFETCHCONTENT_SOURCE_DIR_SLUICE_EXPECTED={self.folder}/download",
                     program="collide", library="sluice::dispatch")
        self.assertIn("download/include", (self.folder / "use/compile_commands.json").read_text())

    def test_boost_needs_no_config_file(self):
        (self.folder / "bare/include").mkdir(parents=True)
        (self.folder / "bare/include/boost").symlink_to("/usr/include/boost")
        prefixes = f"-DCMAKE_PREFIX_PATH={self.folder}/bare;{self.install(BUILD)}"
        hidden = f"-DCMAKE_IGNORE_PATH={CACHE['Boost_DIR']};{CACHE['Boost_DIR'].replace('/usr/lib', '/lib')}"
        self.configure(SOURCE, "own", prefixes, hidden, "-DSLUICE_FETCH=OFF", "-DSLUICE_CUDA=OFF", "-DBUILD_TESTING=OFF")
        self.assertIn("bare/include", (self.folder / "own/compile_commands.json").read_text())
        self.consume(prefixes, hidden, "-DCOMPONENTS=dispatch", program="collide", library="sluice::dispatch")
        self.assertIn("bare/include", (self.folder / "use/compile_commands.json").read_text())

    def test_cuda_architectures_follow_the_gpus_present(self):
        def stand_in(name, script):
            (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / name).chmod(0o755)

        stand_in("nvcc", r"printf 'sm_75\nsm_80\nsm_86\nsm_90\nsm_120\n'")
        (self.folder / "ask.cmake").write_text(f"""include({SOURCE}/.cmake/cuda_architectures.cmake)
            sluice_default_architectures(chosen {self.folder}/nvcc)
            message("${{chosen}}")""")
        self.environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        common = "80-real;86-real;90-real;120-real"
        for report, wanted in ((r"printf '8.6\n12.0\n8.6\n'", "86-real;120-real"), ("echo 6.1", common),
                               ("echo 14.0", common), ("echo no driver 8.6; exit 9", common)):
            stand_in("nvidia-smi", report)
            self.assertEqual(self.call("cmake", "-P", "ask.cmake").strip(), wanted + ";75-virtual")
        stand_in("nvcc", r"printf 'sm_75\nsm_80\nsm_90\n'")
        self.assertEqual(self.call("cmake", "-P", "ask.cmake").strip(), "80-real;90-real;75-virtual")


if __name__ == "__main__":
    unittest.main(verbosity=2)
