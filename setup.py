"""The dependencies. They stand here because no marker can tell glibc from musl; the rest is in pyproject.toml."""

import platform
import sys

from setuptools import setup

dependencies = [
    "lark>=1.3,<2",
    "pyyaml>=6.0.1",
    "jsonschema>=4.21",
    "referencing>=0.30",
    "tqdm>=4.66",
    "prompt_toolkit>=3.0.40",
]

# Only where llvmlite has wheels: building it needs LLVM.
if sys.platform != "linux" or platform.libc_ver()[0] == "glibc":
    dependencies.append(
        "llvmlite>=0.45; platform_python_implementation == 'CPython' and ("
        "(sys_platform == 'linux' and (platform_machine == 'x86_64' or platform_machine == 'aarch64')) or "
        "(sys_platform == 'darwin' and platform_machine == 'arm64') or "
        "(sys_platform == 'win32' and platform_machine == 'AMD64'))"
    )

setup(install_requires=dependencies)
