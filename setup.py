"""Lets pip build the Python package: CMake compiles its module. The rest is in pyproject.toml."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        folder = Path(self.build_temp)
        target = Path(self.get_ext_fullpath(extension.name))
        jobs = os.environ.get("JOBS", str(len(os.sched_getaffinity(0))))
        subprocess.run(["cmake", "-S", ".", "-B", str(folder), "-G", "Ninja", f"-DCOLLSIM_PYTHON={sys.executable}",
                        *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
        subprocess.run(["cmake", "--build", str(folder), "-j", jobs, "--target", "collsim-python"], check=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "python" / "collsim" / target.name, target)


setup(
    version=re.findall(r"project\(collsim VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("collsim._core", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build/pip"}},
)
