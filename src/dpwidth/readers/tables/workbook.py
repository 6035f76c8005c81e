"""The parts of a workbook's archive, for what openpyxl does not tell of them."""

import posixpath
from xml.etree import ElementTree
from zipfile import ZipFile


def main_part(archive: ZipFile) -> str:
    """The name of the part that lists the sheets."""
    return _links(archive, "", "Type")["officeDocument"]


def sheet_part(archive: ZipFile, title: str) -> str:
    """The name of the part that holds a sheet's cells."""
    main = main_part(archive)
    sheets = ElementTree.fromstring(archive.read(main)).iterfind("{*}sheets/{*}sheet")
    links = {
        sheet.get("name"): link
        for sheet in sheets
        for name, link in sheet.items()
        if name.endswith("}id")
    }
    return _links(archive, main, "Id")[links[title]]


def _links(archive: ZipFile, part: str, by: str) -> dict[str, str]:
    """The parts that one links to, by the last word of each link's attribute `by`."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    return {
        link.get(by, "").rpartition("/")[2]: _resolved(folder, link.get("Target", ""))
        for link in links
    }


def _resolved(folder: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
