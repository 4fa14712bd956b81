from copydesk_plugins.teams.plans.plan import Seat, seat_named


def test_a_role_in_full_width_letters_is_the_same_role():
    seats = [Seat(name="lead", role="Orchestrator"), Seat(name="ann", role="Writer")]
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in "Writer")
    assert seat_named(seats, full_width) is seats[1]
