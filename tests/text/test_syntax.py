import re

import pytest

from duolect.text.syntax import MAY_BE_SYNTAX, find_syntax

MARKED = [
    "Hi ⟦%1$s⟧, ⟦%(n)d⟧ of ⟦%lld⟧ is ⟦%.2f⟧⟦%%⟧ for ⟦%@⟧, ⟦%1⟧ or ⟦%USER%⟧",
    "⟦{}⟧ ⟦{0:>3}⟧ ⟦{{ a.b }}⟧ ⟦${x}⟧ ⟦$HOME⟧ ⟦$NAME$⟧ ⟦%{n}⟧ ⟦:name⟧",
    "See ⟦https://a.org/b_(c)?d=1&e=2⟧. Or (⟦www.a.de⟧), ⟦a.b+c@d.org⟧!",
    "请访问⟦https://a.cn/wiki/北京⟧，或⟦a.cn/b⟧获取，写信给⟦a@b.cn⟧吧",
    r"⟦notes.txt⟧ in ⟦/usr/bin⟧ or ⟦C:\new\a⟧ by ⟦os.open()⟧, ⟦--dry-run⟧, ⟦max_size⟧, ⟦`a b`⟧",
    "⟦<a href='x>y'>⟧Go⟦</a>⟧⟦<br>⟧⟦&amp;⟧ ⟦👩🏽‍🔬🇩🇪⟧ ⟦:-)⟧ ⟦@ada⟧",
    "50% off, 20 % der 50%igen, $5, R&D, a < b > c, and/or, z.B. E_xit, it&apos;s No. #1",
]


@pytest.mark.parametrize("marked", MARKED)
def test_syntax_is_told_from_prose(marked):
    text = re.sub("[⟦⟧]", "", marked)
    found = [text[each.start : each.end] for each in find_syntax(text)]
    assert found == re.findall("⟦(.*?)⟧", marked)
    assert all(any(map(MAY_BE_SYNTAX.search, each.split())) for each in found)
