"""What survives in the real PO and XLIFF files, the cost of each format, and memory in a pipe.

Each file's translations are removed, and the model writes new ones, whatever language the file
declares. What is kept is counted here, with none of the toolkit's own patterns.
"""

import functools
import io
import json
import os
import re
import subprocess
import time
from collections import Counter

import docx
import polib
from harness import Bench, show
from lxml import etree

import duolect
from duolect.documents import translate_document
from duolect.models.direction import Direction
from duolect.translation.markup import MarkedTranslation

bench = Bench(__doc__, model="en-zh", parts=["kept", "speed", "memory"], lines=[10_000, 1_000_000])
KEPT = re.compile(r"%(?:\d\$|\(\w+\))?[-.\d]*l{0,2}[sdiuf@]|\{\w*\}|</?\w+[^<>]*>|[0-9]+")


def tokens(text):
    return Counter(KEPT.findall(text))


def emptied_po(path):
    catalogue = polib.pofile(path)
    for entry in catalogue:
        entry.msgstr, entry.msgstr_plural = "", dict.fromkeys(entry.msgstr_plural, "")
    return str(catalogue).encode()


def emptied_xliff(path):
    root = etree.parse(path).getroot()
    etree.strip_elements(root, "{*}target")
    return etree.tostring(root)


def po_pairs(content):
    for entry in polib.pofile(content.decode()):
        forms = list(entry.msgstr_plural.values()) or [entry.msgstr]
        if not entry.obsolete and entry.msgid != "translator-credits":
            yield tokens(entry.msgid_plural or entry.msgid), tokens(forms[-1])


def xliff_pairs(content):
    def held(side):
        codes = Counter((each.tag, each.get("id")) for each in side.iterdescendants())
        return codes + tokens(" ".join(side.itertext()))

    for target in etree.fromstring(content).iter("{*}target"):
        yield held(target.getprevious()), held(target)


def msgfmt(content):
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", bench.work / "out.mo", "-"]
    return "fails" if subprocess.run(command, input=content).returncode else "passes"


def kept():
    options = bench.options
    model = duolect.load(options.model, device=options.device, threads=options.threads)
    show("File", "Segments", "Placeholders, numbers, tags", "Kept", "Withdrawn", "msgfmt")
    for path in sorted((bench.data / "formats").iterdir()):
        if path.suffix not in (".po", ".xlf", ".xliff", ".sdlxliff"):
            continue
        is_po = path.suffix == ".po"
        named = re.search(r"\.(\w\w)-(\w\w)\.", path.name)
        way = Direction(*named.groups()) if named else Direction("en", "fr")
        content = emptied_po(path) if is_po else emptied_xliff(path)
        new, segments = translate_document(content, path.name, model.translate_marked, way)
        (bench.work / path.name).write_bytes(new)
        pairs = list(po_pairs(new) if is_po else xliff_pairs(new))
        total = sum(source.total() for source, _ in pairs)
        same = sum((source & target).total() for source, target in pairs)
        withdrawn = sum(not each.confidence for each in segments)
        show(path.name, len(segments), total, same, withdrawn, msgfmt(new) if is_po else "")


def samples(lines):
    """A document of each format, with one word of each line styled where that can be."""
    parts = [re.sub(r"[^\w .,]", "", line).split(" ", 2) for line in lines if line.count(" ") > 1]

    def each(form):
        return "".join(form.format(*three, n=n) for n, three in enumerate(parts))

    yield "txt", each("{} {} {}\n")
    yield "srt", each("{n}\n00:00:01,000 --> 00:00:02,000\n{} <i>{}</i>\n{}\n\n")
    yield "md", each("{} **{}** {}\n\n")
    yield "html", each("<p>{} <b>{}</b> {}</p>\n")
    yield "po", each('msgctxt "{n}"\nmsgid "{} {} %s {}"\nmsgstr ""\n\n')
    yield "json", json.dumps({n: " ".join(three) for n, three in enumerate(parts)})
    unit = '<trans-unit id="{n}"><source>{} <g id="1">{}</g> {}</source></trans-unit>\n'
    yield "xlf", f"<xliff><file>{each(unit)}</file></xliff>"
    document, body = docx.Document(), io.BytesIO()
    last = document.add_paragraph()
    for first, second, rest in parts:
        paragraph = last.insert_paragraph_before(f"{first} ")
        paragraph.add_run(second).bold = True
        paragraph.add_run(f" {rest}")
    document.save(body)
    yield "docx", body.getvalue()


def capitals(segments):
    words = functools.partial(re.sub, "^[A-Za-z]+", lambda found: found[0].upper())
    for parts in segments:
        yield MarkedTranslation(tuple(words(p) if isinstance(p, str) else p for p in parts), 1.0)


def speed():
    show("Format", "Segments a second, with no model")
    for suffix, text in samples(bench.lines("multi30k/train", "en")[:3_000]):
        content = text.encode() if isinstance(text, str) else text
        start = time.perf_counter()
        _, segments = translate_document(content, f"a.{suffix}", capitals, Direction("en", "de"))
        show(suffix, f"{round(len(segments) / (time.perf_counter() - start), -2):,.0f}")


def memory():
    """Nine lines come again and again, so the model has little to do. The tenth is a new number."""
    block = "\n".join(bench.lines("multi30k/val", "en")[:9])
    show("Lines through a pipe", "Peak memory, MB")
    for count in bench.options.lines:
        command = bench.command("translate", bench.options.model, "--beam", 1)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            for number in range(count // 10):
                process.stdin.write(f"{block}\n{number}\n".encode())
            process.stdin.close()
            show(f"{count:,}", os.wait4(process.pid, 0)[2].ru_maxrss // 1024)


for part in bench.options.parts:
    {"kept": kept, "speed": speed, "memory": memory}[part]()
