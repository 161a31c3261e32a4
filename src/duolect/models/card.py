"""The model card: a page for people, made from the manifest."""

import re
from collections.abc import Iterable

from duolect.models.direction import described
from duolect.models.manifest import Manifest, Origin, TrainingRecord


def model_card(manifest: Manifest) -> str:
    networks = [
        (name, network.settings.architecture, f"{network.parameters:,}")
        for name, network in manifest.networks.items()
    ]
    sections = [*_opening(manifest), _table(("Network", "Architecture", "Parameters"), networks)]
    if len(languages := manifest.languages) > 2:
        sections += ["## Languages", _plain(", ".join(sorted(languages)))]
    if manifest.origin:
        sections += _origin_sections(manifest.origin)
    if manifest.training:
        sections += _training_sections(manifest.training)
        if differences := manifest.training.differences:
            sections += ["## What differs from the paper", "\n".join(f"- {d}" for d in differences)]
    return "\n\n".join(sections) + "\n"


def _opening(manifest: Manifest) -> list[str]:
    if manifest.chat:
        title, command, call = "Chatbot", "chat", ".conversation()"
    else:
        title, command, call = f"Translator: {described(manifest.directions)}", "translate", ""
    use = f"Use it with `duolect {command} FOLDER`, or `duolect.load(FOLDER){call}`."
    return [f"# {_plain(title)}", f"A duolect model. {use}"]


def _origin_sections(origin: Origin) -> list[str]:
    facts = {
        "Model": origin.name,
        "Family": origin.family,
        "Revision": origin.revision,
        "Licence": origin.licence or "not stated: ask its makers before you share or sell it",
        "Changes": ", ".join(origin.changes),
    }
    return [
        "## Origin",
        "The weights come from a published model, whose licence holds for this one too.",
        _table(("Fact", "Value"), [(name, fact) for name, fact in facts.items() if fact]),
    ]


def _training_sections(record: TrainingRecord) -> list[str]:
    inputs = [(file.role, file.name, file.sha256[:16]) for file in record.identity.inputs]
    counts = [("trained on", record.pairs), ("validated on", record.valid_pairs)]
    counts += [(f"left out: {reason}", count) for reason, count in record.dropped.items()]
    settings = [
        (f"{section}.{name}", value)
        for section, values in record.settings.items()
        for name, value in values.items()
        if value is not None
    ]
    kept = "the starting model" if record.kept_start else f"step {record.best_step:,}"
    return [
        "## Scores",
        "On the validation pairs, by greedy search. These pairs chose the weights, so measure "
        "on other text before you publish a figure.",
        _scores(record),
        "## Data",
        _table(("Role", "File", "SHA-256"), inputs),
        _table(("Pairs", "Count"), counts),
        "## Training",
        f"{record.steps:,} steps ({record.epochs:.1f} epochs) in {record.seconds:.0f} seconds on "
        f"{record.device}. The weights are those of {kept}.",
        _table(("Setting", "Value"), settings),
    ]


def _scores(record: TrainingRecord) -> str:
    columns = {"Value": record.valid.measures()}
    if record.before:
        columns = {"Before": record.before.measures(), "After": columns["Value"]}
    rows = [
        (name, *(f"{own[name]:.2f}" if name in own else "" for own in columns.values()))
        for name in record.valid.measures()
    ]
    return _table(("Measure", *columns), rows)


def _table(header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join(f"| {' | '.join(_plain(str(cell)) for cell in line)} |" for line in lines)


def _plain(text: str) -> str:
    """Names come from the user, and must not become markup."""
    return re.sub(r"([\\`*<>\[\]|&])", r"\\\1", " ".join(text.split()))
