"""A release as a Folium map, to pan and zoom over streets. Opening it fetches from the web.

Folium writes names into HTML, and then reads its own output as a template. So here a user's text
reaches it only as character references, or as JSON without any sign that either would act on.
"""

import json
import re
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

try:
    import folium
    import xyzservices
except ImportError as error:
    raise ImportError("explore needs Folium: pip install 'dpwidth[explore]'") from error

from dpwidth.present.explore.layers import content
from dpwidth.present.presenter import headline
from dpwidth.present.text import caption
from dpwidth.present.words import printable
from dpwidth.releases import Release
from dpwidth.releases.base import SEEDED_WARNING
from dpwidth.releases.printing import listed

_ADDRESS = re.compile(r"https?://[^\s\"'<>\\]+")
_JSON_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')
# With more layers the list of them opens only when it is pointed at.
_MOST_LISTED = 12


class _Findings(folium.MacroElement):
    """The words beside the map, and the script that fills a layer once it is chosen."""

    _template = folium.template.Template(files(__name__).joinpath("map.html").read_text("utf-8"))

    def __init__(self, words: dict[str, str], data: Any, groups: list[Any]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.words = {name: _inert(text) for name, text in words.items()}
        self.groups = groups
        self.data = _JSON_TEXT.sub(
            lambda text: re.sub("[<>&{}]", lambda sign: f"\\u{ord(sign[0]):04x}", text[0]),
            json.dumps(data, separators=(",", ":"), allow_nan=False),
        )


def explore(release: Release, tiles: str) -> Any:
    """The map, with jQuery, which Folium's popups need if the user adds some."""
    return _map(release, tiles, ("leaflet", "jquery"))[0]


def page(release: Release, tiles: str) -> tuple[str, str]:
    """The map as a file, and the sentence in it that says whom it calls on."""
    whole, fetches = _map(release, tiles, ("leaflet",))
    return whole.get_root().render(), fetches


def _map(release: Release, tiles: str, scripts: tuple[str, ...]) -> tuple[Any, str]:
    streets = _streets(tiles)
    found = content(release)
    whole: Any = folium.Map(tiles=None, prefer_canvas=True, control_scale=True, zoom_snap=0.5)
    # Folium would also fetch Bootstrap and two fonts.
    whole.default_js = [link for link in whole.default_js if link[0] in scripts]
    whole.default_css = [link for link in whole.default_css if link[0] == "leaflet_css"]
    hosts = dict.fromkeys(_host(address) for _, address in whole.default_js + whole.default_css)
    fetches = (
        f"This page fetches scripts from {listed(hosts)} and street tiles from "
        f"{_host(streets.tiles)}, which can see who looks at which places."
    )
    streets.add_to(whole)
    whole.fit_bounds(found.view)
    groups = [
        folium.FeatureGroup(_inert(name), overlay=False, show=not number).add_to(whole)
        for number, name in enumerate(found.names)
    ]
    if len(groups) > 1:
        folium.LayerControl(collapsed=len(groups) > _MOST_LISTED).add_to(whole)
    words = {
        "title": headline(release),
        "caption": caption(release),
        "warning": f"{SEEDED_WARNING}." * release.seeded,
        "fetches": fetches,
    }
    _Findings(words, found.data, groups).add_to(whole)
    return whole, fetches


def _streets(tiles: str) -> Any:
    if not isinstance(tiles, str):
        raise TypeError(f"tiles must be a name or an address, not {type(tiles).__name__}")
    shared: dict[str, Any] = {"control": False, "class_name": "dpwidth-streets"}
    if _ADDRESS.fullmatch(tiles) and "{z}" in tiles and not re.search("{[{%#]", tiles):
        return folium.TileLayer(tiles, attr=_inert(f"Tiles: {_host(tiles)}"), **shared)
    try:
        name = "OpenStreetMap Mapnik" if tiles.lower() == "openstreetmap" else tiles
        return folium.TileLayer(xyzservices.providers.query_name(name), **shared)
    except ValueError:
        raise ValueError(
            f"tiles {tiles[:60]!r} are unknown or need a key: give a name such as 'OpenStreetMap' "
            "or 'OpenTopoMap', or an address such as https://HOST/{z}/{x}/{y}.png"
        ) from None


def _host(address: str) -> str:
    return (urlsplit(address).hostname or "").removeprefix("{s}.")


def _inert(text: str) -> str:
    """HTML that shows the text, and has no sign that means anything to a script or a template."""
    return re.sub(r"[^\w .,:-]", lambda sign: f"&#{ord(sign[0])};", printable(text))
