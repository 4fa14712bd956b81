import json
import re
from uuid import uuid4

import pytest

from copydesk.accounts.users import Role, User


@pytest.fixture
def shown(studied):
    def shown(text, *others, **options):
        veil = studied(text, *others, **options)
        hidden = veil.hide(text)
        assert veil.placeholders.restore(hidden) == text
        return re.sub(r"(?<=[A-Z])_\d{6}", "", hidden)

    return shown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to _ann.o'neil+x@mail.example.org_.", "Write to _EMAIL_."),
        ("[mail](mailto:jo@example.org?subject=Hi)", "[mail](mailto:EMAIL?subject=Hi)"),
        ("jo&#64;example.org or jo%40example.org or jo\\_b@example.org", "EMAIL or EMAIL or EMAIL"),
        ("+49 (0)30 1234-567, 020 7946 0958 or (415) 555-0132.", "PHONE, PHONE or PHONE."),
        ("Phone: 555 0132", "Phone: PHONE"),
        ("DE89 3704 0044 0532 0130 00 and gb82west12345698765432", "IBAN and IBAN"),
        ("BE68 5390 0754 7034 from BE68 5390 0754 7034", "IBAN from IBAN"),
        ("4111 1111 1111 1111 123 and 378282246310005", "CARD 123 and CARD"),
        ("In 2024 4111-1111-1111-1111 ran out", "In 2024 CARD ran out"),
        ("078-05-1120, AB 12 34 56 C, 12345678Z, RSSMRA85T10A562S", "ID, ID, ID, ID"),
        ("Passport no. C01X00T47 of 2019", "Passport no. ID of 2019"),
        ("From 203.0.113.7:8080 and 2001:db8::8a2e:370:7334.", "From IP:8080 and IP."),
        ("Use sk-" + "a1B2" * 6 + " or cd_" + "x9Y-" * 10 + "z.", "Use SECRET or SECRET."),
        ("Authorization: Bearer " + "abc123" * 4, "Authorization: Bearer SECRET"),
        ("postgresql://app:s3cret@db/site", "postgresql://SECRET@db/site"),
        ('My password is hunter2!, API_KEY="f00dfeed42"', 'My password is SECRET, API_KEY="SECRET"'),
        ("password: swordfish", "password: SECRET"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nMIIEow+/\nAbCd12==\n-----END RSA PRIVATE KEY-----\nThanks",
            "-----BEGIN RSA PRIVATE KEY-----\nSECRET\nSECRET\n-----END RSA PRIVATE KEY-----\nThanks",
        ),
        ("Ask Dr. Ada van Dijk. Dijk knows.", "Ask Dr. NAME NAME NAME. NAME knows."),
        ("Kind regards,\nJo Bloggs", "Kind regards,\nNAME NAME"),
        (
            "The password for the shop is hunter2. Door code 4821.",
            "The password for the shop is SECRET. Door code SECRET.",
        ),
        ("At 221B Baker Street, London NW1 6XE.", "At ADDRESS, London ADDRESS."),
        ("1600 N. 5th Ave., Apt. 4, Austin, TX 78701", "ADDRESS, Austin, TX ADDRESS"),
        ("In der Hauptstraße 5a, Berliner Str. 12 oder Kerkstraat 7", "In der ADDRESS, ADDRESS oder ADDRESS"),
        ("12 bis, rue de la Paix et Calle de Alcalá, 42", "ADDRESS et ADDRESS"),
        ("PO Box 12; address: 5 Hill Rise; zip: 90210", "ADDRESS; address: ADDRESS; zip: ADDRESS"),
        ("(born 14 March 1984), born in Leeds on May 5th, 1990", "(born DOB), born in Leeds on DOB"),
        ('DOB: 03/09/1988, "dateOfBirth": "1990-01-02"', 'DOB: DOB, "dateOfBirth": "DOB"'),
        ("geboren am 2. Mai 1971, née le 1er août 1960", "geboren am DOB, née le DOB"),
    ],
)
def test_identifiers_and_cued_names_are_hidden(shown, text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Open 09:00-17:30 from 01.02.2024 to 2024-03-01 09:15, or 03/04/2024 10:30.",
        "It costs 1,234,567.89 or 0.123456789012 in version 3.11.4.",
        "ISBN 978-3-16-148410-0, order 4111111111111112, at 1700000000000",
        "logo@2x.png on 127.0.0.1:5290, std::vector and 12:30:45",
        "0b5d3c1e-7a44-4f0e-8d2b-6c9f1e5a7b30",
        "The password is required. A token expires. Password: optional",
        "Dear Customer, the task-management-overview page, npm_config_registry_address",
        "In 2019 Supreme Court judges read the 2008 Wall Street report, 3 ways and 10 Best Places.",
        "Born in 1984, she opened on 14 March 2010. Marktplatz 2024 is at the address: https://a.org/1",
        "An M2 8GB laptop with a 2.5 Inch Drive for $5 Per Place",
    ],
)
def test_ordinary_text_is_left_alone(shown, text):
    assert shown(text) == text


def test_a_name_found_once_is_hidden_in_every_form(shown):
    text = "Müller's, MÜLLER, Müllers, /team/jan-mueller, JanMuller.jpg, M&uuml;ller, M\\u00fcller, @jan"
    assert shown(text, "by Jan Müller", names=["Jan Müller"]) == (
        "NAME's, NAME, NAME, /team/NAME-NAME, NAMENAME.jpg, NAME, NAME, @NAME"
    )


def test_the_verb_before_a_name_stays(shown):
    assert shown("Ask Maria Schmidt", names=["Ask Maria Schmidt"]) == "Ask NAME NAME"


def test_a_name_that_is_also_a_word_stays_a_word(shown):
    assert shown("Mr Will Brown will wear brown: /will-brown") == "Mr NAME NAME will wear brown: /NAME-NAME"


def test_an_identifier_that_a_label_gave_away_is_hidden_without_it(shown):
    assert shown("Is 5550132 right?", "Phone: 555 0132") == "Is PHONE right?"


def test_a_key_in_json_gives_away_its_value(studied):
    text = json.dumps({"password": 'a"b!c9', "phone": 5550132, "lastName": "Ødegård", "size": 5550133})
    veil = studied(text)
    hidden = json.loads(veil.hide_data(text))
    assert [veil.placeholders.values.get(each, each) for each in hidden.values()] == [
        'a"b!c9',
        "5550132",
        "Ødegård",
        5550133,
    ]
    assert len(veil.placeholders.values) == 3


def test_terms_are_hidden_in_any_case_and_spared_ones_are_not(shown):
    text = "Project Falcon, project-falcon, 项目猎鹰计划, "
    text += "Dr Ada Lovelace, Dr Ada Byron, +44 20 7946 0958, a@b.org"
    wishes = {
        "always_hide": ["project falcon", "猎鹰"],
        "never_hide": ["Ada Lovelace", "+44 20 7946 0958", "b.org"],
    }
    assert shown(text, **wishes) == (
        "TERM, TERM, 项目TERM计划, Dr Ada Lovelace, Dr NAME NAME, +44 20 7946 0958, EMAIL"
    )


def test_the_sites_users_are_known(shown):
    users = [
        User(id=uuid4(), username=username, role=role, groups=[], author_name=name)
        for username, role, name in [
            ("admin", Role.ADMIN, None),
            ("kokafor", Role.EDITOR, "Kemi Okafor"),
            ("reader7", Role.MEMBER, "Tom Opening"),
        ]
    ]
    assert shown("admin, kokafor, Okafor, Opening hours", users=users) == "admin, NAME, NAME, Opening hours"
    assert shown("Tom Opening, or Tom", users=users) == "NAME NAME, or NAME"


@pytest.mark.parametrize(
    "unit", ["a", "A", "1 ", "a.", "a@", "\\", "Dr ", "password:", "eyJ-", "a:", "1 Elm "]
)
def test_long_runs_of_one_thing_are_read_to_the_end(shown, unit):
    assert shown(unit * 10_000 + " \n jo@example.org").endswith("EMAIL")
