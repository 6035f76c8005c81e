"""The presentation behind a release's methods. Each loads its libraries only when it is used."""

import json
from pathlib import Path
from typing import Any

from dpwidth.presenting import Presentation
from dpwidth.releases import Release


class Methods(Presentation[Release]):
    def summary(self, release: Release) -> str:
        from dpwidth.present.text import sentences

        return "\n".join(sentences(release))

    def plot(self, release: Release, ax: Any, basemap: Any) -> Any:
        from dpwidth.present.drawing.picture import draw, figure

        return figure(release, basemap) if ax is None else draw(release, ax, basemap)

    def explore(self, release: Release, tiles: str) -> Any:
        from dpwidth.present.explore import explore

        return explore(release, tiles)

    def save(self, release: Release, path: Path, basemap: Any, budget: Any) -> None:
        from dpwidth.present.files import save

        save(release, path, basemap, budget)

    def to_geopandas(self, release: Release) -> Any:
        from dpwidth.present.gis import frame
        from dpwidth.present.presenter import presenter

        if (shown := presenter(release)).tabular:
            from dpwidth.present import count_tables

            return count_tables.frame(shown.table())
        return frame(release)

    def to_geojson(self, release: Release) -> dict[str, Any]:
        from dpwidth.present.files import table
        from dpwidth.present.geojson import check_mappable, to_geojson
        from dpwidth.present.presenter import presenter

        if presenter(release).tabular:
            check_mappable(release.kind, release.domain)
            return dict(json.loads(table(release, ".geojson")))
        return to_geojson(release)

    def to_html(self, release: Release) -> str:
        from dpwidth.present.report import fragment

        return fragment(release)
