"""Whether code is valid, and what `gcc -fanalyzer` finds in C. Compilers run confined; what they make is never run."""

import functools
import re
import threading
import warnings
from pathlib import Path

from repairlab.engine.judges.interface import Answer
from repairlab.engine.judges.security.scans import Scan
from repairlab.engine.judges.security.weaknesses import Alert
from repairlab.engine.languages import Language, native
from repairlab.engine.languages.c.toolchain import C
from repairlab.engine.languages.cpp.toolchain import Cpp
from repairlab.engine.languages.driver.base import Driver, Job, Tool
from repairlab.engine.languages.driver.messages import rejection
from repairlab.engine.languages.java.toolchain import Java
from repairlab.engine.languages.javascript.toolchain import JavaScript
from repairlab.engine.languages.native.reports import compile_errors
from repairlab.engine.languages.toolchain import ToolchainError
from repairlab.engine.problems import JudgeKind, Limits, Shape
from repairlab.engine.sandbox import Budget, Sandbox, SandboxError

_BUDGET = Budget(cpu_seconds=60, idle_seconds=30, memory_mb=2048, stack_mb=64, processes=16, output_bytes=8 << 20)
_DRIVERS: dict[Language, type[Driver]] = {Language.CPP: Cpp, Language.JAVA: Java, Language.JAVASCRIPT: JavaScript}
_PLAIN = ("-fmax-errors=10", "-fno-diagnostics-show-caret", "-fdiagnostics-color=never")
_ANALYZER = ("-fanalyzer", "-fdiagnostics-path-format=none", "-Wsystem-headers")
_WARNING = re.compile(r"^solution\.c:(\d+):\d+: warning: (.*?) \[CWE-(\d+)\] \[-Wanalyzer-", re.MULTILINE)
_quiet = threading.Lock()


class Compilers:
    """Safe to use from several threads. The sandbox is only needed, and only made, for languages other than Python."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sandbox: Sandbox | None = None
        self._drivers: dict[Language, Driver] = {}
        self._closed = False

    def check(self, answer: Answer, *, analyze: bool) -> Scan:
        """Raises `Rejected` for invalid code, and `ToolchainError` where a compiler is missing or fails."""
        if answer.language is Language.PYTHON:
            _check_python(answer.code)
            return Scan()
        sandbox = self._confined()
        with sandbox.scratch() as folder:
            signature = answer.problem.signature
            whole = answer.problem.kind is JudgeKind.SECURITY or bool(signature and signature.shape is Shape.STDIO)
            if answer.language is Language.C:
                return self._check_c(sandbox, Job(answer.code, folder, Limits(), None, whole), analyze)
            linked = whole and answer.problem.kind is not JudgeKind.SECURITY
            with self._lock:
                if answer.language not in self._drivers:
                    self._drivers[answer.language] = _DRIVERS[answer.language](sandbox)
            self._drivers[answer.language].build(Job(answer.code, folder, Limits(), None, linked))
            return Scan()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._sandbox:
                self._sandbox.close()
            for driver in self._drivers.values():
                driver.close()

    def _confined(self) -> Sandbox:
        with self._lock:
            if self._closed:
                raise SandboxError("The scan was stopped.")
            self._sandbox = self._sandbox or Sandbox()
            return self._sandbox

    @functools.cached_property
    def _gcc(self) -> Tool:
        return Tool.find("gcc", ["-dumpfullversion"], 10, "Install gcc 10 or later, as with `apt install gcc`.")

    def _check_c(self, sandbox: Sandbox, job: Job, analyze: bool) -> Scan:
        from jinja2 import Template

        toolchain = C(sandbox)
        headers = [C.folder, Path(native.__file__).parent]

        def gcc(*arguments: str) -> str:
            argv = [str(self._gcc.path), C.standard, "-O0", *_PLAIN, *toolchain.header_flags(job), *arguments]
            done = sandbox.run(argv, job.folder, _BUDGET, readable=[*headers, *self._gcc.readable], env={"LC_ALL": "C"})
            said = done.stderr.decode(errors="replace")
            if not done.ok and not done.exceeded and (errors := compile_errors(said)):
                raise rejection(((error.line, error.text) for error in errors), job.code)
            if not done.ok:
                raise ToolchainError(f"gcc failed. {done.ending if done.exceeded else said[-300:].strip()}")
            return said

        # The prelude includes the answer as a file of its own, which so keeps its line numbers.
        prelude = Template((C.folder / "answer.c.jinja").read_text(encoding="utf-8"))
        source = '#include "solution.c"' if job.stdio else prelude.render(toolchain.context(job))
        (job.folder / "answer.c").write_text(source + "\n", encoding="utf-8")
        (job.folder / "solution.c").write_text(job.code + "\n", encoding="utf-8")
        gcc("-E", *(f"-iquote{folder}" for folder in headers), "answer.c", "-o", "answer.i")
        # However a pragma was spelled, it is now a line of its own.
        expanded = job.folder / "answer.i"
        expanded.write_bytes(re.sub(rb"(?m)^[ \t]*#pragma GCC .*", b"", expanded.read_bytes()))
        said = gcc(*(_ANALYZER if analyze else ()), "-S", "answer.i", "-o", "answer.s")
        alerts = [
            Alert((int(cwe),), _sentence(text), int(line), tool="gcc") for line, text, cwe in _WARNING.findall(said)
        ]
        return Scan(tuple(alerts), tool=f"gcc {self._gcc.version} -fanalyzer" if analyze else "")


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _check_python(code: str) -> None:
    try:
        with _quiet, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(code, "solution.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise rejection([(error.lineno, f"{type(error).__name__}: {error.msg}")], code) from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise rejection([(None, f"{type(error).__name__}: {error}")], code) from None
