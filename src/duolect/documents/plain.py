"""Plain text: each line by itself."""

import re
from collections.abc import Iterator

from duolect.documents.edits import Edit
from duolect.documents.job import Job
from duolect.documents.pieces import written


def rewrite(text: str, job: Job) -> Iterator[Edit]:
    for number, line in enumerate(re.finditer("^.*", text, re.MULTILINE), 1):
        job.place = f"line {number}"
        yield Edit(*line.span(), written(job.translated([line[0]])))
