"""Which tests `scripts/test` leaves out, and in what order the files run."""

HEAVY = {
    "real models": (
        "local_servers/",
        "core/providers/test_real_model.py",
        "plugins/embedded/test_conversion.py",
        "plugins/embedded/test_encoder.py",
        "plugins/embedded/test_model.py",
        "plugins/embedded/test_names.py",
        "plugins/speech/test_hearing.py",
        "plugins/speech/test_microphone.py",
        "plugins/speech/test_speaking.py",
    ),
    "LibreOffice": (
        "plugins/office/decks/test_tools.py::test_a_deck_is_updated_without_its_original_pictures",
        "plugins/office/elements/test_tools.py::test_a_deck_that_libreoffice_has_saved",
        "plugins/office/elements/test_tools.py::test_one_call_makes_ten_slides_and_libreoffice",
        "plugins/office/elements/test_workbooks.py",
        "plugins/office/reports/test_tool.py::test_a_report_from_a_file_with_its_pictures_opens_in",
        "plugins/office/sheets/test_formulas.py::test_a_formula_sees_all_of_the_ranges_that_it_gathers",
        "plugins/office/sheets/test_in_libreoffice.py",
        "plugins/office/sheets/test_tools.py::test_formulas_are_calculated_within_the_tools_limits",
        "plugins/office/templates/test_filling.py::test_libreoffice",
        "plugins/office/word/test_creating.py::test_libreoffice",
        "plugins/office/word/test_keeping.py::test_a_file_of_libreoffice",
    ),
    "Chromium": ("plugins/browsing/test_browser.py",),
    "baresip and SIPp": ("plugins/telephone/test_real_peers.py",),
    "epubcheck": ("plugins/books/exports/test_epub.py::test_epubcheck",),
    "WordPress": ("plugins/wordpress/test_live.py",),
    "installs": ("test_example_plugin.py", "test_wheel.py"),
}
"""How their ids begin, after `tests/`. A test that has the fixture `browser` is heavy too."""

_LONG = ("faults/test_faults.py", "web/api/test_fuzzing.py", "core/changesets/test_against_a_model.py")
_WAITING_FIXTURES = {"home", "terminal_server"}


def is_heavy(test):
    return "browser" in test.fixturenames or any(_is_among(test, starts) for starts in HEAVY.values())


def _is_among(test, starts):
    return test.nodeid.removeprefix("tests/").startswith(starts)


def slow_files_first(tests):
    """So that no worker is left alone with one at the end. Within a file the order stays."""
    weights = {}
    for test in tests:
        is_slow = is_heavy(test) or not _WAITING_FIXTURES.isdisjoint(test.fixturenames)
        weights[test.path] = weights.get(test.path, 0) + (30 if is_slow else 1)
    return sorted(tests, key=lambda test: (not _is_among(test, _LONG), -weights[test.path], test.path))
