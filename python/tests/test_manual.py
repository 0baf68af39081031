import re
import shutil

from conftest import CHECKOUT


def test_examples_run(nano, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(nano, "run7.root")
    names = {}
    for example in re.findall(r"(?ms)^```python\n(.*?)^```", (CHECKOUT / "docs/python.md").read_text()):
        exec(example, names)
