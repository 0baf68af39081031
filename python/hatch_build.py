"""Puts the command into the wheel, and names the wheel after the command's platform.

Go builds the command from the checkout, unless ROOT2H5_PREBUILT names a directory of a release, which has the command
for GOOS and GOARCH beside its licences.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CHECKOUT = Path(__file__).resolve().parent.parent

# The command is static, so it needs no C library of any kind.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def output_of(*command: str) -> str:
    environment = {**os.environ, "CGO_ENABLED": "0"}
    return subprocess.run(command, cwd=CHECKOUT, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def version() -> str:
    """Returns 1.2.0 at the tag v1.2.0, and 1.2.0.post3+gabc1234 three commits later."""
    if not (CHECKOUT / ".git").exists():
        return "0.0.0"
    described = output_of("git", "describe", "--tags", "--long", "--always", "--match", "v[0-9]*")
    if "-" not in described:
        return f"0.0.0+g{described}"
    tag, commits, commit = described.removeprefix("v").rsplit("-", 2)
    return tag if commits == "0" else f"{tag}.post{commits}+{commit}"


class CommandHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("building root2h5 needs Go 1.26 or later; install Go, or a wheel from a release")
        self.scratch = tempfile.TemporaryDirectory()
        directory = Path(os.environ.get("ROOT2H5_PREBUILT", self.scratch.name))
        if "ROOT2H5_PREBUILT" in os.environ:
            build_data["extra_metadata"][str(directory / "NOTICES.txt")] = "NOTICES.txt"
        else:
            output_of("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", f"{directory}{os.sep}", "./cmd/root2h5")
        build_data["extra_metadata"][str(CHECKOUT / "LICENSE")] = "LICENSE"

        system, architecture, ending = [*output_of("go", "env", "GOOS", "GOARCH", "GOEXE").split(), ""][:3]
        # As a script of the wheel, the command goes on the path as it is, and starts without Python.
        build_data["shared_scripts"][str(directory / f"root2h5{ending}")] = f"root2h5{ending}"
        build_data["pure_python"] = False
        if platform := PLATFORMS.get(f"{system}/{architecture}"):
            build_data["tag"] = f"py3-none-{platform}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
