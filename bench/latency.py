#!/usr/bin/env python3
"""Times root2h5 against uproot and h5py on a NanoAOD that a real XRootD server sends over a slow link.

usage: latency.py ROOT2H5 FILE [--round-trip MS] [--runs N]

It needs the program xrootd on PATH, and uproot with h5py, aiohttp, requests and XRootD's bindings. The link is a proxy on
loopback that delays each direction by half a round trip, and a new connection by a whole one. It limits no bandwidth.
"""
import argparse
import asyncio
import contextlib
import importlib.util
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from timing import in_turn

COLUMNS = (
    "run,luminosityBlock,event,genWeight,MET_pt,MET_phi,nJet,Jet_pt,Jet_eta,Jet_phi,Jet_mass,Jet_btagDeepFlavB,"
    "nMuon,Muon_pt,Muon_eta,Muon_phi,nElectron,Electron_pt,Electron_eta,Electron_phi"
)


def handlers_for(scheme: str, columns: str) -> list[str]:
    """uproot has a default reader, which is fsspec's, and one of its own for each protocol. The fastest is the peer."""
    if scheme == "root":
        return ["XRootDSource", "default"] if importlib.util.find_spec("fsspec_xrootd") else ["XRootDSource"]
    return ["default"] if columns == "*" else ["default", "HTTPSource"]  # HTTPSource fails on thousands of ranges


async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def receive() -> None:
        with contextlib.suppress(ConnectionError):
            while data := await reader.read(1 << 20):
                in_flight.put_nowait((time.monotonic() + delay, data))
        in_flight.put_nowait((time.monotonic() + delay, b""))

    receiving = asyncio.create_task(receive())
    while True:
        due, data = await in_flight.get()
        await asyncio.sleep(due - time.monotonic())
        if not data or writer.is_closing():
            break
        writer.write(data)
    writer.close()
    await receiving


def start_proxy(server_port: int, round_trip: float) -> int:
    async def connect(client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter) -> None:
        await asyncio.sleep(round_trip)  # TCP's handshake
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", server_port, limit=1 << 20)
        await asyncio.gather(relay(client_reader, server_writer, round_trip / 2), relay(server_reader, client_writer, round_trip / 2))

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return listener.sockets[0].getsockname()[1]


@contextlib.contextmanager
def xrootd_server(file: Path) -> Iterator[int]:
    """Serves one file as /data/in.root, over both root:// and http:// on one port."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:
        Path(home, "data").mkdir()
        Path(home, "data/in.root").symlink_to(file.resolve())
        Path(home, "config").write_text(
            f"all.export /data r/o\noss.localroot {home}\nall.adminpath {home}\nall.pidpath {home}\n"
            f"xrd.port {port}\nxrd.allow host localhost\nxrd.protocol http:{port} libXrdHttp.so\n"
        )
        as_user = ["unshare", "--map-user=1", "--map-group=1"] if os.geteuid() == 0 else []  # xrootd refuses to run as root
        server = subprocess.Popen([*as_user, "xrootd", "-I", "v4", "-c", "config", "-l", f"{home}/log"], cwd=home)
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.1)
            if server.poll() is not None:
                raise SystemExit(Path(home, "log").read_text())
            yield port
        finally:
            server.kill()
            server.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def run_peer(url: str, target: str, handler: str, columns: str) -> None:
    import uproot

    from readers import convert_with_uproot

    options = {} if handler == "default" else {"handler": getattr(uproot, handler)}
    convert_with_uproot(url, target, columns.split(","), **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("file", type=Path)
    parser.add_argument("--round-trip", type=float, default=50)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with xrootd_server(args.file) as server_port:
        port = start_proxy(server_port, args.round_trip / 1000)
        for label, columns in [("20 columns", COLUMNS), ("all columns", "*")]:
            for scheme, url in [("root", f"root://127.0.0.1:{port}//data/in.root"), ("http", f"http://127.0.0.1:{port}/data/in.root")]:
                handlers = handlers_for(scheme, columns)
                peers = [[sys.executable, __file__, "--peer", url, "OUT", handler, columns] for handler in handlers]
                ours, *theirs = in_turn([[args.binary, "convert", url, "-o", "OUT", "--keep", columns], *peers], args.runs)
                times = " and ".join(f"{cost.seconds:.2f} s ({handler})" for cost, handler in zip(theirs, handlers, strict=True))
                ratio = min(cost.seconds for cost in theirs) / ours.seconds
                print(f"{label}, {scheme}: {ours.seconds:.2f} s against {times}, {ratio:.1f} times as fast", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--peer"]:
        run_peer(*sys.argv[2:])
    else:
        main()
