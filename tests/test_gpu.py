"""Whole jobs on CUDA, where steps are captured and in bfloat16."""

import pytest
import torch
from support import weights_in, write_sides

import duolect
from duolect.corpus.pair import sides_of
from duolect.training.observer import Observer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")

LANGUAGES = {"source": "de", "target": "en"}
SMALL = {"width": 64, "batch_tokens": 512}


@pytest.fixture
def corpus(tmp_path, pairs):
    return write_sides(tmp_path / "train", pairs[:2_000])


@pytest.fixture
def unseen(pairs):
    return sides_of(pairs[2_000:])


def bleu_of(model, unseen):
    return duolect.score(model.translate(unseen[0], **LANGUAGES), unseen[1]).bleu


@pytest.mark.parametrize("preset", [None, "attention-lstm", "deep-lstm"])
def test_what_a_gpu_trains_translates_alike_on_a_cpu(train, unseen, preset):
    model = train(preset=preset, steps=600, device="auto", settings=SMALL)
    assert model.record.device == "cuda"
    assert "cuda" in str(model.route().engine)
    assert bleu_of(model, unseen) > (15 if preset == "deep-lstm" else 70)
    on_cpu = duolect.load(model.path, device="cpu", engine="torch")
    both = zip(model.translate(unseen[0]), on_cpu.translate(unseen[0]), strict=True)
    assert sum(one != other for one, other in both) <= 1


def test_an_interrupted_run_goes_on(train, unseen):
    class Interrupting(Observer):
        def stepped(self, progress, seconds_left):
            if progress.step == 400:
                raise KeyboardInterrupt

    options = {"steps": 600, "device": "cuda", "settings": SMALL}
    with pytest.raises(KeyboardInterrupt):
        train(observers=[Interrupting()], **options)
    resumed = train(**options)
    assert resumed.resumed_from_step == 360
    assert bleu_of(resumed, unseen) > 70


@pytest.mark.parametrize("settings", [{}, {"adapter_rank": 4}, {"freeze": "encoder"}])
def test_tuning_changes_the_weights(train, tmp_path, settings):
    options = {"steps": 60, "device": "cuda"}
    start = train(settings=SMALL, **options)
    tuned = train(
        from_model=start.path, out=tmp_path / "tuned", settings=SMALL | settings, **options
    )
    assert weights_in(tuned.path) != weights_in(start.path)
    assert tuned.record.valid.loss < start.record.valid.loss


def test_joint_em_and_distilling(tmp_path, pairs, corpus, unseen):
    few, options = write_sides(tmp_path / "few", pairs[:600]), {"device": "cuda", "steps": 600}
    mono = {language: corpus.with_suffix(f".{language}") for language in LANGUAGES.values()}
    teacher = duolect.cotrain(
        few, mono=mono, rounds=2, out=tmp_path / "em", settings=SMALL, **LANGUAGES, **options
    )
    assert bleu_of(teacher, unseen) > 50
    student = duolect.distill(
        teacher.path, corpus, out=tmp_path / "student", settings=SMALL, **LANGUAGES, **options
    )
    assert bleu_of(student, unseen) > 50


@pytest.mark.parametrize("preset", [None, "chat-lstm"])
def test_a_chatbot_learns_its_replies(tmp_path, preset):
    replies = {"How are you": "Very well, thanks.", "Good night": "Sleep tight!"}
    lines = [f"{text}, guest {n}\t{reply}\n" for n in range(200) for text, reply in replies.items()]
    (data := tmp_path / "talk.tsv").write_text("".join(lines))
    bot = duolect.train_chat(
        data, preset=preset, out=tmp_path / "bot", steps=200, device="cuda", settings=SMALL
    )
    found = bot.replies([f"{text}, guest 7" for text in replies], beam=1)
    assert [reply.text for reply in found] == list(replies.values())
