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
    assert done.returncode == 0, (arguments, done.stderr)


def drafted(pilot):
    askfew("init", pilot, "--out", "study", "--force")
    return tomllib.loads(Path("study/survey.toml").read_text())


def options_of(survey, question):
    """A question with its shared options filled in."""
    return {**survey.get("options", {}).get(question.get("options"), {}), **question}


def rows_of(survey):
    """Every question, with a grid's rows one by one."""
    for question in survey.get("before", []) + survey.get("question", []) + survey.get("after", []):
        for row in question.get("rows", [{}]):
            yield {**options_of(survey, question), **row}


def confirm_orders():
    path = Path("study/survey.toml")
    path.write_text(path.read_text().replace("unconfirmed = true", ""))


def every_export_gives_the_clean_model():
    def outcome(pilot):
        drafted(pilot)
        askfew("fit", "study", pilot)
        askfew("replay", "study", pilot, "--length", 99, "--out", "filled.csv")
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
        for options in rows_of(survey):
            name = options["id"]
            held = dict(zip(options["codes"], options.get("pilot_codes", options["codes"])))
            ours = [held.get(next(e for e in log if e["question"] == name).get("answer"), np.nan) for log in logs]
            np.testing.assert_array_equal(ours, table[name].astype(float), path.name)
            for code, label in zip(held.values(), options.get("labels", [])):
                assert about.variable_value_labels[name].get(code, "") == label, path.name
            compared += 1
    return f"{compared} columns"


def a_real_poll_is_taken_whole_and_nobody_is_misrouted():
    pilot, field = SHARED / "data/nonvoters-1.sav", SHARED / "data/nonvoters-2.sav"
    questions = {question["id"]: question for question in rows_of(drafted(pilot))}
    columns = {id: question.get("columns", [id]) for id, question in questions.items()}
    table, _ = pyreadstat.read_sav(field, user_missing=True)
    asked = [name for name in table if name.startswith("Q")]
    assert len(asked) == 111 and set(asked) <= {name for names in columns.values() for name in names}
    assert all(questions[id].get("ordered") is False for id in ["Q21", "Q22", "Q23", "Q24", "Q30"])
    assert all(questions[id]["type"] == "multiple" for id in ["Q19", "Q28", "Q29"])
    confirm_orders()
    askfew("fit", "study", pilot)
    askfew("site", "study", "--out", "site")

    # In the file, a question that somebody was not shown is blank, and one that they refused is -1.
    shown = {id: table[names].notna().any(axis=1).to_numpy() for id, names in columns.items()}
    follow_ups = 0
    for flags in [[], ["--length", 200, "--checks", 0]]:
        askfew("replay", "study", field, "--record", "records.jsonl", *flags)
        for row, line in enumerate(Path("records.jsonl").read_text().splitlines()):
            record = json.loads(line)
            assert record["parameters"]["RespId"] == str(int(table["RespId"][row]))
            played = {entry["question"] for entry in record["log"]}
            assert all(shown[id][row] for id in played), (row, played)
            assert not flags or played == {id for id in shown if shown[id][row]}, row
            follow_ups += sum(entry["via"] == "follow_up" for entry in record["log"])
    return f"{len(table)} rows twice, with {follow_ups} follow-ups"


def every_draft_fits_its_pilot():
    files = [path for path in sorted((SHARED / "inputs/misread").glob("*sv")) if path.name != "bank.csv"]
    for path in files:
        drafted(path)
        confirm_orders()
        askfew("fit", "study", path, "--rank", 1)
    return f"{len(files)} files"


def every_questionnaire_gives_a_site():
    files = sorted((SHARED / "inputs/definitions").iterdir())
    for path in files:
        drafted(path)
        askfew("site", "study", "--out", "site")
    return f"{len(files)} files"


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
    for name in [name.removesuffix("_predicted") for name in spss if name.endswith("_predicted")]:
        labels = about.variable_value_labels.get(name)
        assert not labels or spss[name].dropna().isin(labels).all(), name
        spss[name] = spss[name].fillna(spss[f"{name}_predicted"])
    for table in [pd.read_excel("wide.xlsx"), spss]:
        assert list(table["interview_id"]) == ids
        assert list(table["a_note"][:3]) == [note.strip() for note in notes]
        for name in plain.select_dtypes("number").dropna(axis=1, how="all"):
            np.testing.assert_allclose(table[name], plain[name], err_msg=name)
    cells = [cell for row in openpyxl.load_workbook("wide.xlsx").active for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    first = next(rows_of(survey))
    assert about.column_names_to_labels[first["id"]].endswith(first["text"])
    assert list(about.variable_value_labels[first["id"]].values()) == first["labels"]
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
    a_real_poll_is_taken_whole_and_nobody_is_misrouted,
    every_draft_fits_its_pilot,
    every_questionnaire_gives_a_site,
    other_programs_open_the_exports,
    the_schema_takes_the_examples_and_refuses_a_slip,
    published_parameters_score_as_mirt_does,
]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(f"ok: {check.__name__.replace('_', ' ')}: {check()}", flush=True)
        os.chdir(ROOT)
