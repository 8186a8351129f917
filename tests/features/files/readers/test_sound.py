"""Speech is heard at its time and in its language, and nothing is heard where nobody speaks."""

import subprocess

import pytest

from evals.files.making import CODECS, mail, recording
from tests.features.files.readers.reading import Read
from tests.features.files.samples import keep, silence
from thoughtkeep.features.files.readers import whisper
from thoughtkeep.features.files.readers.findings import NotReady, Stopped
from thoughtkeep.ops.doctor.machine import check_ffmpeg


def spoken(text, voice="en-us"):
    return subprocess.check_output(["espeak-ng", "-v", voice, "-s", "140", "--stdout", text])


async def test_a_spoken_appointment_makes_an_event(user):
    note = recording(spoken("I have a meeting with the doctor on Friday."), "webm")
    thought = await keep(user, "voice.webm", note, captured_at="2026-03-03T10:00")
    assert "doctor on Friday" in thought["text"]
    events = (await user.call("GET", "/api/events"))["items"]
    assert [each["start"][:10] for each in events] == ["2026-03-06"]


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_is_decoded_and_silence_has_no_words(suffix):
    read = Read(recording(silence(3), suffix))
    assert (read.text, read.problem) == ("", None)
    assert read.all("about")[0].seconds == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize(
    "noise", ["0.2*random(0)", "0.3*sin(2*PI*440*t)*lt(mod(t,1),0.3)", "random(0)*exp(-9*mod(t,0.7))"]
)
def test_noise_has_no_words(noise):
    assert Read(recording(silence(5), "wav", "-af", f"aeval='{noise}'")).text == ""


def test_words_keep_their_time_across_silence_and_windows():
    wav = spoken("Please remember to water the flowers in the garden.")
    twice = "apad=whole_dur=28,aresample=16000,aloop=1:448000,adelay=70000"
    read = Read(recording(wav, "m4a", "-af", twice))
    assert [each.seconds for each in read.texts] == pytest.approx([70, 98], abs=1.5)
    assert all("in the garden" in each.text for each in read.texts)


def test_the_accounts_language_is_heard_unless_another_is_clearly_spoken():
    assert "morgen" in Read(spoken("Ich muss morgen zum Arzt gehen.", "de"), language="de").text.lower()
    english = spoken("Please remember to water the flowers in the garden.")
    assert "in the garden" in Read(english, language="de").text


def test_no_more_than_two_windows_are_held_and_the_limit_is_named(monkeypatch):
    held, hear = [], whisper.hear
    monkeypatch.setattr(whisper, "hear", lambda *given: held.append(len(given[1])) or hear(*given))
    assert "limit of 200 seconds" in Read(silence(300), max_seconds=200).problem
    assert max(held) < 2.2 * whisper.WINDOW


@pytest.mark.parametrize("data", [b"\x00\x00\x00\x18ftypM4A " + bytes(99), b"Not found"])
def test_what_is_no_recording_is_named(data):
    assert "cannot be decoded" in Read(data, "voice.m4a").problem


def test_a_missing_program_or_model_is_named_and_waited_for(monkeypatch, tmp_path):
    with pytest.raises(NotReady, match=r"speech model .* has no model\.safetensors"):
        Read(silence(1), speech_model=str(tmp_path))
    assert check_ffmpeg().state == "ok"
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install ffmpeg" in check_ffmpeg().fix
    for data in (silence(1), bytes(mail("Voicemail", "One new", [("call.wav", silence(1))]))):
        with pytest.raises(NotReady, match="ffmpeg is missing"):
            Read(data, "voicemail.eml")


def test_a_recording_is_not_called_damaged_because_ffmpeg_was_killed(tmp_path, monkeypatch):
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Stopped):
        Read(bytes(mail("Voicemail", "See attached", [("voice.wav", silence(1))])), "a.eml")
