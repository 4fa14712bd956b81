import struct
import threading

import pytest

from copydesk import Hearing, ModelError, ToolContext, tool
from copydesk.testing import call
from copydesk_plugins.telephone.talk.prompts import PROMPTS
from support.services import until
from support.telephone import SAYS
from support.telephone_speech import sound_of
from support.telephone_wire import silence


@pytest.fixture
def pausing(site):
    """Makes the model write `first`, and go on only when the test lets it."""
    go_on = threading.Event()

    def script(first, rest=""):
        chat = site.model.chat

        def slowly(request, model_call):
            model_call.on_text(first)
            while not go_on.is_set():
                model_call.cancellation.sleep(0.02)
            return chat(request, model_call)

        site.model.chat = slowly
        site.model.script(rest)
        return go_on

    yield script
    go_on.set()


def told(request):
    return " ".join(each.text for each in request.messages)


@pytest.mark.parametrize("law", [0, 8], ids=["mu-law", "a-law"])
def test_a_question_is_answered_by_sentence_without_markdown(site, office, law):
    site.model.script("# Hours\n\nWe open at **nine**. See [the page](https://example.com/hours).")
    office.open()
    phone = office.talking(office.phone(laws=str(law)))
    phone.say("When do you open?")
    assert [phone.next_sentence() for _ in range(3)] == ["Hours", "We open at nine.", "See the page."]
    assert site.model.requests[0].messages[-1].text == "When do you open?"
    assert {(len(each), each[1] & 0x7F) for each in phone.packets} == {(172, law)}


def test_each_call_has_a_session_of_its_own(site, office):
    site.model.respond(lambda request: "Noted.")
    office.open()
    phone = office.talking()
    for turns, words in enumerate(["I am Ann", "Who am I?"], 1):
        phone.say(words)
        office.reach("listening", turns=turns)
    phone.hang_up()
    until(lambda: office.sessions() == 0)
    office.ending()

    office.talking().say("And now?")
    until(lambda: len(site.model.requests) == 3)
    assert ["I am Ann" in told(each) for each in site.model.requests] == [True, True, False]


def test_speaking_begins_while_the_model_writes_and_listening_is_paused(site, office, pausing):
    go_on = pausing("Let me look.", " Found it.")
    office.open(pin="4711")
    phone = office.talking()
    phone.say("Find it")
    assert phone.next_sentence() == "Let me look."
    phone.say("Never mind")
    sent = len(phone.packets)
    until(lambda: len(phone.packets) > sent + 20)
    go_on.set()
    assert phone.next_sentence() == "Found it."

    office.reach("listening", turns=1)
    site.model.script("Welcome.")
    phone.say("Thanks")
    office.reach("listening", turns=2)
    assert [each.messages[-1].text for each in site.model.requests] == ["Find it", "Thanks"]


def test_a_slow_answer_brings_the_waiting_sound(office, pausing):
    go_on = pausing("", "Done.")
    office.open()
    phone = office.talking()
    phone.say("Think hard")
    office.reach("speaking", turns=1)
    start = until(lambda: not any(phone.sound[-3200:]) and len(phone.sound))
    until(lambda: any(phone.sound[start:]))
    assert phone.sentences == [SAYS.greeting]
    go_on.set()
    assert phone.next_sentence() == "Done."


def test_a_hang_up_mid_sentence_cancels_the_turn_and_frees_everything(office, pausing):
    pausing("It is a long story. It began")
    office.open()
    phone = office.talking()
    phone.say("Tell me")
    assert phone.next_sentence() == "It is a long story."
    phone.hang_up()
    until(lambda: [run.status for run in office.runs()] == ["cancelled"])
    until(lambda: office.sessions() == 0)
    until(lambda: "sip-work" not in {each.name for each in threading.enumerate()})


def test_an_utterance_ends_though_the_phone_sends_nothing_in_silence(site, office):
    site.model.script("Yes.")
    office.open()
    phone = office.talking()
    phone.play(sound_of("Hello?") + silence(0.02))
    assert phone.next_sentence() == "Yes."


def test_a_lost_packet_does_not_make_a_noisy_line_pass_for_speech(site, office, speech):
    hum = struct.pack("<2h", 500, -500) * 2400
    site.model.script("Yes.")
    office.open()
    phone = office.talking()
    phone.play(hum)
    phone.lose(0.04)
    phone.play(hum * 3 + sound_of("Hello?") + hum)
    assert phone.next_sentence() == "Yes."
    assert [each.sound.seconds for each in speech.requests if isinstance(each, Hearing)][-1] < 1


def test_silence_and_noise_free_the_line(site, office):
    office.open(silenceSeconds=1)
    phone = office.phone()
    phone.answers_bye = False  # As if it had vanished.
    phone.call()
    until(lambda: phone.play(sound_of("") + silence(0.52)) or SAYS.goodbye in phone.sentences)
    assert phone.sentences == [SAYS.greeting, SAYS.still_there, SAYS.goodbye]
    assert (office.ending(), site.model.requests) == ("The other side said nothing.", [])
    until(lambda: office.sessions() == 0)
    assert office.phone().call().status == 200
    phone.respond(phone.expect("BYE"), 200)


def test_a_call_has_a_longest_length(office):
    office.open(maxCallMinutes=0.01)
    phone = office.phone()
    phone.call()
    phone.expect("BYE")
    assert "maxCallMinutes" in office.ending()


def test_a_failed_turn_is_told_and_the_call_goes_on(site, office):
    site.model.script(ModelError("It is down."), "Back.")
    office.open()
    phone = office.talking()
    phone.say("Hello")
    assert phone.next_sentence() == SAYS.failure
    office.reach("listening", turns=1)
    phone.say("Again")
    assert phone.next_sentence() == "Back."


def test_changes_and_files_are_mentioned(site, office):
    @tool(system=True)
    def give(context: ToolContext) -> str:
        """Give a file."""
        context.give_file("hours.txt", b"nine")
        return "Given."

    site.add_tools(give)
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="Open"), call("give"), "Done.")
    office.open()
    phone = office.talking()
    phone.say("Retitle it")
    assert [phone.next_sentence() for _ in range(3)] == ["Done.", SAYS.changes, SAYS.files]
    assert site.page("/hours").title == "Hours"


def test_the_caller_hears_the_rest_once_it_is_approved(site, office):
    @tool(scope="post", destructive=True)
    def send() -> str:
        """Send it."""
        return "Sent."

    site.add_tools(send)
    site.add_agent("sender", allowedToolScopeIds=["post"])
    site.model.script(call("send"), "It is on its way.")
    office.open(agent="sender")
    phone = office.talking()
    phone.say("Send it")
    office.reach("listening", turns=1)
    phone.say("I approve")
    office.reach("listening", turns=2)
    assert len(site.model.requests) == 1

    site.answer({"id": str(office.runs()[0].id)}, "approve")
    until(lambda: "It is on its way." in phone.sentences)
    assert " ".join(phone.sentences[1:]) == f"{SAYS.waits} {SAYS.waits} It is on its way."


def test_a_workflows_question_is_asked_until_a_choice_is_made(site, office):
    site.add_workflow(lambda flow: f"You said {flow.ask('sure', 'Are you sure?', ['yes', 'no'])}.")
    office.open(agent="flow")
    phone = office.talking()
    for turns, words in enumerate(["Go", "Perhaps"], 1):
        phone.say(words)
        assert [phone.next_sentence(), phone.next_sentence()] == ["Are you sure?", "yes, no"]
        office.reach("listening", turns=turns)
    phone.say("Yes.")
    assert phone.next_sentence() == "You said yes."


def test_the_language_changes_with_the_next_call(site, office, speech):
    site.model.script("Да.")
    office.open()
    office.desk.configure({"lang": "ru"})
    phone = office.phone()
    phone.call()
    assert phone.next_sentence() == PROMPTS["ru"].greeting
    office.reach("listening")
    phone.say("Алло")
    assert phone.next_sentence() == "Да."
    assert "Answer in Russian" in told(site.model.requests[0])
    assert [each.language for each in speech.requests if isinstance(each, Hearing)][-1] == "ru"
