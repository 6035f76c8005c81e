"""A paid release goes out. Whatever fails or is stopped on the way, a whole copy of it is left."""

import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dpwidth.budgets.ledger import Ledger
from dpwidth.cli import stopping, streams
from dpwidth.cli.flags import Output
from dpwidth.cli.saving import Extras
from dpwidth.cli.terminal import publish
from dpwidth.present import files
from dpwidth.present.text import sentences
from dpwidth.releases import Release


def check_standard_output(output: Output) -> None:
    """Raise if the release could not be printed, unless a file will hold the whole of it."""
    if not any(map(_is_whole, output.out or [])) and (fault := streams.output_fault()):
        raise OSError(
            f"cannot write to standard output ({fault}), so nothing was spent: "
            "redirect it, or add --out FILE.json"
        )


def deliver(release: Release, output: Output, ledger: Ledger | None, extras: Extras) -> None:
    """Save and print a release: first the whole copies, then what must be drawn.

    Raises:
        OSError: A copy failed, or InterruptedError if the run was stopped. The message says where
            the release is.
    """
    stopping.postpone()
    delivery, paths = _Delivery(release), output.out or []
    for path in filter(_is_whole, paths):
        delivery.save_whole(path, output.overwrite)
    if output.json:
        delivery.print_whole()
    if ledger is not None:
        delivery.look_in(ledger)
    for path in paths:
        if not _is_whole(path) and not delivery.stopped:
            with delivery.step(f"write {path}"), stopping.allowed():
                files.write(release, path, *extras, overwrite=output.overwrite)
    if not output.json:
        delivery.print_words(or_whole=ledger is not None and not delivery.places)
    delivery.finish()


def _is_whole(path: Path) -> bool:
    """Whether the release can be loaded from such a file."""
    return path.suffix.lower() == files.WHOLE


class _Delivery:
    """The copies of one release that have been made, and those that failed."""

    def __init__(self, release: Release) -> None:
        self.release = release
        self.stopped = False
        self.faults: list[str] = []
        #: How the user gets at each whole copy.
        self.places: list[str] = []

    @contextmanager
    def step(self, purpose: str) -> Iterator[None]:
        """A block whose failure is noted, and does not stop the other copies."""
        try:
            yield
        except KeyboardInterrupt:
            self.stopped = True
        except (OSError, ValueError, ImportError) as error:
            self.faults.append(str(error))
        except Exception as error:
            self.faults.append(f"cannot {purpose} ({error!r})")

    def save_whole(self, path: Path, overwrite: bool) -> None:
        with self.step(f"write {path}"):
            try:
                files.write(self.release, path, overwrite=overwrite)
            except FileExistsError:
                # Another run has taken the name since it was checked.
                self._set_aside(path.parent, path.stem)
                raise
            self.places.append(f"it is saved as {path}")

    def look_in(self, ledger: Ledger) -> None:
        with self.step("read the ledger"), suppress(OSError, ValueError):
            text = self.release.to_json()
            number = max(entry.number for entry in ledger.entries() if entry.release == text)
            command = f"dpwidth budget show {shlex.quote(str(ledger.path))} --release {number}"
            self.places.append(f"get it back with: {command}")

    def print_whole(self) -> None:
        if self._print(self.release.to_json()):
            self.places.append("its JSON is on standard output, so keep that")

    def print_words(self, or_whole: bool) -> None:
        """The sentences are rounded, so after any trouble the JSON takes their place."""
        words = ""
        with self.step("put the release in words"):
            words = "\n".join(sentences(self.release))
        if or_whole or self.faults or self.stopped:
            self.print_whole()
        else:
            self._print(words)

    def finish(self) -> None:
        stopped = self.stopped or stopping.asked()
        if not stopped and not self.faults:
            return
        for folder in (Path.cwd, tempfile.gettempdir):
            if not self.places:
                with self.step("save the release"), suppress(OSError):
                    self._set_aside(Path(folder()), f"dpwidth-{self.release.kind}")
        causes = "; ".join(["interrupted", *self.faults] if stopped else self.faults)
        last_resort = f"save this, its only whole copy: {json.dumps(self.release.to_dict())}"
        message = f"{causes}; the release is paid for: {'; '.join(self.places) or last_resort}"
        raise InterruptedError(message) if stopped else OSError(message)

    def _set_aside(self, folder: Path, stem: str) -> None:
        path = files.set_aside(files.whole(self.release), folder, stem)
        self.places.append(f"it is saved as {path}")

    def _print(self, text: str) -> bool:
        # A caller that has closed standard output and named a file wants the file alone.
        if streams.is_closed(sys.stdout) and self.places:
            return False
        with self.step("print the release"):
            publish(text)
            return True
        return False
