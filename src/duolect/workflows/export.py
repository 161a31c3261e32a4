"""`duolect export`: a model for programs that do not have duolect."""

import importlib.util
import itertools
import json
import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from duolect.errors import InputError
from duolect.files import PathLike, content_digest, read_lines
from duolect.interop.export.checking import Verdict, check
from duolect.interop.export.writing import Exported
from duolect.models.folder import ModelFolder
from duolect.models.settings import TransformerSettings
from duolect.settings import Settings, checked
from duolect.workflows.hub import model_path

log = logging.getLogger(__name__)

_LISTING = "exported-files.json"  # what a later export may replace
_MOST_LINES, _LONGEST_LINE = 200, 500  # of the file to check with


class _Request(Settings):
    format: Literal["ctranslate2", "onnx"]
    precision: Literal["float32", "int8"]


@dataclass(frozen=True)
class Export:
    folders: list[Path]  # one for each network
    format: str
    precision: str
    checked: int  # lines that both it and the original translated
    same: int  # of those; on the others they part at a tie, or at what int8 takes for one


def export(
    model: PathLike,
    *,
    out: PathLike,
    format: str = "ctranslate2",
    precision: str = "float32",
    check_with: PathLike | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Export:
    """Write a model for CTranslate2 or ONNX, once it has proved to translate as the original does.

    `check_with` is a file of source sentences. Each of several networks gets its own subfolder.
    """
    request, out = checked(_Request, {"format": format, "precision": precision}), Path(out)
    _require_support(request)
    replaced = _earlier_files(out)
    lines = _lines_of(Path(check_with), encoding) if check_with else None
    networks = dict(_networks(ModelFolder(model_path(model)), request))
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=out.resolve().parent) as scratch:
        verdicts = [_write(each, Path(scratch, name), lines) for name, each in networks.items()]
        _move(Path(scratch), out, replaced, overwrite=overwrite)
    total, same = sum(each.checked for each in verdicts), sum(each.same for each in verdicts)
    log.info("Exported to %s. It gave the original's text on %d of %d lines.", out, same, total)
    return Export([out / name for name in networks], format, precision, total, same)


def _require_support(request: _Request) -> None:
    if request.format != "onnx":
        return
    if request.precision != "float32":
        raise InputError("An ONNX export is in float32. Leave --precision out.")
    if not all(map(importlib.util.find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise InputError("An ONNX export needs more libraries: pip install 'duolect[onnx]'.")


def _lines_of(path: Path, encoding: str | None) -> list[str]:
    usable = (line for line in read_lines(path, encoding) if 0 < len(line.strip()) <= _LONGEST_LINE)
    if not (lines := list(itertools.islice(usable, _MOST_LINES))):
        raise InputError(f"{path} has no sentence to check with. Give one sentence on each line.")
    return lines


def _networks(folder: ModelFolder, request: _Request) -> Iterator[tuple[str, Exported]]:
    """Each with the name of its subfolder."""
    manifest = folder.read_manifest()
    for number, (name, stored) in enumerate(manifest.networks.items(), 1):
        if not isinstance(stored.settings, TransformerSettings):
            raise InputError(
                f"{folder.path} is recurrent, and only Transformers can be exported. "
                "`duolect distill` makes one from it."
            )
        if stored.settings.pointer:
            raise InputError(
                f"{folder.path} has a pointer, which an export cannot hold. "
                "Train with --set pointer=false."
            )
        parts = stored.settings, folder.read_codec(stored), folder.read(stored.weights)
        exported = Exported(stored, *parts, manifest.origin, request.format, request.precision)
        subfolder = name if name.replace("-", "").isalnum() else f"network-{number}"
        yield subfolder if len(manifest.networks) > 1 else "", exported


def _write(exported: Exported, folder: Path, lines: list[str] | None) -> Verdict:
    folder.mkdir(exist_ok=True)
    exported.write(folder)
    verdict = check(exported, folder, lines)
    if verdict.faults:
        remedy = "Leave --precision out." if exported.precision == "int8" else "Please report this."
        raise InputError(
            f"Nothing was written: the export differs from the original on {len(verdict.faults)} "
            f"of {verdict.checked} lines, such as {verdict.faults[0]!r:.80}. {remedy}"
        )
    return verdict


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _earlier_files(out: Path) -> set[str]:
    """Those of the export that `out` holds. Any other folder must be empty."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return set()
    try:
        return _files_in(out).intersection(json.loads((out / _LISTING).read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(f"{out} holds something that is no export. Name a new folder.") from None


def _move(draft: Path, out: Path, replaced: set[str], *, overwrite: bool) -> None:
    names = _files_in(draft)

    def would_change(name: str) -> bool:
        return name not in names or content_digest(out / name) != content_digest(draft / name)

    at_risk = (name for name in names | replaced if (out / name).exists())
    if not overwrite and any(map(would_change, at_risk)):
        raise InputError(f"{out} holds another export. Add --overwrite.")
    (draft / _LISTING).write_text(json.dumps(sorted(names)))
    for name in replaced - names:
        (out / name).unlink()
    for name in (_LISTING, *names):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)
