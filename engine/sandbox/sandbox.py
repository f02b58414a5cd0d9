"""The way in: scratch folders, and commands confined to them."""

import functools
import os
import shutil
import site
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Self

from repairlab.engine.sandbox.budget import Budget, Completed
from repairlab.engine.sandbox.confinement import Confinement, bubblewrap_arguments, choose
from repairlab.engine.sandbox.connection import PYTHON, PYTHON_ENVIRONMENT, Connection, WardedProcess
from repairlab.engine.sandbox.process import Process, SandboxError

_ENVIRONMENT = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "OPENSSL_CONF": os.devnull}


class Sandbox:
    """Safe to use from several threads. Raises `CannotJudge` where there is no confinement and no opt-out."""

    def __init__(self, confinement: Confinement | None = None) -> None:
        self.confinement = confinement or choose()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._idle: list[Connection] = []
        self._busy: set[Connection] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End whatever is running; those calls raise `SandboxError`."""
        with self._lock:
            self._closed.set()
            for connection in self._busy:
                connection.interrupt()
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A new empty folder, removed afterwards."""
        folder = tempfile.mkdtemp(prefix="repairlab-")
        try:
            yield Path(folder)
        finally:
            try:
                os.rmdir(folder)
            except OSError:
                with suppress(RecursionError):
                    shutil.rmtree(folder, ignore_errors=True)

    def run(
        self,
        argv: Sequence[str | Path],
        folder: Path,
        budget: Budget,
        *,
        stdin: bytes = b"",
        readable: Sequence[str | Path] = (),
        env: Mapping[str, str] | None = None,
    ) -> Completed:
        """Run `argv` in `folder`, the only place it may write. It may read the system's folders and `readable`.

        Every process that it started has ended when this returns. Raises `SandboxError` if it could not be started.
        """
        with self.start(argv, folder, budget, readable=readable, env=env) as process:
            return process.communicate(stdin)

    def start(
        self,
        argv: Sequence[str | Path],
        folder: Path,
        budget: Budget,
        *,
        readable: Sequence[str | Path] = (),
        env: Mapping[str, str] | None = None,
    ) -> AbstractContextManager[Process]:
        """Like `run`, for a command to converse with. It is ended on leaving the context."""
        program = str(argv[0])
        if os.path.dirname(program):
            program = os.path.normpath(folder / program)
        elif found := shutil.which(program):
            program = found
        else:
            raise SandboxError(f"{program} is not installed.")
        if Path(program).is_relative_to(folder):
            # A confined linker cannot mark its own output as executable.
            with suppress(FileNotFoundError):
                os.chmod(program, 0o700)
        paths = [*map(str, readable), program]
        return self._start([program, *map(str, argv[1:])], folder, budget, paths, env or {}, warm=None)

    def run_python(self, package: Path, folder: Path, budget: Budget, *, stdin: bytes = b"") -> Completed:
        """Run `main()` of the package's `__main__` in this Python, with the installed libraries.

        Under Landlock the package is imported once, and each run is a confined fork.
        """
        libraries, interpreter = _python_paths()
        env = {**PYTHON_ENVIRONMENT, "PYTHONPATH": os.pathsep.join([str(package.parent), *libraries])}
        readable = [str(package.parent), *libraries, *interpreter]
        warm = package.name if self.confinement is Confinement.LANDLOCK else None
        with self._start([*PYTHON, "-m", package.name], folder, budget, readable, env, warm) as process:
            return process.communicate(stdin)

    @contextmanager
    def _start(
        self, argv: list[str], folder: Path, budget: Budget, paths: list[str], env: Mapping[str, str], warm: str | None
    ) -> Iterator[Process]:
        home = str(folder)
        env = {**_ENVIRONMENT, "HOME": home, "TMPDIR": home, **env}
        process: Process
        with ExitStack() as stack:
            if self.confinement is Confinement.NONE:
                from repairlab.engine.sandbox.unconfined import UnconfinedProcess

                process = UnconfinedProcess(argv, folder, budget, env, self._closed)
            else:
                bubblewrap = bubblewrap_arguments(folder, paths) if self.confinement is Confinement.BUBBLEWRAP else []
                job = {"argv": argv, "folder": home, "readable": paths, "env": env, "warm": warm}
                connection = stack.enter_context(self._connection())
                process = WardedProcess(connection, {**job, "bubblewrap": bubblewrap}, budget)
            with process.stdin, process.stdout, process.stderr:
                try:
                    yield process
                finally:
                    with suppress(SandboxError) if self._closed.is_set() else nullcontext():
                        process.finish()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        with self._lock:
            if self._closed.is_set():
                raise SandboxError("The sandbox was stopped.")
            connection = self._idle.pop() if self._idle else Connection()
            self._busy.add(connection)
        sound = False
        try:
            yield connection
            sound = True
        finally:
            with self._lock:
                self._busy.discard(connection)
                if keep := sound and not self._closed.is_set():
                    self._idle.append(connection)
            if not keep:
                connection.close()


@functools.cache
def _python_paths() -> tuple[list[str], list[str]]:
    """The folders of installed libraries, and what the interpreter itself must read."""
    libraries = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    interpreter = [PYTHON[0], sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    return [path for path in libraries if os.path.isdir(path)], interpreter
