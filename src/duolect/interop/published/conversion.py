"""From a published checkpoint to the parts of a model folder."""

from duolect.interop.published.checkpoint import Checkpoint
from duolect.interop.published.config import read_config
from duolect.interop.published.languages import chosen_directions, published_directions
from duolect.interop.published.tokenizers import read_tokenizer
from duolect.interop.published.vocabularies import codec_of
from duolect.models.folder import NetworkParts
from duolect.models.manifest import Origin
from duolect.text.normalisation import Normalisation


def convert(
    checkpoint: Checkpoint, sources: list[str], targets: list[str]
) -> tuple[NetworkParts, Origin]:
    """The small files are checked before the weights are fetched, or PyTorch is imported."""
    config = read_config(checkpoint)
    tokenizer, card = read_tokenizer(checkpoint, config), checkpoint.card()
    published = published_directions(tokenizer, checkpoint.name, card)
    directions, search = chosen_directions(published, sources, targets), config.search()
    import safetensors.torch

    from duolect.interop.published.weights import Weights

    weights = Weights(checkpoint, config)
    sizes = len(weights.source), len(weights.target)
    codec = codec_of(tokenizer, config, sizes, has_one_table=weights.source.equal(weights.target))
    saved = safetensors.torch.save(weights.converted(is_joint=codec.is_shared))
    licence = card.get("license_name") or card.get("license") or []
    origin = Origin(
        name=checkpoint.name,
        family=tokenizer.family,
        revision=checkpoint.revision,
        licence=", ".join(map(str, licence if isinstance(licence, list) else [licence])) or None,
    )
    return NetworkParts(weights.settings, codec, saved, directions, search, Normalisation()), origin
