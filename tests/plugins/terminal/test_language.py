import ast
import json
import re

import pytest

from copydesk_plugins.terminal.language import LANGUAGES, TRANSLATIONS, system_language


def texts_in_the_source():
    nodes = (
        node for file in TRANSLATIONS.parent.rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))
    )
    calls = (node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr")
    return {ast.literal_eval(call.args[0]) for call in calls}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_text_is_translated_with_the_same_slots(language):
    translations = json.loads((TRANSLATIONS / f"{language}.json").read_bytes())
    assert set(translations) == texts_in_the_source()
    for english, translated in translations.items():
        assert translated
        assert sorted(re.findall("{.*?}", translated)) == sorted(re.findall("{.*?}", english))


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "it_IT.UTF-8"}, "it"),
        ({"LANG": "it_IT", "LC_MESSAGES": "fr_CA"}, "fr"),
        ({"LC_MESSAGES": "fr", "LC_ALL": "es_MX@euro"}, "es"),
        ({"LC_ALL": "de_DE", "LANGUAGE": "nl:ru:de"}, "ru"),
        ({"LANGUAGE": "", "LANG": "de"}, "de"),
        ({"LC_ALL": "C", "LANG": "de_DE"}, "en"),
        ({"LANG": "ja_JP.UTF-8"}, "en"),
    ],
)
def test_the_system_chooses(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert system_language() == language


@pytest.mark.anyio
async def test_the_screen_is_in_that_language(sit, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "ru")
    async with sit(size=(80, 24)) as user:
        await user.sees("Над чем поработаем?", "Настройки", "Telegram off")
        await user.enter("/setup")
        await user.sees("Провайдеры", "Добавить", "Удалить")
