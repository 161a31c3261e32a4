"""The user's statements: in SQLite if a file is named, and otherwise nowhere on disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from duolect.errors import InputError
from duolect.files import PathLike

_APPLICATION_ID = int.from_bytes(b"dlct")
_VERSION = 1
_TABLE = """CREATE TABLE statements (
    id INTEGER PRIMARY KEY, said_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, text TEXT NOT NULL
)"""


class Memory:
    """It lasts as long as this object."""

    def __init__(self) -> None:
        self._statements: list[str] = []

    def statements(self) -> list[str]:
        """The oldest first."""
        return list(self._statements)

    def add(self, statements: Iterable[str]) -> None:
        self._statements += statements

    def erase(self) -> None:
        self._statements.clear()


class MemoryFile(Memory):
    """Each call opens the file anew, so several processes and threads may share it."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o600)  # what a person said is for them alone to read
        with self._transaction() as database:
            self._check_or_create(database)

    def statements(self) -> list[str]:
        with self._transaction() as database:
            return [text for (text,) in database.execute("SELECT text FROM statements ORDER BY id")]

    def add(self, statements: Iterable[str]) -> None:
        with self._transaction() as database:
            database.executemany("INSERT INTO statements (text) VALUES (?)", zip(statements))

    def erase(self) -> None:
        with self._transaction() as database:
            database.execute("PRAGMA secure_delete = ON")  # or the text would stay in free pages
            database.execute("DELETE FROM statements")

    def _check_or_create(self, database: sqlite3.Connection) -> None:
        def value(query: str) -> int:
            return database.execute(query).fetchone()[0]

        database.execute("BEGIN IMMEDIATE")
        if value("PRAGMA application_id") == _APPLICATION_ID:
            if value("PRAGMA user_version") > _VERSION:
                raise InputError(f"{self.path} is the memory of a newer duolect. Upgrade duolect.")
        elif value("SELECT count(*) FROM sqlite_master"):
            raise InputError(f"{self.path} is another program's database. Name a new file.")
        else:
            database.execute(_TABLE)
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {_VERSION}")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"{self.path} cannot serve as a memory: {error}. Name a new file, or one that "
                "--memory made."
            ) from None
