"""Runs the command root2h5: its arguments, its process and its errors."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from typing_extensions import Self

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


class Error(Exception):
    """A failure of root2h5, with its message."""


class DifferentError(Error):
    """An output differs from its inputs, or from its own checksums."""


class TypesChangedError(Error):
    """A single pass met an entry that needs another type than the first entries did."""


ERROR_OF_STATUS = {1: DifferentError, 3: TypesChangedError}


def program() -> str:
    return os.environ.get("ROOT2H5_BINARY") or installed_program()


@functools.cache
def installed_program() -> str:
    """Prefers the command of this package's wheel, since another on the path may be of another version."""
    from importlib import metadata  # slow to import

    name = "root2h5.exe" if os.name == "nt" else "root2h5"
    site = Path(__file__).parent.parent
    candidates = [
        Path(str(file.locate()))
        for distribution in metadata.distributions(name="root2h5", path=[str(site)])
        for file in distribution.files or []
        if file.name == name
    ]
    candidates.append(site / "bin" / name)  # where pip install --target puts it
    found = next((str(path) for path in candidates if path.is_file()), None) or shutil.which(name)
    if found is None:
        raise Error("the command root2h5 is not installed; install the wheel, or set ROOT2H5_BINARY to its path")
    return found


def names_of(paths: Paths) -> list[str]:
    if isinstance(paths, str | bytes | os.PathLike):
        return [os.fsdecode(paths)]
    return [os.fsdecode(path) for path in paths]


def flags_of(options: Mapping[str, object]) -> Iterator[str]:
    """Turns skip_bad_files=True into --skip-bad-files, keep=["a", "b"] into two flags, and set={"x": 1} into --set=x=1."""
    # Steps run in the order of their flags. With the recipe first, a cut can use what the recipe defines.
    for name, value in sorted(options.items(), key=lambda option: option[0] != "recipe"):
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if value is True:
            yield flag
        elif name == "entries":
            start, stop = bounds_of(value)
            yield f"{flag}={start}:{'' if stop is None else stop}"
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={text_of(item)}" for key, item in value.items())
        elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
            items = list(value)
            if name == "keep" and not items:  # no flag at all would keep everything
                raise ValueError("keep is empty")
            yield from (f"{flag}={text_of(item)}" for item in items)
        else:
            yield f"{flag}={text_of(value)}"


def text_of(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)


def json_value(value: object) -> object:
    """Returns what stands in JSON for a path, a mapping that is no dict, or numbers of numpy."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a recipe cannot hold {value!r}")


def bounds_of(entries: object) -> tuple[int, int | None]:
    """Returns the start and the stop of a slice, a range, a pair, or a text such as "100:200"."""
    start: Any
    stop: Any
    match entries:
        case None:
            return 0, None
        case slice(start=start, stop=stop, step=None | 1) | range(start=start, stop=stop, step=1):
            pass
        case [start, stop] if not isinstance(entries, range):
            pass
        case str() if entries.count(":") == 1:
            start, stop = (text or None for text in entries.split(":"))
        case _:
            raise ValueError(f"entries must be like slice(100, 200) or (100, 200), with no step, and not {entries!r}")
    start = int(start or 0)
    stop = None if stop is None else int(stop)
    if start < 0 or (stop is not None and stop < start):
        raise ValueError(f"entries count upwards from 0, so they cannot be {entries!r}")
    return start, stop


def input_arguments(names: Sequence[str], scratch: Path) -> list[str]:
    """Returns the names as arguments, or in a list if they would make the command line too long for any system."""
    longest_line = 24_000
    if sum(map(len, names)) < longest_line:
        return ["--", *names]
    listing = scratch / "inputs.txt"
    # In a list, # starts a comment and spaces around a name are dropped.
    listing.write_bytes(b"".join(os.fsencode(f"./{name}\n" if name.startswith(("#", " ")) else f"{name}\n") for name in names))
    return [f"--files-from={listing}", "--"]


class Command:
    """A running command. It is stopped when it is closed or collected, or when Python exits."""

    def __init__(self, verb: str, inputs: Sequence[str], options: Mapping[str, object], *last: str, feed: bool = False) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="root2h5-"))
        try:
            source = Path(os.devnull)
            if isinstance(recipe := options.get("recipe"), Mapping):
                source = self.scratch / "recipe.json"
                source.write_text(json.dumps(recipe, ensure_ascii=False, indent=1, default=json_value), encoding="utf-8")
                # The paths in a recipe start from its file, or on standard input from the current directory.
                options = {**options, "recipe": source if feed else "-"}
            arguments = [program(), verb, *flags_of(options), *input_arguments(inputs, self.scratch), *last]
            # Messages go to a file, since a pipe that nobody reads would fill up and block the command.
            with source.open("rb") as stdin, (self.scratch / "messages").open("wb") as messages:
                self.process = subprocess.Popen(arguments, stdin=subprocess.PIPE if feed else stdin, stdout=subprocess.PIPE, stderr=messages)
        except BaseException:
            shutil.rmtree(self.scratch)
            raise
        self.close = weakref.finalize(self, stop, self.process, self.scratch, os.getpid(), writes_files=verb == "convert")
        self.stdin = cast(IO[bytes], self.process.stdin)
        self.stdout = cast(IO[bytes], self.process.stdout)
        widen_pipe(self.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wait(self) -> None:
        """Waits for the end of the command, and raises its error."""
        status = self.process.wait()
        if status == 0:
            return
        message = (self.scratch / "messages").read_text(encoding="utf-8", errors="replace").strip()
        if status < 0:
            message = f"{message}\nthe command root2h5 was ended by signal {-status}".strip()
        message = "\n".join(line.removeprefix("root2h5: ") for line in message.splitlines())
        raise ERROR_OF_STATUS.get(status, Error)(message or f"the command root2h5 ended with status {status}")

    def text(self) -> str:
        """Returns all that a command prints, if it succeeds."""
        printed = self.stdout.read()
        self.wait()
        return printed.decode(errors="replace")


def stop(process: subprocess.Popen[bytes], scratch: Path, owner: int, *, writes_files: bool) -> None:
    if os.getpid() != owner:
        return  # this is a fork, and the command is its parent's
    try:
        if writes_files:
            process.terminate()  # which lets it remove an unfinished output
            process.wait()
    finally:
        process.kill()
        process.wait()
        for pipe in (process.stdin, process.stdout):
            if pipe is not None:
                with contextlib.suppress(OSError):
                    pipe.close()
        shutil.rmtree(scratch, ignore_errors=True)


def widen_pipe(pipe: IO[bytes]) -> None:
    """With Linux's default of 64 KiB, the two processes would spend their time waking each other."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):  # a user's pipes have a quota
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)
