"""`duolect train-chat`: from conversations to a chatbot."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from duolect.corpus.mixing import Ingredient, checked_weights
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Prepared
from duolect.dialogue.chatbot import Chatbot
from duolect.dialogue.knowledge.base import Knowledge, files_in
from duolect.dialogue.prompts import DIRECTION
from duolect.dialogue.reading import DialogueCorpus, Paths, paths_of
from duolect.errors import InputError
from duolect.evaluation.likelihood import mean_loss
from duolect.files import write_atomically
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Manifest, StoredChat, Validation
from duolect.text.normalisation import Normalisation
from duolect.training.settings import BUDGETS
from duolect.translation.translator import Translator
from duolect.workflows.config import Choices, Config
from duolect.workflows.job import Job, Trained, Training
from duolect.workflows.run_folder import RunFolder

log = logging.getLogger(__name__)

_DEFAULTS: Choices = {
    "training.label_smoothing": 0,
    "training.source_noise": 0,
    "search.no_repeat": 4,
}
_CHAT, _REASONER = "chat.json", ".reasoner"  # in the work folder
_REASONERS_SHARE = 0.6  # of a budget in minutes, at the most
_STEPS_WITHOUT_TALK = 30


class TrainedChatbot(Chatbot, Trained):
    pass


def train_chat(
    data: Paths,
    *,
    valid: Paths | None = None,
    test: Paths | None = None,
    weights: Sequence[float] | None = None,
    context: int | None = None,
    knowledge: Paths | None = None,
    replay: Paths | None = None,
    **training: Any,
) -> TrainedChatbot:
    """Train a chatbot on files or folders of conversations. `training` is as for `train`.

    The network reads `context` earlier turns. Stories with questions also train a memory, and
    replies that follow from `knowledge` train a graph reasoner. No conversation of `valid` or
    `test` is trained on. `replay` keeps the bot `from_model` from forgetting such conversations.
    """
    options, facts = Training(**training), paths_of(knowledge)
    if not (paths := paths_of(data)):
        raise InputError("Name a file or a folder of conversations to train on.")
    if replay:
        options.start_to_replay_for()
    given = {"train": paths, "validation": paths_of(valid), "test": paths_of(test)}
    corpora = {
        purpose: [DialogueCorpus(path, purpose, options.encoding, facts) for path in own]
        for purpose, own in given.items()
    }
    for corpus, weight in zip(corpora["train"], checked_weights(weights, len(paths)), strict=True):
        corpus.weight = weight
    mix, valid_mix, test_mix = (list(map(_ingredient, own)) for own in corpora.values())
    replayed = [DialogueCorpus(path, "train", options.encoding, facts) for path in paths_of(replay)]
    named = {"training": data, "validation": valid, "test": test, "--knowledge": facts}
    job = ChatJob(
        options=options,
        choices=options.choices(context=context),
        mix=mix + [replace(_ingredient(corpus), is_replay=True) for corpus in replayed],
        valid=valid_mix,
        test=test_mix,
        defaults=_defaults(options),
        inputs=[("knowledge", path) for path in files_in(facts)],
        named={"command": "train-chat", **named},
        corpora=corpora,
        replayed=replayed,
        knowledge=facts,
    )
    resumed_from_step = job.run()
    bot = TrainedChatbot(Path(options.out), job.device, options.threads, facts, options.encoding)
    bot.resumed_from_step = resumed_from_step
    return bot


def _defaults(options: Training) -> Choices:
    if not options.start:
        return _DEFAULTS
    if not (chat := options.start.manifest.chat):
        raise InputError(f"{options.from_model} is a translator. Start --from a chatbot.")
    return _DEFAULTS | {"chat.context": chat.context}


def _ingredient(corpus: DialogueCorpus) -> Ingredient:
    """It tells the job which run this is. The conversations are read by `ChatJob.prepare`."""
    return Ingredient(corpus.name, DIRECTION, lambda _: (), corpus.weight, tuple(corpus.files))


@dataclass(kw_only=True)
class ChatJob(Job):
    section = "chat"

    corpora: dict[str, list[DialogueCorpus]]  # by their purpose
    replayed: list[DialogueCorpus]
    knowledge: list[Path]
    _talks: bool = True

    def prepare(self, work: Path, dropped: Counter[str]) -> Prepared:
        asked, options = self.asked, self.options
        training, valid, test = self.corpora.values()
        how = Normalisation(**self.normalisation.model_dump())
        for corpus in (*training, *self.replayed, *valid, *test):
            corpus.normalisation = how
        graph = Knowledge(self.knowledge, options.encoding).graph
        from duolect.device import set_up
        from duolect.dialogue.preparation import ChatPreparation
        from duolect.dialogue.reasoning import Effort
        from duolect.dialogue.syllabus import Syllabus

        set_up(self.device, options.threads)
        syllabus = Syllabus([*training, *self.replayed], [*valid, *test], graph)
        if asked.chat.reasoning:
            deadline = options.started + 60 * _REASONERS_SHARE * (
                asked.training.minutes or math.inf
            )
            syllabus.teach(Effort(asked.chat.reasoning, asked.training.seed, deadline))
        prepared = ChatPreparation(
            folder=work,
            corpora=training,
            replayed=self.replayed,
            valid=valid,
            syllabus=syllabus,
            settings=asked.chat,
            limits=asked.corpus,
            make_codec=partial(self.codec, work),
            dropped=dropped,
        ).run()
        self._talks = syllabus.talks
        chat = StoredChat(
            context=asked.chat.context,
            longest_reply=int(prepared.store.target_lengths.max()) + 2,
            specificity=asked.chat.specificity,
            talks=syllabus.talks,
        )
        write_atomically(work / _CHAT, chat.model_dump_json())
        for kind, saved in syllabus.reasoners.items():
            write_atomically(work / f"{kind}{_REASONER}", saved)
        return prepared

    def plan(self, prepared: Prepared, **facts: Any) -> Config:
        if not self._talks and "training.steps" not in self.choices:
            log.info("The reasoners answer every question, so the network needs little training.")
            steps = 1 if self.options.start else _STEPS_WITHOUT_TALK
            others = {k: v for k, v in self.choices.items() if k.split(".")[1] not in BUDGETS}
            self.choices = others | {"training.steps": steps, "training.validations": 1}
        if self.asked.model.architecture == "transformer":
            self.defaults = {"model.pointer": prepared.codec.is_shared, **self.defaults}
        return super().plan(prepared, is_open_ended=True, **facts)

    def validate(self, translator: Translator, pairs: Sequence[Pair]) -> Validation:
        """The loss alone: a prompt has so many good replies that BLEU is mostly noise."""
        route, names = translator.route(), sorted({pair.corpus for pair in pairs})
        if not math.isfinite(loss := mean_loss(route, pairs)):
            return Validation.model_construct(loss=math.nan)
        by_corpus = {
            name: Validation(loss=mean_loss(route, [pair for pair in pairs if pair.corpus == name]))
            for name in (names if len(names) > 1 else ())
        }
        return Validation(loss=loss, by_corpus=by_corpus or None)

    def completed(self, run: RunFolder, folder: ModelFolder, manifest: Manifest) -> Manifest:
        """What the model that this run started from could do, this one still can."""
        chat = StoredChat.model_validate_json((run.work / _CHAT).read_bytes())
        saved = {path.stem: path.read_bytes() for path in sorted(run.work.glob(f"*{_REASONER}"))}
        if (start := self.options.start) and (old := start.manifest.chat):
            saved = {kind: start.folder.read(file) for kind, file in old.reasoners.items()} | saved
            longest = max(chat.longest_reply, old.longest_reply)
            chat = chat.model_copy(
                update={"talks": chat.talks or old.talks, "longest_reply": longest}
            )
        files = {kind: folder.add_weights(content) for kind, content in saved.items()}
        return manifest.model_copy(update={"chat": chat.model_copy(update={"reasoners": files})})
