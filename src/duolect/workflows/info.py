"""`duolect info`: what a model folder holds."""

from dataclasses import dataclass

from duolect.files import PathLike
from duolect.models.direction import described
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Origin, StoredChat, TrainingRecord
from duolect.workflows.hub import model_path


@dataclass(frozen=True)
class ModelInfo:
    format_version: int
    architecture: str
    parameters: int
    languages: list[str]
    directions: list[str]
    summary: str  # of the directions
    shape: str
    training: TrainingRecord | None
    origin: Origin | None
    chat: StoredChat | None

    def rows(self) -> dict[str, object]:
        """Names and values for people to read."""
        rows: dict[str, object] = {
            **self._purpose(),
            "Network": self.shape,
            "Parameters": f"{self.parameters:,}",
            "Format version": self.format_version,
        }
        if record := self.training:
            rows["Trained"] = f"{record.steps:,} steps on {record.pairs:,} pairs"
            rows["Validation"] = record.valid
        if origin := self.origin:
            rows["Origin"] = ", ".join([origin.name, *origin.changes])
            rows["Licence"] = origin.licence or "not stated"
        return rows

    def _purpose(self) -> dict[str, str]:
        if not self.chat:
            return {"Directions": self.summary}
        reasoners = (f"a {kind} reasoner" for kind in self.chat.reasoners)
        return {"Chatbot": ", ".join([f"reads {self.chat.context} earlier turns", *reasoners])}

    def _repr_html_(self) -> str:
        from duolect.evaluation.report.pages import notebook_table

        return notebook_table(self.rows())


def info(model: PathLike) -> ModelInfo:
    """Describe a model, and check that its files are whole. PyTorch is not imported."""
    manifest = ModelFolder(model_path(model)).verified_manifest()
    networks = manifest.networks.values()
    return ModelInfo(
        format_version=manifest.format_version,
        architecture=" + ".join(dict.fromkeys(each.settings.architecture for each in networks)),
        parameters=sum(each.parameters for each in networks),
        languages=manifest.languages,
        directions=list(map(str, manifest.directions)),
        summary=described(manifest.directions),
        shape=" + ".join(dict.fromkeys(str(each.settings) for each in networks)),
        training=manifest.training,
        origin=manifest.origin,
        chat=manifest.chat,
    )
