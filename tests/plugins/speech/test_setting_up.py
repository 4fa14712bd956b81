import contextlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import huggingface_hub
import pytest
from huggingface_hub import errors

import copydesk_plugins.speech
from copydesk import Hearing, Speaking, SpeechSetup, Unavailable
from copydesk_plugins.speech import hub
from copydesk_plugins.speech.catalogue import Catalogue
from copydesk_plugins.speech.conversion import FILES
from copydesk_plugins.speech.engine import LocalSpeech
from copydesk_web.app import create_app
from support.site import Desk
from support.speech import tone, words

VOICE = "en_US-john-medium"


def engine(cache, **settings):
    return contextlib.closing(LocalSpeech(SpeechSetup(cache=cache, **settings)))


def test_without_the_extra_the_answer_is_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setattr(copydesk_plugins.speech, "find_spec", lambda name: None)
    with Desk(tmp_path) as site:
        client = create_app(site.core).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = (
            f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"
        )
        answer = client.post("/v1/audio/speech", json={"input": "Hello"})
        assert (answer.status_code, answer.json["error"]["code"]) == (501, "tts_unavailable")
        assert "pip install 'copydesk[speech]'" in answer.json["error"]["message"]
        assert not client.get("/v1/control").json["capabilities"]["tts"]["available"]
        assert "Dictate" not in client.get("/copilot").text


def test_the_server_itself_imports_none_of_the_libraries(tmp_path):
    code = (
        "import pathlib, sys; from copydesk import Speaking; from copydesk.config import Config;"
        "from copydesk.site import Site; site = Site(Config(home=pathlib.Path(sys.argv[1])), create=True);"
        "assert site.voices.open().speak(Speaking(text='Hello')).samples; site.close();"
        "print({'av', 'ctranslate2', 'piper', 'onnxruntime', 'sounddevice'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "set()\n"


def test_a_folder_of_safetensors_is_converted(tmp_path, speech):
    *_, weights = (huggingface_hub.hf_hub_download("openai/whisper-tiny", each) for each in FILES)
    with engine(tmp_path, model=str(Path(weights).parent)) as own:
        heard = own.hear(Hearing(sound=speech.speak(Speaking(text="Good morning to you."))))
    assert words(heard.text) == "good morning to you"


def test_a_model_that_cannot_be_had_is_explained(tmp_path, monkeypatch):
    with pytest.raises(Unavailable, match="speech_model must be"):
        engine(tmp_path, model="whisper")
    for name in FILES:
        (tmp_path / name).write_text("{}")
    with (
        engine(tmp_path / "cache", model=str(tmp_path)) as own,
        pytest.raises(Unavailable, match="Choose another"),
    ):
        own.hear(Hearing(sound=tone(1)))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    with engine(tmp_path / "cache") as own, pytest.raises(Unavailable, match="Check the network"):
        own.speak(Speaking(text="Hello"))


def test_a_refusal_is_told_from_a_lost_connection(tmp_path, monkeypatch):
    def download(repository, file, local_dir):
        response = httpx2.Response(403, request=httpx2.Request("HEAD", "http://localhost/"))
        raise errors.LocalEntryNotFoundError("Not cached") from errors.HfHubHTTPError("No", response=response)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(Unavailable, match=r"refused it \(HTTP 403\)"):
        hub.fetch_voice(VOICE, tmp_path / VOICE)


def test_a_download_appears_whole_and_is_made_once(tmp_path, monkeypatch):
    asked = []

    def download(repository, file, local_dir):
        asked.append(file)
        if len(asked) == 2:
            raise OSError("No space left on device")
        (local_dir / f"file{len(asked)}").write_text(file)
        return local_dir / f"file{len(asked)}"

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(Unavailable, match="has room"):
        hub.fetch_voice(VOICE, tmp_path / VOICE)
    assert not (tmp_path / VOICE).exists()
    with ThreadPoolExecutor() as pool:
        list(pool.map(hub.fetch_voice, [VOICE] * 4, [tmp_path / VOICE] * 4))
    assert len(asked) == 4
    assert (tmp_path / VOICE / "voice.onnx").read_text() == f"en/en_US/john/medium/{VOICE}.onnx"
    assert not list(tmp_path.glob("*.partial"))


def test_every_voice_on_offer_is_in_pipers_index():
    index = json.loads(
        Path(huggingface_hub.hf_hub_download("rhasspy/piper-voices", "voices.json")).read_bytes()
    )
    for voice in Catalogue("").voices():
        assert hub.path_of(voice.id) in index[voice.id]["files"]
        assert voice.language == index[voice.id]["language"]["code"].replace("_", "-")
