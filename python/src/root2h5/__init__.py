"""Reads ROOT files and their conversions into awkward, numpy and Arrow.

    events = root2h5.open("run7.root").arrays(keep="Muon_*", cut="nMuon >= 2", zip=True)

`open` gives a `Dataset`, which reads. `convert` and `verify` are the commands of the same names. The package has no
reader of its own: each call starts the command root2h5, which the wheel carries, and takes an Arrow stream from it.
"""

from ._command import DifferentError, Error
from ._dataset import Dataset, Selection, open
from ._jobs import convert, verify

__all__ = ["Dataset", "DifferentError", "Error", "Selection", "convert", "open", "verify"]
