import pytest

pytestmark = pytest.mark.anyio

SECRET = "90817263"


async def test_the_palette_learns_a_plugins_channel_and_the_status_bar_shows_it(sit):
    async with sit() as user:
        await user.type("/wire ")
        await user.sees("/wire login-code CODE Sign in.")
        await user.enter("config set line-port 7171")
        await user.sees("/wire config set line-port 7171 linePort: 7171")
        await user.enter("/wire config set enabled on")
        await user.sees("· Wire on")
        await user.enter("/wire config set enabled off")
        await user.sees_no("· Wire")


async def test_the_telephone_and_telegram_are_managed(sit):
    async with sit(size=(100, 60)) as user:
        await user.enter("/sip status")
        await user.sees("phase: off")
        await user.enter("/sip help")
        await user.sees("/sip call", "/sip answer", "/sip hangup", "/sip config reload")
        await user.enter("/telegram allow @ann_lee")
        await user.enter("/telegram config")
        await user.sees("allowedUsers: @ann_lee")


async def test_a_secret_is_never_shown_kept_or_sent_to_the_model(served, sit):
    lines = [
        f"/wire config set pin {SECRET}",
        f"/wire config set API_HASH {SECRET}",
        f"/wire config set pinn {SECRET}",
        f"/wire config set {SECRET}",
        f"/wire config set pin={SECRET}",
        f"/wire config pin {SECRET}",
        f"/wire cofnig set pin {SECRET}",
        f"/wire config set linePort 1\n/wire config set pin {SECRET}",
        f"/wire {SECRET}",
        f"/wire login-code {SECRET}",
        f"/wire logincode {SECRET}",
        f"/wrie login-code {SECRET}",
        f"/telegarm config set pin {SECRET}",
        f"wire config set pin {SECRET}",
        f"//wire config set pin {SECRET}",
        f"\\sip config set password {SECRET}",
        f"/sipconfig set pin {SECRET}",
        f"/config set pin {SECRET}",
    ]
    async with sit(size=(120, 100)) as user:
        for line in lines:
            notes = len(user.app.transcript.children)
            await user.enter(line)
            await user.until(lambda notes=notes: len(user.app.transcript.children) > notes)
        await user.until(lambda: len(user.app.workers) == 1)
        await user.sees("/wire config set pin ••••", "The code is taken.", "looks like /telegram mistyped")
        assert SECRET not in user.screen
        assert SECRET not in str(user.app.history.entries)
    assert (served.path / "code.txt").read_text() == SECRET
    kept = [each.read_text() for each in served.path.iterdir() if each.suffix in (".jsonl", ".log")]
    assert "/wire config set pin" in str(kept)
    assert SECRET not in str([kept, served.model.requests])


async def test_a_secret_that_is_left_out_is_asked_for_unseen(served, sit):
    async with sit() as user:
        await user.enter("/wire login-code")
        await user.sees("Esc closes")
        await user.type("two words")
        await user.sees("•••••••••")
        await user.press("enter")
        await user.sees("The code is taken.")
        await user.is_back()
        await user.enter("/wire config set pin")
        await user.fill({"secret": "12"})
        await user.sees("digits", "Esc closes")
        await user.fill({"secret": SECRET})
        await user.sees("pin: ********")
    assert (served.path / "code.txt").read_text() == "two words"
