from copydesk_plugins.office.reports import font_files


def test_european_scripts_are_set_everywhere(report):
    text = "Łódź Ελλάδα Київ Việt"
    made = report(f"## {text}\n***{text}*** `{text}`\n\n| {text} |\n|-|\n\n```\n{text}\n```")

    assert made.text.count(text) == 5
    assert made.bookmarks() == [(0, text, 1)]
    assert made.warnings == []


def test_a_character_is_taken_from_the_first_font_that_has_it(report, monkeypatch):
    monkeypatch.setattr(font_files, "TEXT", font_files.TEXT[::-1])
    made = report("Cafe\u0301 Київ ✅\ufe0f")

    assert made.text.startswith("Café Київ ✓")
    assert b"BitstreamVeraSans" in made.data
    assert b"DejaVuSans" in made.data
    assert made.warnings == []


def test_what_no_font_has_is_reported(report):
    made = report("Party 🎉 🦀")

    assert made.text.startswith("Party ? ?")
    assert "🎉 (U+1F389), 🦀 (U+1F980)" in made.warnings[0]


def test_chinese_japanese_and_korean_rely_on_the_reader_when_no_font_is_here(report):
    made = report("価格は春に**上昇**しました。" * 30 + "\n\n报告 한국어")

    assert all(name in made.data for name in (b"HeiseiKakuGo", b"STSong", b"HYGothic"))
    assert ["the reader has a font" in warning for warning in made.warnings] == [True]
    assert made.is_within_margins(slack=12)  # A full stop may hang there.


def test_scripts_that_need_shaping_are_reported(report):
    assert any("Hebrew, Arabic, Devanagari" in each for each in report("שלום مرحبا नमस्ते").warnings)


def test_italics_come_from_another_family_if_need_be(report):
    assert b"Oblique" in report("*Slanted*").data
