"""A release presents itself, though `releases/` knows nothing of `present/`."""

import pickle
import subprocess
import sys

from support.written import box_at

USE = """
import pickle, sys
import dpwidth
assert "numpy" not in sys.modules
box = pickle.load(sys.stdin.buffer)
assert not [name for name in sys.modules if name.startswith("dpwidth.present.")]
assert "Found: a box of 200,000 m by 300,000 m" in box.summary()
assert box.__geo_interface__["geometry"]["type"] == "Polygon"
box.save(sys.argv[1])
assert dpwidth.load(sys.argv[1]) == box
assert not {"matplotlib", "geopandas", "jinja2"} & {*sys.modules}
"""


def test_an_unpickled_release_presents_itself_and_loads_only_what_that_takes(tmp_path):
    box = pickle.dumps(box_at(12, 42, [(0, 30), (30, 50)]))
    subprocess.run([sys.executable, "-c", USE, tmp_path / "box.json"], input=box, check=True)
