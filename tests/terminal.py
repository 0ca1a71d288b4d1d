"""Runs a command in a real pseudo-terminal, and keeps what it shows. The TUI's benchmark uses this too."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time

import pyte

DOWN, UP, ENTER = "\x1b[B", "\x1b[A", "\r"
_PATIENCE = 180  # seconds


def _take_terminal():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup, the command would otherwise outlive its terminal
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, command, folder, columns=120, lines=36, environment=(), controlling=True):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", lines, columns, 0, 0))
        self.screen = pyte.Screen(columns, lines)
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        self._shown = 0
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.started = self.last_output = time.perf_counter()
        self.process = subprocess.Popen(
            [str(part) for part in command],
            cwd=folder,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=inherited | {"TERM": "xterm-256color"} | dict(environment),
            start_new_session=True,
            preexec_fn=_take_terminal if controlling else None,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        try:
            self.process.wait(_PATIENCE)
        finally:
            self.process.kill()

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
        self._master = None

    def send(self, keys):
        os.write(self._master, keys.encode())
        return time.perf_counter()

    def receive(self, seconds):
        """Wait this long for output, take what there is, and say whether there was any."""
        before = len(self.received)
        while select.select([self._master], [], [], seconds if len(self.received) == before else 0)[0]:
            try:
                chunk = os.read(self._master, 1 << 16)
            except OSError:
                break
            if not chunk:
                break
            self.received, self.last_output = self.received + chunk, time.perf_counter()
        return len(self.received) > before

    @property
    def text(self):
        self._stream.feed(self.received[self._shown :])
        self._shown = len(self.received)
        return "\n".join(self.screen.display)

    def wait_for(self, text, seconds=_PATIENCE):
        """The moment at which the output that shows `text` had arrived."""
        deadline = time.perf_counter() + seconds
        while text not in self.text:
            while not self.receive(0.2):
                assert time.perf_counter() < deadline, f"{text!r} never appeared on:\n{self.text}"
            assert time.perf_counter() < deadline, f"{text!r} never appeared on:\n{self.text}"
        return self.last_output

    def wait_until(self, condition):
        """It keeps reading meanwhile, as a program stalls when nobody reads its output."""
        deadline = time.perf_counter() + _PATIENCE
        while not condition():
            assert time.perf_counter() < deadline, f"the condition never came true on:\n{self.text}"
            if self._master is None or not self.receive(0.05):
                time.sleep(0.02)

    def exit_status(self):
        self.wait_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def settle(self, seconds):
        while self.receive(seconds):
            pass
