import gzip

import numpy as np
import pytest
from support import real_data

from duolect import InputError
from duolect.text.vectors import read_vectors, to_width

ROWS = {"dog": [1, -2.5, 0], "Bär": [0.25, 1e-3, 3], "cat": [0, 1, 0]}
TEXT = "".join(f"{word} {' '.join(map(str, row))} \n" for word, row in ROWS.items())
BINARY = b"3 3\n" + b"".join(
    f"{word} ".encode() + np.array(row, "<f4").tobytes() + b"\n" for word, row in ROWS.items()
)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        f"3 3\n{TEXT}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"{TEXT}\n. . . 1 2 3\n".encode(),
        BINARY,
        gzip.compress(BINARY, mtime=0),
    ],
)
def test_every_format_gives_the_wanted_vectors(tmp_path, content):
    (tmp_path / "v").write_bytes(content)
    found = read_vectors(tmp_path / "v", {"dog", "Bär", "absent"})
    assert set(found) == {"dog", "Bär"}
    assert all(vector.tolist() == pytest.approx(ROWS[word]) for word, vector in found.items())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TEXT}cow 1 2\n".encode(), "line 4: 2 values, where 3"),
        (f"{TEXT}cow 1 2 3 4\n".encode(), "line 4: 4 values, where 3"),
        (f"4 3\n{TEXT}cow 1 x 2\n".encode(), "line 5: a value is not a number"),
        (f"{TEXT}cow 1 nan 2\n".encode(), "line 4: a value is not a number"),
        (f"9 3\n{TEXT}".encode(), "promises 9 words"),
        (BINARY[:-5], "row 3: the file is cut short"),
    ],
)
def test_a_broken_row_names_its_line(tmp_path, content, message):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "v", {"dog"})


@pytest.mark.parametrize("width", [4, 10, 32])
def test_projection_keeps_the_geometry_that_fits(width):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 10))
    unit, found = vectors / np.linalg.norm(vectors, axis=1).mean(), to_width(vectors, width)
    assert found.shape == (30, width)
    np.testing.assert_allclose(found @ found.T, unit @ unit.T, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "width"),
    [("word2vec_pre_kv_c", 10), ("euclidean_vectors.bin", 10), ("test_glove.txt", 50)],
)
def test_real_files_are_read(name, width):
    assert read_vectors(real_data("dialogue/vectors") / name, {"the"})["the"].shape == (width,)
