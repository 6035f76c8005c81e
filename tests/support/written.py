"""Releases that are written out, for tests of what may use nothing but a release."""

from dataclasses import fields, replace

import numpy as np

from dpwidth.releases import (
    Box,
    Density,
    Description,
    Diameter,
    Fattening,
    Groups,
    Outline,
    Release,
    Slab,
    Width,
)
from dpwidth.releases.groups import Group
from dpwidth.terms.bounds import Domain

TERMS = {"epsilon": 0.7, "gamma": 0.05, "beta": 0.001, "outliers": 0, "by_person": True}


def releases(size, names="abcdef", scale=1.0, seeded=False, units=None, thinnest=0.01, **more):
    domain = Domain.checked(dict.fromkeys(names[:size], (-5 * scale, 5 * scale)), scale=units)
    terms = TERMS | {"domain": domain, "seeded": seeded} | more
    claim = {"max_outside": 1234, "resolution": 1e-7 * scale, **terms}
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0]
    halves = np.geomspace(thinnest, 2, size) * scale
    box = Box(axes=axes, low=-halves, high=halves, **claim)
    found = {
        "width": Width(width=scale, method="default", **claim),
        "diameter": Diameter(diameter=4 * scale, **claim),
        "slab": Slab(direction=axes[0], low=0.0, high=scale, method="default", **claim),
        "box": box,
        "fattening": Fattening.of(box),
    }
    if size == 2:
        triangle = box.corners[:3][:: round(np.linalg.det(axes))]
        found["outline"] = Outline(vertices=triangle, max_outside=1234, box=box, **terms)
        found["density"] = Density(counts=np.array([[-3, 90], [0, 7]]), noise=4.0, box=box, **terms)
    parts = {name: found.get(name) for name in ("box", "diameter", "outline", "density")}
    return found | {"description": Description(count=9000, count_error=30, **parts, **terms)}


def box_at(lon, lat, bounds, sides=(2e5, 3e5), crs=None, **more):
    """A box with these sides in metres, around a place on the globe."""
    domain = Domain.checked(bounds, lonlat=True, crs=crs)
    centre = np.ravel(domain.plane.projection.forward(np.array([lon]), np.array([lat])))
    axes, halves = np.array([[0.6, 0.8], [-0.8, 0.6]]), np.array(sides) / 2
    terms = TERMS | {"domain": domain, "seeded": False, "max_outside": 12, "resolution": 1.0} | more
    return Box(axes=axes, low=axes @ centre - halves, high=axes @ centre + halves, **terms)


def grouped(names, release, few=(), by="kind"):
    """The same release for each of the names, at half the whole's ε. `few` have too few people."""
    part = replace(release, epsilon=release.epsilon / 2, adjacency="add-remove")
    members = tuple(Group(name, 900, 20, replace(part, too_few=name in few)) for name in names)
    shared = {field.name: getattr(release, field.name) for field in fields(Release)}
    return Groups(by=by, members=members, **shared)
