"""The flags that name public inputs: districts, a mask and a population."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from dpwidth.cli.flags import flag
from dpwidth.cli.parsing import number

if TYPE_CHECKING:
    from dpwidth.terms.bounds import Domain


@dataclass(frozen=True, kw_only=True)
class DistrictFlags:
    """The public polygons to count in."""

    districts: Annotated[
        Path,
        flag(
            "FILE",
            "Public polygons: GeoJSON, a GeoPackage or a shapefile. A row counts in the first that "
            "holds it.",
            exists=True,
        ),
    ]
    districts_layer: Annotated[str | None, flag("NAME", "The layer of that file.")] = None
    districts_encoding: Annotated[
        str | None, flag("NAME", "Its encoding, for a shapefile that does not say.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """Where people can be, who is at risk, and how their places were recorded."""

    within: Annotated[
        str | None, flag("FILE|land", "Public polygons outside which nobody can be, or 'land'.")
    ] = None
    population: Annotated[
        str | None,
        flag(
            "FILE[:FIELD]",
            "Public points or polygons with the people at risk, in the field 'population' or in "
            "FIELD. For a choropleth, a field of the districts serves.",
        ),
    ] = None
    precision: Annotated[
        list[Decimal] | None,
        flag(
            "STEP",
            "The step to which the coordinates were rounded, such as 0.01; or one for each column.",
            parser=number,
        ),
    ] = None

    @property
    def files(self) -> list[Path]:
        """The files that these flags name."""
        texts = [text for text in (self.within, self.population) if text is not None]
        named = (Path(each) for text in texts for each in (text, text.rpartition(":")[0]) if each)
        return [path for path in named if path.exists()]

    def read(self, domain: "Domain") -> dict[str, Any]:
        """Those that were given, as a recipe takes them."""
        from dpwidth.api.maps import known

        return known(domain, self.within, self.population)
