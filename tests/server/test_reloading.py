import shutil
from concurrent.futures import ThreadPoolExecutor

import duolect

DONE, FAILED = (f'duolect_reloads_total{{outcome="{each}"}}' for each in ("done", "failed"))


def test_a_retrained_model_is_picked_up_without_a_dropped_request(
    serve, train, model_folder, pairs, tmp_path
):
    folder, text = shutil.copytree(model_folder, tmp_path / "model"), pairs[2_000].source
    client, answers = serve(folder, reload_seconds=0.05), []
    old = client.text(text)
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(train, overwrite=True)
        while not (training.done() and client.metric(DONE)):
            answers.append(client.text(text))
    new = duolect.load(training.result().path).translate(text)
    assert client.text(text) == new != old
    assert old in set(answers) <= {old, new}
    assert client.get("/languages").json()[1]["targets"] == []


def test_a_broken_folder_leaves_the_old_model_until_it_is_whole(
    serve, model_folder, pairs, tmp_path, caplog
):
    folder, text = shutil.copytree(model_folder, tmp_path / "model"), pairs[2_000].source
    client = serve(folder, reload_seconds=0.02)
    old, weights = client.text(text), next(folder.glob("weights*"))
    weights.rename(tmp_path / "aside")
    client.wait_for(FAILED, 1)
    assert client.text(text) == old
    assert "is missing" in caplog.text
    (tmp_path / "aside").rename(weights)
    client.wait_for(DONE, 1)
    assert client.text(text) == old
