"""The `paper` preset against score.py's own version of that method, and the defaults on a pilot of 200."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, "../shared/tools")
import score  # noqa: E402

ASKFEW = Path("target/release/askfew").resolve()


def check_preset(path: Path, scratch: Path) -> float:
    """Returns the number of active questions that match ten at random."""
    table = pd.read_csv(path).astype("Int64")
    pilot, field = table[0::2], table[1::2][: score.FIELD_ROWS].reset_index(drop=True)
    low, high = table.min().to_numpy(float), table.max().to_numpy(float)

    def scaled(part: pd.DataFrame) -> np.ndarray:
        return 2 * (part.to_numpy(float, na_value=np.nan) - low) / (high - low) - 1

    def run(command: str) -> None:
        subprocess.run([ASKFEW, *command.split()], cwd=scratch, check=True, capture_output=True)

    def error(given: pd.DataFrame, cells: np.ndarray | bool, length: int) -> float:
        given.to_csv(scratch / "field.csv", index=False)
        run(f"replay study field.csv --length {length} --checks 0 --out filled.csv")
        return np.nanmean(((scaled(pd.read_csv(scratch / "filled.csv")) - scaled(field)) ** 2), where=cells)

    pilot.to_csv(scratch / "pilot.csv", index=False)
    run("init pilot.csv --out study")
    survey = scratch / "study/survey.toml"
    survey.write_text('preset = "paper"\n' + survey.read_text())
    run("fit study pilot.csv")
    hidden = np.random.default_rng(1).random(field.shape) < 0.2
    reference = score.fit_paper(scaled(pilot))
    for test, given, cells in (("hidden", field.mask(hidden), hidden), ("whole", field, True)):
        theirs = np.nanmean((score.paper_fill(*reference, scaled(given)) - scaled(field)) ** 2, where=cells)
        ours = error(given, cells, 10)
        print(f"{path.stem:8} {test:6} preset {ours:.3f}, score.py {theirs:.3f}")
        assert abs(ours - theirs) <= 0.01

    active = [error(field.mask(hidden), hidden, length) for length in range(1, 11)]
    survey.write_text(survey.read_text().replace("[adaptive]", '[adaptive]\nrule = "random"', 1))
    return score.length_to_reach(error(field.mask(hidden), hidden, 10), iter(active))


for name in sys.argv[1:]:
    with tempfile.TemporaryDirectory() as folder:
        needed = check_preset(Path(name), Path(folder))
    print(f"{Path(name).stem:8} {needed:.1f} active questions match ten at random")
    assert needed < 7 or "cces" not in name
    with tempfile.TemporaryDirectory() as folder:
        ratios = score.score(Path(name), Path(folder), argparse.Namespace(askfew=ASKFEW, pilot=200, checks=0))
    assert min(ratios.values()) >= 1
