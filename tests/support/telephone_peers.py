"""Real SIP programs, baresip and SIPp, kept on loopback."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import wave
from pathlib import Path

import psutil

from support.services import free_port, missing, until
from support.telephone_wire import silence

# baresip opens its RTP ports on all interfaces, and has no setting against that.
LOOPBACK_ONLY = """
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int descriptor, const struct sockaddr *address, socklen_t length) {
    if (address->sa_family == AF_INET)
        ((struct sockaddr_in *)address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (address->sa_family == AF_INET6)
        ((struct sockaddr_in6 *)address)->sin6_addr = in6addr_loopback;
    return syscall(SYS_bind, descriptor, address, length);
}
"""


@contextlib.contextmanager
def started(folder, program, *arguments):
    for needed in (program, "cc"):
        if not shutil.which(needed):
            missing(needed)
    library = folder / "loopback.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-o", library, "-"], input=LOOPBACK_ONLY.encode(), check=True
    )
    with (
        (folder / f"{program}.log").open("w") as log,
        subprocess.Popen(
            [program, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"LD_PRELOAD": str(library)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
            print(Path(log.name).read_text(errors="replace")[-2000:])


def addresses_of(process):
    return {each.laddr for each in psutil.Process(process.pid).net_connections()}


@contextlib.contextmanager
def sipp(folder, steps, port):
    """Serves one call by a scenario's steps. The block's end waits for it, and fails unless all were met."""
    (folder / "scenario.xml").write_text(f'<?xml version="1.0"?>\n<scenario name="test">{steps}</scenario>')
    options = ["-sf", "scenario.xml", "-m", 1, "-i", "127.0.0.1", "-p", port, "-nostdin", "-trace_err"]
    with started(folder, "sipp", *options) as process:
        until(lambda: process.poll() is not None or ("127.0.0.1", port) in addresses_of(process))
        yield process
        assert process.wait(60) == 0, [each.read_text() for each in folder.glob("*errors.log")]


class Baresip:
    """A softphone that answers at once, and records what it hears."""

    def __init__(self, folder, process, control):
        self.process, self._folder, self._control, self._unread = process, folder, control, []
        self.uri = "sip:ann@" + re.search(r"(127\.0\.0\.1:\d+) \(UDP\)", self.command("sipstat"))[1]

    def command(self, name, parameters=""):
        data = json.dumps({"command": name, "params": parameters}).encode()
        self._control.sendall(b"%d:%s," % (len(data), data))
        response = self._await(lambda message: message.get("response"))
        assert response["ok"], response
        return response["data"]

    def packets_received(self):
        """Its recording stops at a hold, but this count goes on."""
        return int(re.search(r"rcvd=(\d+)", self.command("audio_debug"))[1])

    def wait_for(self, event):
        return self._await(lambda message: message.get("type") == event)

    def say(self, samples):
        self.command("ausrc", f"aufile,{_recording(self._folder / 'said.wav', samples)}")

    def heard(self):
        """In 16-bit samples at 8 kHz. The file's header is only right once the call has ended."""
        recordings = sorted(self._folder.glob("dump-*-dec.wav"))
        samples = recordings[-1].read_bytes()[44:] if recordings else b""
        return samples[: len(samples) // 2 * 2]

    def _await(self, is_wanted):
        while not any(map(is_wanted, self._unread)):
            length = b"".join(iter(lambda: self._read(1), b":"))
            self._unread.append(json.loads(self._read(int(length) + 1)[:-1]))
        found = next(filter(is_wanted, self._unread))
        self._unread.remove(found)
        return found

    def _read(self, count):
        data = b""
        while len(data) < count:
            piece = self._control.recv(count - len(data))
            assert piece, "baresip has ended"
            data += piece
        return data


@contextlib.contextmanager
def baresip(folder, codec="PCMU"):
    control_port = free_port()
    settings = {
        "sip_listen": "127.0.0.1:0",  # Given a port, it wants that and the next for TCP too.
        "net_interface": "127.0.0.1",
        "dns_server": "127.0.0.1:9",
        "ctrl_tcp_listen": f"127.0.0.1:{control_port}",
        "audio_source": f"aufile,{_recording(folder / 'quiet.wav', b'')}",
        "audio_player": "aubridge,nobody",
        "audio_alert": "aubridge,bell",
        "snd_path": folder,
        "statmode_default": "off",
        "module_path": "/usr/lib/baresip/modules",
    }
    lines = [f"{key} {value}" for key, value in settings.items()]
    lines += [f"module {name}.so" for name in ("g711", "aufile", "aubridge", "sndfile")]
    lines += [f"module_app {name}.so" for name in ("account", "menu", "debug_cmd", "ctrl_tcp")]
    (folder / "config").write_text("\n".join(lines) + "\n")
    (folder / "accounts").write_text(f"<sip:ann@127.0.0.1>;regint=0;answermode=auto;audio_codecs={codec}\n")
    with started(folder, "baresip", "-4", "-f", folder) as process:
        until(lambda: process.poll() is not None or ("127.0.0.1", control_port) in addresses_of(process))
        with socket.create_connection(("127.0.0.1", control_port), timeout=60) as control:
            yield Baresip(folder, process, control)


def _recording(path, samples):
    """baresip hangs up when its file ends."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(samples + silence(300))
    return path
