import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest

import root2h5


def children():
    return [int(pid) for task in Path("/proc/self/task").iterdir() for pid in (task / "children").read_text().split()]


@pytest.fixture(autouse=True)
def nothing_is_left(tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    before = children()
    yield
    assert children() == before
    assert list(temporary.iterdir()) == []


def test_errors_have_the_message_of_the_command(nano):
    with pytest.raises(root2h5.Error, match=r"^absent\.root: no such file"):
        root2h5.open("absent.root").arrays()
    with pytest.raises(root2h5.Error, match="Muon_pt"):
        root2h5.open(nano).arrays(keep="Muon_ptt")


@pytest.mark.parametrize("selection", [{"entries": slice(0, 9, 2)}, {"entries": range(0, 8, 4)}, {"entries": (-3, None)}, {"keep": []}, {"kep": "x"}])
def test_bad_selections(nano, selection):
    with pytest.raises((ValueError, TypeError)):
        root2h5.open(nano).arrays(**selection)


@pytest.mark.parametrize("read", [lambda d: d.arrays(), lambda d: list(d.iterate()), lambda d: list(d.batches(10)), pa.table])
@pytest.mark.parametrize("status", [0, 2])
def test_stream_that_is_cut_between_batches_is_an_error(binary, numbered, tmp_path, monkeypatch, read, status):
    whole = pa.ipc.open_stream(subprocess.check_output([binary, "dump", numbered, "--format", "arrow"]))
    with pa.ipc.new_stream(tmp_path / "short", whole.schema) as writer:
        writer.write_batch(whole.read_next_batch())
    stand_in = tmp_path / "root2h5"
    stand_in.write_text(f"#!/bin/sh\nhead -c -8 {tmp_path}/short\nexit {status}\n")
    stand_in.chmod(0o755)
    monkeypatch.setenv("ROOT2H5_BINARY", str(stand_in))
    with pytest.raises(Exception, match="cut short" if status == 0 else "status 2"):
        read(root2h5.open(numbered))


def test_killed_command_is_an_error(numbered):
    before = children()
    batches = root2h5.open(numbered).batches(10)
    next(batches)
    (command,) = set(children()) - set(before)
    os.kill(command, signal.SIGKILL)
    with pytest.raises(root2h5.Error, match="signal 9"):
        list(batches)


def test_abandoned_readers_leave_nothing(numbered):
    dataset = root2h5.open(numbered)
    next(dataset.iterate(10))
    next(dataset.batches(10, shuffle=True))
    dataset.__arrow_c_stream__()


def test_interrupt_leaves_no_process_and_no_output(tmp_path):
    script = """
import os, time, pyarrow as pa, root2h5
batch = pa.record_batch({"i": range(1_000_000)})
def batches():
    yield batch
    print(open(f"/proc/self/task/{os.getpid()}/children").read(), flush=True)
    time.sleep(60)
root2h5.convert(pa.RecordBatchReader.from_batches(batch.schema, batches()), "out.h5")
"""
    environment = {**os.environ, "PYTHONPATH": str(Path(root2h5.__file__).parent.parent)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as python:
        command = int(python.stdout.readline())
        python.send_signal(signal.SIGINT)
    assert python.returncode != 0
    assert not Path(f"/proc/{command}").exists()
    assert list(tmp_path.iterdir()) == []


def test_convert_and_verify(nano, testdata, tmp_path):
    output = tmp_path / "out.h5"
    assert "Events" in root2h5.convert(nano, output, keep=["Muon_*"], verify=True)
    assert root2h5.verify(nano, output)
    assert root2h5.verify(output)
    with pytest.raises(root2h5.Error, match="exists"):
        root2h5.convert(pa.table({"i": range(1_000_000)}), output)
    with pytest.raises(root2h5.DifferentError):
        root2h5.verify(testdata / "dataset_new.root", output)
