import multiprocessing

import numpy as np
import pytest

import root2h5


def rows_of(batches):
    return np.concatenate([batch["i"] for batch in batches])


def test_batches_come_in_order(numbered):
    batches = list(root2h5.open(numbered).batches(7000))
    assert [len(batch["i"]) for batch in batches] == [7000] * 42 + [6000]
    assert np.array_equal(rows_of(batches), np.arange(300_000))
    assert batches[1]["image"].shape == (7000, 4)
    assert all(values.flags.writeable for values in batches[1].values())


def test_shuffle_mixes_sorted_samples_and_keeps_rows_together(numbered):
    dataset = root2h5.open(numbered)
    batches = list(dataset.batches(5000, shuffle=0))
    assert np.array_equal(np.sort(rows_of(batches)), np.arange(300_000))
    for batch in batches:
        assert 0.2 < batch["label"].mean() < 0.3
        assert np.array_equal(batch["image"][:, 3], batch["i"])
    assert np.array_equal(rows_of(batches), rows_of(dataset.batches(5000, shuffle=0)))
    assert not np.array_equal(rows_of(batches), rows_of(dataset.batches(5000, shuffle=1)))


def shard_rows(dataset, index, shuffle):
    return rows_of(dataset.batches(999, shard=(index, 3), shuffle=shuffle))


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("shuffle", [False, True])
def test_forked_shards_have_every_row_once(numbered, shuffle):
    dataset = root2h5.open(numbered).select(cut="i % 3 != 0", entries=(10, 50_000))
    running = root2h5.open(numbered).batches(1000)
    first = next(running)
    with multiprocessing.get_context("fork").Pool(3) as pool:
        shards = pool.starmap(shard_rows, [(dataset, index, shuffle) for index in range(3)])
    assert np.sort(np.concatenate(shards)).tolist() == [i for i in range(10, 50_000) if i % 3]
    assert np.array_equal(rows_of([first, *running]), np.arange(300_000))


def test_drop_last_gives_every_shard_as_many_batches(numbered):
    dataset = root2h5.open(numbered).select(cut="i > 100000")
    for index in range(2):
        assert [len(batch["i"]) for batch in dataset.batches(10_000, shard=(index, 2), drop_last=True)] == [10_000] * 4


@pytest.mark.parametrize("shuffle", [False, 1])
def test_shards_of_a_recipe_divide_its_rows(numbered, shuffle):
    dataset = root2h5.open([]).select(recipe={"files": [numbered], "entries": "5:200000", "cut": "i > 100000"})
    shards = [shard_rows(dataset, index, shuffle) for index in range(3)]
    assert np.array_equal(np.sort(np.concatenate(shards)), np.arange(100_001, 200_000))
    assert set(map(len, shards)) == {33_333}


def test_more_shards_than_rows(numbered):
    dataset = root2h5.open(numbered).select(entries=(0, 2))
    assert sorted(int(i) for index in range(3) for batch in dataset.batches(5, shard=(index, 3), shuffle=1) for i in batch["i"]) == [0, 1]


def test_lists_have_to_be_padded(nano):
    with pytest.raises(root2h5.Error, match=r"Jet_pt .* pad it"):
        next(root2h5.open(nano).batches(4, keep="Jet_pt"))
    batch = next(root2h5.open(nano).batches(4, keep="Jet_pt", pad={"Jet_*": 6}, set={"label": 1}, shard=(1, 2)))
    assert batch["Jet_pt"].shape == batch["Jet_valid"].shape == (4, 6)
    assert batch["label"].tolist() == [1] * 4
    assert np.array_equal(batch["Jet_valid"], ~np.isnan(batch["Jet_pt"]))
