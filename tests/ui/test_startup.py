from numba.core.event import install_recorder

import coat_core as cc
from benchmarks.timing import customers
from coat_core.ui import startup


def test_after_the_install_an_upload_compiles_nothing():
    startup.compile_kernels()
    with install_recorder("numba:compile") as compilations:
        cc.map_advice(cc.advise(customers(120), "left"))
    assert not compilations.buffer
