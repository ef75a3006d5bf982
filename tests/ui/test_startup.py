import subprocess
import sys

from benchmarks.serving import ROOT

# In a process of its own, a kernel is loaded or compiled only when it is called, whatever the cache on disk holds.
PROGRAM = """
import gc, runpy
from numba.core.dispatcher import Dispatcher
import coat_core as cc
from benchmarks.timing import customers

def ready():
    kernels = [each for each in gc.get_objects() if issubclass(type(each), Dispatcher)]
    return {(kernel.__name__, signature) for kernel in kernels for signature in kernel.signatures}

runpy.run_module("coat_core.ui.startup", run_name="__main__")
installed = ready()
cc.map_advice(cc.advise(customers(1_600), "left"))
print(sorted({name for name, _ in ready() - installed}))
"""


def test_after_the_install_an_upload_compiles_nothing():
    run = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.stdout.strip() == "[]", run.stderr
