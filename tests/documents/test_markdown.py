import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from duolect import InputError

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render

# What stands between ⟦ and ⟧ is prose.
MANUAL = """---
title: Ein Titel
---
# ⟦Die Anleitung⟧ {#start}

⟦Zweiter Titel⟧
-------------

⟦Ein⟧ **⟦fetter⟧** ⟦und⟧ _⟦schräger⟧_ [⟦Verweis⟧](a_(b).html "⟦Hinweis⟧") ⟦mit⟧ ``a ` b``.␣␣
⟦Dann⟧ <kbd>Strg</kbd> ⟦und⟧ <https://example.org/x> ⟦oder⟧ $a_b$ ⟦dazu⟧[^1] &copy; ~~⟦weg⟧~~.

1. ⟦Erstens⟧ ![⟦ein Bild⟧](bild.png) ⟦und⟧ [⟦mehr⟧][ref]
   - [x] ⟦erledigt⟧

   ```python
   print("kein Text")
   ```

> [!NOTE]
> ⟦Ein Zitat über⟧
> ⟦mehrere Zeilen.⟧

| ⟦Name⟧ | ⟦Name⟧ | 3 |
|:--|--:|---|
| `a\\|b` ⟦oder⟧ | ⟦links⟧ \\| ⟦rechts⟧ |

    eingerückter Code

## ⟦Kästen⟧
<div title="⟦Kasten⟧">
<p>⟦Innen⟧</p>
</div>

<div translate="no">

Marke

</div>

:::tip
⟦Ein Rat⟧
:::

$$
a
+ b
$$

\\[
a = b
\\]

⟦Also gilt⟧ \\(x^2 = y\\) ⟦und⟧ \\[a + b\\].

!!! note "Titel"

    ⟦Ein Hinweis⟧

    === "Reiter"
        - ⟦ein Punkt⟧

        ```
        kein Text
        ```

            auch keiner

[^1]: ⟦Eine Fußnote dazu,⟧
    ⟦auf zwei Zeilen.⟧

    ⟦Ihr zweiter Absatz⟧
[^2]: ⟦Ebenda⟧

[ref]: https://example.org/ref
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_prose_changes(desk, end):
    marked = MANUAL.replace("␣", " ").replace("\n", end)
    expected = re.sub("⟦(.*?)⟧", lambda prose: prose[1].upper(), marked)
    assert desk("a.md", re.sub("[⟦⟧]", "", marked)) == expected
    assert "Ein «1»fetter«/1» und «2»schräger«/2» «3»Verweis«/3» mit «4/»." in desk.asked
    assert "Ein Zitat über mehrere Zeilen." in desk.asked


def test_a_link_named_by_its_text_still_finds_its_address(desk):
    text = "Siehe [Hilfe] und [Mehr][].\n\n[hilfe]: a\n[mehr]: b\n"
    assert desk("a.md", text).startswith("SIEHE [HILFE][Hilfe] UND [MEHR][Mehr].\n")


@pytest.mark.parametrize(
    ("translation", "expected"),
    [
        ("a 2 * 3 < 7 snake_case «1»b«/1»", "a 2 * 3 < 7 snake_case _b_"),
        ("*a* http://x.y/_a_b «1»b«/1»", "\\*a\\* http://x.y/_a_b _b_"),
        ("一«1»只«/1»狗", "一*只*狗"),
        ("一«1»“只”«/1»狗", "一<em>“只”</em>狗"),
    ],
)
def test_markup_is_as_plain_as_it_can_be(desk, translation, expected):
    assert desk("a.md", "Ein _Hund_ da", lambda _: translation) == expected


def test_escaped_brackets_around_prose_are_no_maths(desk):
    desk("a.md", "Ein Hund \\(ein kleiner\\) und \\[so\\] weiter")
    assert desk.asked == ["Ein Hund (ein kleiner) und [so] weiter"]


@pytest.mark.parametrize("start", ["> ", "[^1]: "])
def test_deep_nesting_is_refused(desk, start):
    with pytest.raises(InputError, match=r"a\.md, line 1: .* nested"):
        desk("a.md", start * 2_000 + "tief")


@given(
    st.lists(
        st.sampled_from(["!!! a", "[^1]:", "Wort", "\n", "\n    ", "\t", " ", "> ", "- ", "# "]),
        max_size=15,
    ).map("".join)
)
def test_any_footnotes_and_admonitions_keep_their_heads(desk, text):
    new = desk("a.md", text, lambda segment: segment.replace("Wort", "WORT"))
    assert re.findall(r"[^\s\\>]", new.lower()) == re.findall(r"[^\s\\>]", text.lower())


SIGNS = [*"#*_-+>|`[]()<>!&\\~=: ", "1.", "amp;", "<b>", "```", "---", " ", "Wort", "$"]
BLOCKS = ["@", "# @", "@\n===", "- @\n  @", "> @\n> @", "| @ |\n|-|", "[@](a)", "**@**", "![@](a)"]


@given(st.lists(st.sampled_from(SIGNS), max_size=8).map("".join), st.sampled_from(BLOCKS))
def test_any_translation_stays_text(desk, signs, block):
    text = block.replace("@", "Wort") + "\n\n&lt;&ast;"
    old, new = render(text), render(desk("a.md", text, lambda _: f"{signs} a {signs}"))
    assert re.findall(r"</?\w+", new) == re.findall(r"</?\w+", old)
    assert all(each.confidence for each in desk.segments)


SOUP = [*SIGNS, "\n", "\n\n", "  \n", "\t", "- ", "> ", "**", "[a]", "](b)", "und so", "\n|-|\n"]
SOUP += ["\n# ", "\n<p>"]


@given(st.lists(st.sampled_from(SOUP), max_size=25).map("".join))
def test_any_text_keeps_its_form(desk, text):
    assert desk("a.md", text, str) == text
    new = desk("a.md", text, lambda segment: segment.replace("Wort", "WORT"))
    assert render(new).lower().split() == render(text).lower().split()
