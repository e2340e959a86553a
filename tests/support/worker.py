"""A process that runs compiled code for another, so that a crash or a hang is only an answer."""

import contextlib
import faulthandler
import multiprocessing
import os
import signal
import tempfile
import traceback
from typing import NamedTuple

REFUSED = "refused"


class Refused(Exception):
    """The compiler clearly declined a program. The answer is a `Fault` of the kind `REFUSED`."""


class Fault(NamedTuple):
    """Two of one `kind` are taken for the same fault."""

    kind: str
    details: str


class Worker:
    def __init__(self, seconds):
        self.seconds = seconds  # for one task
        self.connection = self._process = self._folder = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def submit(self, function, *args):
        if not self._process:
            self._folder = tempfile.TemporaryDirectory()
            self.connection, theirs = multiprocessing.Pipe()
            self._process = multiprocessing.get_context("fork").Process(target=self._serve, args=(theirs,))
            self._process.start()
            os.setpgid(self._process.pid, 0)  # so that its emulators can be ended with it
            theirs.close()
        self.connection.send((function, args))

    def answer(self):
        """The task's fault, or None."""
        try:
            return self.connection.recv()
        except EOFError:
            status = self.stop()
        if status == -signal.SIGALRM:
            return Fault("hang", f"no answer within {self.seconds:g} seconds")
        return Fault("crash", signal.strsignal(-status) if status < 0 else f"exit status {status}")

    def run(self, function, *args):
        self.submit(function, *args)
        return self.answer()

    def stop(self):
        """Returns the exit status. The next task gets a new process."""
        process, self._process = self._process, None
        if not process:
            return None
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.join()
        self.connection.close()
        self._folder.cleanup()
        return process.exitcode

    def _serve(self, connection):
        self.connection.close()
        faulthandler.disable()
        tempfile.tempdir = self._folder.name
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # a handler would wait for compiled code to return
        with contextlib.suppress(EOFError):
            while True:
                function, args = connection.recv()
                signal.setitimer(signal.ITIMER_REAL, self.seconds)
                fault = _fault_of(function, args)
                signal.setitimer(signal.ITIMER_REAL, 0)
                connection.send(fault)


def _fault_of(function, args):
    try:
        function(*args)
    except Refused as refusal:
        return Fault(REFUSED, str(refusal))
    except Exception as error:
        cause = error.__cause__ or error
        place = traceback.extract_tb(cause.__traceback__)[-1]
        details = str(error) if isinstance(error, AssertionError) and error.args else traceback.format_exc()
        return Fault(f"{type(cause).__name__} in {place.name}", details)
    return None
