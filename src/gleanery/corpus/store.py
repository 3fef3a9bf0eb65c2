"""The corpus folder: shards, and a manifest that names them and is replaced atomically.

Readers take no lock. They see the shards of one manifest, whatever a writer is doing.
"""

import io
import logging
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Annotated, Final

import msgspec
import polars as pl
from msgspec import Struct
from xxhash import xxh3_64

from gleanery.corpus.page import Skip, host
from gleanery.corpus.shard import Shard
from gleanery.corpus.versions import FETCH_LOG, mark_versions
from gleanery.errors import CorpusError
from gleanery.files import PARTIAL, replacing, sync_folder

FORMAT: Final = 1
MANIFEST: Final = "gleanery-corpus.json"
_LOCK: Final = "gleanery-corpus.lock"
_NAMED: Final = 5
"""How many skipped pages are named for each reason. Damage is named up to `_NAMED_DAMAGE` times."""
_NAMED_DAMAGE: Final = 1000


class Skipped(Struct):
    """The pages that were skipped for one reason."""

    count: int = 0
    names: list[str] = []
    damage: bool = False


class Tally(Struct):
    """The counts from the last reading of a source. Pages read = kept + skipped."""

    kept: int = 0
    skipped: dict[str, Skipped] = {}
    superseded: int = 0
    """Pages that went out of use, or never came into use, because a later version of them is in the corpus."""
    retired: int = 0
    """Pages that went out of use because their URL answered 404 or 410."""

    @property
    def read(self) -> int:
        """Everything that the source gave."""
        return self.kept + sum(skipped.count for skipped in self.skipped.values())

    def skip(self, skip: Skip, pages: int = 1) -> None:
        """Count a skip."""
        skipped = self.skipped.setdefault(skip.reason, Skipped(damage=skip.damage))
        skipped.count += pages
        if len(skipped.names) < (_NAMED_DAMAGE if skip.damage else _NAMED):
            skipped.names.append(skip.name)


type _Id = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{16}$")]


class ShardSummary(Struct, frozen=True):
    """What is needed to notice that a shard is damaged, and to say what it held."""

    size: int
    checksum: str
    sources: dict[str, int]
    """The number of its pages from each source."""


class Manifest(Struct):
    """The whole state of a corpus."""

    format: int
    shards: list[_Id] = []
    sources: dict[str, Tally] = {}
    fetch_log: _Id | None = None
    summaries: dict[str, ShardSummary] = {}


class _Version(Struct):
    format: int


def is_corpus(folder: Path) -> bool:
    """Whether `add` made this folder."""
    return (folder / MANIFEST).is_file()


def is_vacant(folder: Path) -> bool:
    """Whether a corpus can start here: nothing is there, except the files of an `add` that was killed early."""
    ours = (_LOCK, f".{MANIFEST}")
    return not folder.exists() or (folder.is_dir() and all(file.name.startswith(ours) for file in folder.iterdir()))


def shard_size(folder: Path) -> int:
    """The bytes of a shard's tables."""
    return sum(file.stat().st_size for file in _table_files(folder))


def shard_checksum(folder: Path) -> str:
    """A hash of a shard's tables."""
    checksum = xxh3_64()
    for file in _table_files(folder):
        checksum.update(file.read_bytes())
    return checksum.hexdigest()


def _table_files(folder: Path) -> list[Path]:
    # Not `glob`, which takes a folder that may not be read for an empty one.
    return sorted(file for file in folder.iterdir() if file.suffix == ".parquet") if folder.exists() else []


class Store:
    """One corpus folder, as of the moment when it was opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        if is_corpus(folder):
            self.manifest = _read_manifest(folder / MANIFEST)
        elif folder.exists() and is_vacant(folder):
            self.manifest = Manifest(FORMAT)
        else:
            state = "is not a corpus" if folder.exists() else "does not exist"
            raise CorpusError(f"{folder} {state}; `gleanery add CORPUS SOURCE` makes a corpus")

    def all_pages(self) -> pl.DataFrame:
        """The `pages` tables of all shards, oldest first, with the columns of `mark_versions`.

        shard    an index into the manifest's shards
        """
        tables = [
            self.shard(name).pages().with_columns(shard=pl.lit(n, pl.UInt32))
            for n, name in enumerate(self.manifest.shards)
        ]
        return mark_versions(pl.concat(tables), self.fetch_log()) if tables else pl.DataFrame()

    def fetch_log(self) -> pl.DataFrame:
        """The fetches that brought no new page; see `versions`."""
        if not self.manifest.fetch_log:
            return FETCH_LOG.to_frame()
        file = self._log_file(self.manifest.fetch_log)
        try:
            return pl.read_parquet(file, glob=False)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise CorpusError(f"{file} is damaged or was just removed: {error}") from error

    def write_fetch_log(self, log: pl.DataFrame) -> None:
        """Replace the fetch log, as of the next commit."""
        name, parquet = uuid.uuid4().hex[:16], io.BytesIO()
        log.write_parquet(parquet)
        with replacing(self._log_file(name)) as file:
            file.write(parquet.getbuffer())
        sync_folder(self.folder)
        self.manifest.fetch_log = name

    def shards(self) -> list[Shard]:
        """What a question reads."""
        if not self.manifest.shards:
            return []
        by_shard = self.all_pages().group_by("shard").agg(pl.col("page").filter(~pl.col("live")), pl.col("live").any())
        return [
            Shard(self._shard_folder(self.manifest.shards[n]), tuple(retired))
            for n, retired, any_live in by_shard.sort("shard").iter_rows()
            if any_live
        ]

    def shard(self, name: str) -> Shard:
        """One shard with all its pages, superseded ones too."""
        return Shard(self._shard_folder(name))

    def summarize(self, name: str, sources: Counter[str]) -> None:
        """Record the state of a shard that is known to be whole."""
        folder = self._shard_folder(name)
        self.manifest.summaries[name] = ShardSummary(shard_size(folder), shard_checksum(folder), dict(sources))

    def size(self) -> int:
        """The bytes of its shards."""
        return sum(shard_size(self._shard_folder(name)) for name in self.manifest.shards)

    def new_shard_folder(self) -> Path:
        """A name that no other process can be writing to."""
        return self._shard_folder(uuid.uuid4().hex[:16])

    def commit(self) -> None:
        """Make the manifest, as it now stands, the state of the corpus."""
        summaries = self.manifest.summaries
        self.manifest.summaries = {name: summaries[name] for name in self.manifest.shards if name in summaries}
        with replacing(self.folder / MANIFEST) as file:
            file.write(msgspec.json.format(msgspec.json.encode(self.manifest)))

    def remove(self, unwanted: pl.Expr) -> int:
        """Delete the pages that match, every version of them, and give the number of live ones."""
        pages = self.all_pages()
        if len(log := self.fetch_log()):
            sites = pl.Series("site", map(host, log["origin"]), pl.String)
            self.write_fetch_log(log.with_columns(sites).filter(~unwanted).drop("site"))
        if not self.manifest.shards:
            return 0
        pages = pages.filter(unwanted)
        names = list(self.manifest.shards)
        for n, numbers in pages.group_by("shard").agg("page").sort("shard").iter_rows():
            tables = Shard(self._shard_folder(names[n]), tuple(numbers)).tables()
            names[n] = ""
            if len(tables["pages"]):
                shard = Shard(self.new_shard_folder())
                shard.write(tables)
                names[n] = shard.folder.name
                self.summarize(names[n], Counter(tables["pages"]["source"]))
        self.manifest.shards = [name for name in names if name]
        return int(pages["live"].sum())

    def _shard_folder(self, name: str) -> Path:
        return self.folder / "shards" / name

    def _log_file(self, name: str) -> Path:
        return self.folder / f"fetches-{name}.parquet"

    def _delete_leftovers(self) -> None:
        """Delete what the manifest does not name: removed shards, and what a crash left."""
        named = set(self.manifest.shards)
        for folder in self.folder.glob(f"shards/{'[0-9a-f]' * 16}"):
            if folder.name not in named:
                shutil.rmtree(folder, ignore_errors=True)
        for pattern in (f".{MANIFEST}.*{PARTIAL}", f".fetches-*{PARTIAL}", f"fetches-{'[0-9a-f]' * 16}.parquet"):
            for file in self.folder.glob(pattern):
                if file != self._log_file(self.manifest.fetch_log or ""):
                    file.unlink()


@contextmanager
def writing(folder: Path) -> Iterator[Store]:
    """The corpus, created if need be, for one writer at a time. A second one waits."""
    # In this order, a corpus that another process is just creating passes one test or the other.
    if not is_vacant(folder) and not is_corpus(folder):
        raise CorpusError(f"{folder} is not a corpus, and is not empty; name a new folder for the corpus")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            store = Store(folder)
            store.commit()
            store._delete_leftovers()
            try:
                yield store
                store.commit()
            finally:
                Store(folder)._delete_leftovers()
    except OSError as error:
        raise CorpusError(f"cannot write the corpus {folder}: {error}. The pages added so far are safe") from error


def _locked(folder: Path) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    # The system drops the lock with its process, so a killed `add` never leaves the corpus locked.
    lock = FileLock(folder / _LOCK)
    try:
        return lock.acquire(timeout=1)
    except Timeout:
        logging.getLogger("gleanery").warning("Waiting for another process that is writing %s", folder)
        return lock.acquire()


def _read_manifest(file: Path) -> Manifest:
    try:
        data = file.read_bytes()
        version = msgspec.json.decode(data, type=_Version).format
        if version > FORMAT:
            raise CorpusError(
                f"{file.parent} has corpus format {version}, and this gleanery reads up to {FORMAT}; upgrade gleanery"
            )
        return msgspec.json.decode(data, type=Manifest)
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise CorpusError(f"cannot read {file}: {error}") from error
