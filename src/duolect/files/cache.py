"""Where downloads and conversions are kept between runs."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("DUOLECT_CACHE") or "~/.cache/duolect").expanduser()
