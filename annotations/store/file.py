"""Opening a study file safely, and its connections and transactions."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from repairlab.annotations.store import migrations
from repairlab.engine.errors import RepairlabError

Parameters = Sequence[Any] | Mapping[str, Any]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes one parameter, a JSON array, so SQLite's limit on parameters does not apply."""
LOCK_WAIT_SECONDS = 600
SILENT_WAIT_SECONDS = 2.0
WAITS = logging.getLogger("repairlab.waits")
"""Gets a warning when a write has waited long for another program, and an info record when that wait ends."""
NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afp", "afs", "9p", "lustre", "gpfs", "ceph", "beegfs", "panfs", "webdav", "vboxsf"),
    *("fuse.sshfs", "fuse.glusterfs", "fuse.ceph", "fuse.rclone"),
)


def on_network(path: Path) -> bool:
    import psutil

    if str(path).startswith("\\\\"):
        return True
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return mount is not None and (mount.fstype.startswith(NETWORK_FILE_SYSTEMS) or "remote" in mount.opts.split(","))


class StudyFile:
    """A study's SQLite file. Any thread may use it: each gets a connection of its own."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool = False) -> None:
        self.path = Path(path)
        self._location = self.path.resolve()
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._connections_lock = threading.Lock()
        self._write_lock = threading.RLock()
        new = self._check_path(create)
        self.read_only = not new and not all(os.access(p, os.W_OK) for p in (self._location, self._location.parent))
        try:
            with self._explained():
                self._open(new)
        except BaseException:
            self.close()
            raise

    def _check_path(self, create: bool) -> bool:
        """Whether the study is yet to be made."""
        if self.path.is_dir():
            raise RepairlabError(f"{self.path} is a folder. Give the path of a study file, such as study.db.")
        if self.path.exists() and self.path.stat().st_size:
            return False
        if not create:
            state = "is empty" if self.path.exists() else "does not exist"
            raise RepairlabError(f"{self.path} {state}. Check the path, or make a study with `repairlab import`.")
        if not self._location.parent.is_dir():
            raise RepairlabError(f"The folder {self.path.parent} does not exist. Create it, or choose another path.")
        return True

    def _open(self, new: bool) -> None:
        if not new:
            # An ordinary connection could recover or checkpoint a stranger's database, so look without one first.
            # This look takes no lock and can catch a writer midway: damage is left for the second check to report.
            probe = sqlite3.connect(f"{self._location.as_uri()}?mode=ro&immutable=1", uri=True)
            with closing(probe), suppress(sqlite3.DatabaseError):
                self._checked_version(probe)
        version = 0 if new else self._checked_version(self.connection)
        if version < len(migrations.STEPS):
            if not new:
                self._back_up(version)
            with self.transaction():
                migrations.migrate(self.connection)
        # WAL lets people read during a write, but needs memory shared between them, so it is unsafe over a network.
        # It is only switched on for a new file: a file server sees as local what its clients do not.
        if not self.read_only and on_network(self._location):
            self.connection.execute("PRAGMA journal_mode = DELETE")
        elif new:
            with suppress(sqlite3.OperationalError):  # another process is making the same study, and will switch it
                self.connection.execute("PRAGMA journal_mode = WAL")

    def _checked_version(self, connection: sqlite3.Connection) -> int:
        if connection.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
            raise RepairlabError(f"{self.path} is a database, but not a repairlab study. It was left untouched.")
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(migrations.STEPS):
            raise RepairlabError(
                f"{self.path} is from a newer repairlab (format {version}; this one reads up to "
                f"{len(migrations.STEPS)}). It was left untouched: upgrade repairlab to open it."
            )
        return version

    def _back_up(self, version: int) -> None:
        if self.read_only:
            raise RepairlabError(f"{self.path} needs upgrading, but is read-only. Open a writable copy of it.")
        backup = self.path.with_name(f"{self.path.name}.format-{version}.bak")
        count = 1
        while backup.exists():
            count += 1
            backup = self.path.with_name(f"{self.path.name}.format-{version}.{count}.bak")
        self.copy_to(backup)

    @property
    def connection(self) -> sqlite3.Connection:
        """This thread's connection."""
        thread = threading.current_thread()
        if connection := self._connections.get(thread):
            return connection
        options = ""
        if self.read_only:
            # Without `immutable`, a reader would need to make WAL files, and would leave them read-only.
            options = "?mode=ro" if Path(f"{self._location}-wal").exists() else "?mode=ro&immutable=1"
        connection = sqlite3.connect(
            self._location.as_uri() + options,
            uri=True,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.row_factory = sqlite3.Row
        with self._connections_lock:
            for ended in [other for other in self._connections if not other.is_alive()]:
                self._connections.pop(ended).close()
            self._connections[thread] = connection
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    def query(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        """Run one SQL statement. Rows can be read by position or by column name."""
        try:
            return self.connection.execute(sql, parameters)
        except sqlite3.Error:
            with self._explained():
                raise

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.query(sql, parameters).fetchone()
        return row and row[0]

    def append(self, table: str, row: Mapping[str, Any]) -> bool:
        """Add a row to a log unless its id is there already, and say whether it was added."""
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) ON CONFLICT DO NOTHING"
        with self.transaction():
            try:
                return self.query(sql, list(row.values())).rowcount > 0
            except UnicodeEncodeError:
                values = [storable(value) if isinstance(value, str) else value for value in row.values()]
                return self.query(sql, values).rowcount > 0

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, after waiting for other writers. An inner block joins the outer one."""
        connection = self._connections.get(threading.current_thread())
        return nullcontext() if connection and connection.in_transaction else self._outer_transaction()

    @contextmanager
    def _outer_transaction(self) -> Iterator[None]:
        if self.read_only:
            raise RepairlabError(self._read_only_message())
        with self._write_lock, self._explained():
            connection = self.connection
            self._begin(connection)
            try:
                yield
                connection.execute("COMMIT")
            finally:
                connection.rollback()

    def _begin(self, connection: sqlite3.Connection) -> None:
        # SQLite's own wait cannot be interrupted, and polls so rarely that a busy batch could starve an annotator.
        started, announced = time.monotonic(), False
        connection.execute("PRAGMA busy_timeout = 20")
        try:
            while not connection.in_transaction:
                try:
                    connection.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    waited = time.monotonic() - started
                    if _code(error) != sqlite3.SQLITE_BUSY or waited > LOCK_WAIT_SECONDS:
                        raise
                    if waited > SILENT_WAIT_SECONDS and not announced:
                        announced = True
                        WAITS.warning("Waiting to save: another program, such as an import, is writing to the study.")
        finally:
            if announced:
                WAITS.info("The wait is over.")
            connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")

    def checkpoint(self) -> None:
        """Move committed rows into the main file, so that a copy of that file alone has them even after a crash."""
        if not self.connection.in_transaction:
            with suppress(sqlite3.OperationalError):  # they are safe in the write-ahead log either way
                self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def copy_to(self, path: Path) -> None:
        """Write a consistent copy, with no free pages, while others go on working."""
        self.query("VACUUM INTO ?", [str(path)])

    def close(self) -> None:
        with self._connections_lock:
            while self._connections:
                self._connections.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
        if isinstance(error, sqlite3.Error) and (message := self._explain(error)):
            raise RepairlabError(message) from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if message := self._explain(error):
                raise RepairlabError(message) from error
            raise

    def _read_only_message(self) -> str:
        return f"{self.path} or its folder is read-only, so nothing was saved. Make both writable, or work on a copy."

    def _explain(self, error: sqlite3.Error) -> str | None:
        kept = "What was saved before is safe."
        return {
            sqlite3.SQLITE_NOTADB: f"{self.path} is not a repairlab study. It was left untouched.",
            sqlite3.SQLITE_CORRUPT: f"{self.path} is damaged. Use a backup, or salvage its rows with "
            f"`sqlite3 {self.path} .recover`.",
            sqlite3.SQLITE_READONLY: self._read_only_message(),
            sqlite3.SQLITE_FULL: f"The disk that holds {self.path} is full. {kept} Free some space and try again.",
            sqlite3.SQLITE_IOERR: f"The disk that holds {self.path} failed a read or write; it may be full or over "
            f"quota. {kept} Check the disk and try again.",
            sqlite3.SQLITE_CANTOPEN: f"{self.path} cannot be opened. Check its permissions and its folder's.",
            sqlite3.SQLITE_BUSY: f"Another program is holding {self.path}. {kept} Close that program and try again.",
        }.get(_code(error))


def _code(error: sqlite3.Error) -> int:
    code: int = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF


def storable(text: str) -> str:
    """JSON input can hold half of a surrogate pair, which SQLite refuses. It is stored as its escape."""
    return text.encode("utf-8", "backslashreplace").decode()


def log_names(study: StudyFile) -> list[str]:
    names = study.query("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name")
    return [name for (name,) in names if name.endswith("_log")]
