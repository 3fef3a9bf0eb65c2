"""Find an installed Chromium, Chrome or Edge."""

import os
import shutil
import sys
from pathlib import Path
from typing import Final

from gleanery.errors import GleaneryError

_ON_PATH: Final = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_MACOS_APPS: Final = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS: Final = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_FOLDERS: Final = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")


def find_chromium(platform: str = sys.platform) -> str:
    """The first such program on PATH, or else where its installer puts it."""
    program = next(filter(None, map(shutil.which, (*_ON_PATH, *map(str, _install_paths(platform))))), None)
    if program is None:
        raise GleaneryError("--render needs Chromium, Chrome or Edge: install one, or put its folder on PATH")
    return program


def _install_paths(platform: str) -> list[Path]:
    if platform == "darwin":
        folders = [Path.home() / "Applications", Path("/Applications")]
        return [folder / f"{app}.app/Contents/MacOS/{app}" for app in _MACOS_APPS for folder in folders]
    if platform == "win32":
        folders = [Path(os.environ[name]) for name in _WINDOWS_FOLDERS if name in os.environ]
        return [folder / program for program in _WINDOWS_PROGRAMS for folder in folders]
    return []
