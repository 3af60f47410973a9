"""charon on machines that are not like ours: no libyaml, or a bad llvmlite."""

import os
import subprocess
import sys

import pytest
from support import COMMAND, loaded, write


@pytest.mark.parametrize(
    ("package", "binding", "words"),
    [
        ("__version__ = '0.43.0'", "", "version 0.43.0, older than 0.45"),
        ("__version__ = '0.50.0'", "raise OSError('no libllvmlite.so')", "no libllvmlite.so"),
        ("__version__ = '0.99.0'", "", "has no attribute"),
        ("raise RuntimeError", "", "RuntimeError"),
    ],
)
def test_an_old_or_broken_llvmlite_means_the_python_engine(package, binding, words, folder):
    write("llvmlite/__init__.py", package)
    write("llvmlite/binding.py", binding)
    options = {"env": os.environ | {"PYTHONPATH": str(folder)}, "capture_output": True, "text": True}
    script = "import charon; game = charon.load('pig'); game._compile_time = -1; print(game.start(1).playouts(50, 1))"
    ran = subprocess.run([sys.executable, "-c", script], **options)
    assert (ran.stdout, ran.stderr) == (f"{loaded('pig').start(1).playouts(50, 1)}\n", "")
    ran = subprocess.run([*COMMAND, "run", "pig", "--engine", "native"], **options)
    assert ran.returncode == 2 and words in ran.stderr and "Traceback" not in ran.stderr


def test_a_pyyaml_without_libyaml_gets_one_line(folder):
    script = "import sys; sys.modules['yaml._yaml'] = None; from charon.__main__ import main; sys.exit(main())"
    ran = subprocess.run([sys.executable, "-c", script, "check", "pig"], capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert len(ran.stderr.splitlines()) == 1 and "built with libyaml" in ran.stderr
