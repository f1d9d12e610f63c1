import json
import os
import subprocess
import tempfile
import tomllib
from pathlib import Path

import jsonschema
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("SHARED", ROOT.parent / "shared"))


def askfew(*arguments):
    done = subprocess.run([ROOT / "target/release/askfew", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def drafted(pilot):
    askfew("init", pilot, "--out", "study", "--force")
    return tomllib.loads(Path("study/survey.toml").read_text())


def every_export_gives_the_clean_model():
    def outcome(pilot):
        drafted(pilot)
        askfew("fit", "study", pilot)
        askfew("replay", "study", pilot, "--out", "filled.csv")
        items = json.loads(Path("study/model.json").read_text())["items"]
        return [{**item, "id": None} for item in items], Path("filled.csv").read_text().split("\n")[1:]

    expected = outcome(SHARED / "inputs/clean.csv")
    files = sorted(path for path in (SHARED / "inputs").iterdir() if path.is_file())
    for path in files:
        assert outcome(path) == expected, path.name
    return f"{len(files)} files"


def public_files_read_as_pyreadstat_reads_them():
    compared = 0
    for path in sorted((SHARED / "inputs/public").iterdir()):
        table, about = (pyreadstat.read_dta if path.suffix == ".dta" else pyreadstat.read_sav)(path)
        survey = drafted(path)
        Path("study/model.json").unlink(missing_ok=True)
        askfew("replay", "study", path, "--length", 99, "--record", "records.jsonl")
        logs = [json.loads(line)["log"] for line in Path("records.jsonl").read_text().splitlines()]
        for question in survey["question"]:
            name, options = question["id"], survey["options"][question["options"]]
            held = dict(zip(options["codes"], options.get("pilot_codes", options["codes"])))
            ours = [held.get(next(e for e in log if e["question"] == name).get("answer"), np.nan) for log in logs]
            np.testing.assert_array_equal(ours, table[name].astype(float), path.name)
            for code, label in zip(held.values(), options.get("labels", [])):
                assert about.variable_value_labels[name].get(code, "") == label, path.name
            compared += 1
    return f"{compared} columns"


MIRT_SCORES = """
suppressMessages(library(mirt))
arguments <- commandArgs(TRUE)
published <- as.matrix(read.csv(arguments[1], row.names = 1))
answers <- read.csv(arguments[2])
values <- mirt(answers, 5, "graded", pars = "values")
own <- values$item %in% rownames(published)
values$value[own] <- published[cbind(values$item[own], values$name[own])]
values$est <- FALSE
model <- mirt(answers, 5, "graded", pars = values, TOL = NaN, verbose = FALSE)
scores <- fscores(model, method = "EAP", response.pattern = head(answers, 40), quadpts = 15, theta_lim = c(-4.5, 4.5))
write.csv(scores, "mirt.csv", row.names = FALSE)
"""


def published_parameters_score_as_mirt_does():
    parameters, answers = SHARED / "data/bfi-mirt-coefficients.csv", SHARED / "data/bfi.csv"
    Path("scores.R").write_text(MIRT_SCORES)
    subprocess.run([os.environ["RSCRIPT"], "scores.R", parameters, answers], check=True)
    theirs = pd.read_csv("mirt.csv")
    pd.read_csv(answers).head(len(theirs)).to_csv("answers.csv", index=False)
    drafted(parameters)
    askfew("replay", "study", "answers.csv", "--length", 25, "--checks", 0, "--record", "records.jsonl")
    askfew("import", "study", "records.jsonl")
    askfew("export", "study", "--out", "ours.csv")
    ours = pd.read_csv("ours.csv")
    scores = np.concatenate([ours[f"factor_{f}"] - theirs[f"F{f}"] for f in range(1, 6)])
    errors = np.concatenate([ours[f"factor_{f}_se"] - theirs[f"SE_F{f}"] for f in range(1, 6)])
    assert np.abs(scores).max() < 0.05 and np.abs(errors).max() < 0.05, (np.abs(scores).max(), np.abs(errors).max())
    return f"scores differ by {np.abs(scores).mean():.4f} on average and {np.abs(scores).max():.4f} at most"


def other_programs_open_the_exports():
    pilot = SHARED / "inputs/qualtrics-labels.csv"
    survey = drafted(pilot)
    askfew("fit", "study", pilot, "--rank", 2)
    askfew("replay", "study", pilot, "--record", "records.jsonl")
    ids = [json.loads(line)["id"] for line in Path("records.jsonl").read_text().splitlines()]
    notes = ["=1+1", "Grüße 世界 " * 60, "plain"]
    pd.DataFrame({"interview_id": ids[:3], "a note": notes}).to_csv("notes.csv", index=False)
    askfew("import", "study", "records.jsonl", "notes.csv")
    for extension in ["csv", "xlsx", "sav"]:
        askfew("export", "study", "--out", f"wide.{extension}")
    plain, (spss, about) = pd.read_csv("wide.csv"), pyreadstat.read_sav("wide.sav")
    for table in [pd.read_excel("wide.xlsx"), spss]:
        assert list(table["interview_id"]) == ids
        assert list(table["a_note"][:3]) == [note.strip() for note in notes]
        for name in plain.select_dtypes("number").dropna(axis=1, how="all"):
            np.testing.assert_allclose(table[name], plain[name], err_msg=name)
    cells = [cell for row in openpyxl.load_workbook("wide.xlsx").active for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    first = survey["question"][0]
    assert about.column_names_to_labels[first["id"]] == first["text"]
    assert list(about.variable_value_labels[first["id"]].values()) == survey["options"][first["options"]]["labels"]
    return f"{len(ids)} rows"


def the_schema_takes_the_examples_and_refuses_a_slip():
    surveys = [drafted(SHARED / "inputs/spss.sav")]
    surveys += [tomllib.loads(path.read_text()) for path in ROOT.glob("examples/*/survey.toml")]
    validator = jsonschema.Draft202012Validator(json.loads(Path("study/survey.schema.json").read_text()))
    validator.check_schema(validator.schema)
    for survey in surveys:
        validator.validate(survey)
        assert not validator.is_valid({**survey, "titel": "x"})
    return f"{len(surveys)} surveys"


for check in [
    every_export_gives_the_clean_model,
    public_files_read_as_pyreadstat_reads_them,
    other_programs_open_the_exports,
    the_schema_takes_the_examples_and_refuses_a_slip,
    published_parameters_score_as_mirt_does,
]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"ok: {check.__name__.replace('_', ' ')}: {check()}", flush=True)
        os.chdir(ROOT)
