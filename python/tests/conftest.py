"""The tests use the command that ROOT2H5_BINARY names, and otherwise build it."""

import os
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session", autouse=True)
def binary(tmp_path_factory):
    if "ROOT2H5_BINARY" not in os.environ:
        built = tmp_path_factory.mktemp("bin") / "root2h5"
        subprocess.run(["go", "build", "-o", built, "./cmd/root2h5"], cwd=CHECKOUT, check=True)
        os.environ["ROOT2H5_BINARY"] = str(built)
    return os.environ["ROOT2H5_BINARY"]


@pytest.fixture(scope="session")
def testdata():
    return CHECKOUT / "testdata"


@pytest.fixture(scope="session")
def nano(testdata):
    return testdata / "nano.root"


@pytest.fixture(scope="session")
def numbered(binary, tmp_path_factory):
    """A file of 300,000 rows, far more than a pipe holds. Row i has i, and label 1 only in the last quarter."""
    import numpy as np
    import pyarrow as pa

    import root2h5

    i = np.arange(300_000)
    image = pa.FixedSizeListArray.from_arrays(np.repeat(i, 4).astype("f4"), 4)
    path = tmp_path_factory.mktemp("data") / "numbered.h5"
    root2h5.convert(pa.table({"i": i, "label": i >= 225_000, "image": image}), path, compress="none")
    return path
