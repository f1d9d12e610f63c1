//! Starting and checking a study.

use crate::released::released_studies;
use crate::support::{SURVEY, Scratch, assert_says, repository};

#[test]
fn a_model_that_does_not_match_is_refused_but_wording_may_change() {
    let scratch = Scratch::with_example();
    let survey = scratch.read("study/survey.toml");
    scratch.write("study/survey.toml", survey.replace("should be free", "ought to be free"));
    scratch.run("check study");
    let turned = survey
        .replace("Strongly agree", "@")
        .replace("Strongly disagree", "Strongly agree")
        .replace('@', "Strongly disagree");
    for edited in [survey.replace("\"bike_lanes\"", "\"cycling\""), survey.replace(", \"Strongly agree\"", ""), turned]
    {
        scratch.write("study/survey.toml", edited);
        for command in ["check study", "site study --out site", "serve study --port 0", "replay study pilot.csv"] {
            assert_says(&scratch.fail(command), &["model.json", "does not match", "askfew fit"]);
        }
    }
}

#[test]
fn an_error_in_the_survey_names_the_line_and_the_fix() {
    let scratch = Scratch::new();
    for (sound, slip, line, fix) in [
        ("title", "titel", 1, "did you mean `title`"),
        ("\"Test\"", "“Test”", 1, "straight quotes"),
        ("\"Test\"", "Test", 1, "quote"),
        ("[\"pid\"]", "\"pid\"", 2, "square brackets"),
        ("labels", "codes = [1, 2]\nlabels", 6, "3 labels for 2 codes"),
        ("labels", "codes = [3, 2, 1]\nlabels", 5, "rising order"),
        ("id = \"b\"", "id = \"a\"", 13, "used twice"),
        ("text = \"Second?\"\n", "", 12, "add it"),
        ("Third?\"\noptions = \"three\"", "Third?\"\noptions = \"four\"", 20, "choose from: three"),
        ("type = \"text\"", "type = \"txet\"", 25, "did you mean `text`"),
        ("type = \"text\"", "type = \"slider\"", 25, "`min` and `max`"),
        ("type = \"text\"", "type = \"text\"\nshow_if = { question = \"z\", is = [1] }", 26, "correct the id"),
        ("[options.three]", "[adaptive]\nlength = \"8\"\n[options.three]", 5, "leave out the quotes"),
        ("[options.three]", "[adaptive]\nlength = -1\n[options.three]", 5, "0 or more"),
        ("title", "format = 2\ntitle", 1, "upgrade"),
    ] {
        scratch.write("study/survey.toml", SURVEY.replace(sound, slip));
        assert_says(&scratch.fail("check study"), &[&format!("survey.toml, line {line}:"), fix]);
    }
}

#[test]
fn templates_start_a_study_that_is_not_overwritten() {
    for template in ["blank", "opinions"] {
        let (scratch, init) = (Scratch::new(), format!("init --template {template} --out study"));
        scratch.run(&init);
        assert_says(&scratch.run("check study"), &["is sound", "no model yet"]);
        assert_says(&scratch.read("study/.gitignore"), &["responses.db*\n", "token\n", "*.csv\n"]);
        assert_says(&scratch.read("study/survey.toml"), &["#:schema survey.schema.json"]);
        let schema: serde_json::Value = serde_json::from_str(&scratch.read("study/survey.schema.json")).unwrap();
        assert_eq!(schema["$defs"]["Question"]["required"], serde_json::json!(["id", "text"]));
        assert_says(&scratch.fail(&init), &["--force"]);
    }
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&Scratch::new().run(&format!("completions {shell}")), &["askfew", "replay", "dictionary"]);
    }
}

#[test]
fn a_refit_after_labels_are_reversed_asks_what_the_pilot_holds() {
    let scratch = released_studies().remove(0);
    std::fs::copy(repository("examples/opinions/pilot.csv"), scratch.path("pilot.csv")).unwrap();
    let survey = scratch.read("study/survey.toml");
    let reverse = |more: &str| {
        let labels = "labels = ['STRONGLY AGREE', 'AGREE', 'NEITHER', 'DISAGREE', 'STRONGLY DISAGREE']";
        let shared = "About flats\"\noptions = \"agreement\"";
        scratch.write("study/survey.toml", survey.replace(shared, &format!("About flats\"\n{labels}\n{more}")));
    };
    // The product of two questions' loadings, whose sign says whether their answers rise together.
    let agreement = || {
        let model: serde_json::Value = serde_json::from_str(&scratch.read("study/model.json")).unwrap();
        let items = model["items"].as_array().unwrap();
        let loading = |id: &str| items.iter().find(|item| item["id"] == id).unwrap()["loadings"][0].as_f64().unwrap();
        loading("flats") * loading("character")
    };
    let refit = "fit study pilot.csv --rank 1";

    reverse("");
    assert_says(&scratch.fail("check study"), &["does not match"]);
    assert_says(&scratch.fail(refit), &["flats", "pilot_codes = [5, 4, 3, 2, 1]"]);
    scratch.write("study/survey.toml", &survey);
    scratch.run(refit);
    let before = agreement();

    reverse("");
    scratch.run("fit study --rank 1");
    for command in [refit, "simulate study pilot.csv", "replay study pilot.csv"] {
        assert_says(&scratch.fail(command), &["pilot_codes"]);
    }
    reverse("pilot_codes = [5, 4, 3, 2, 1]");
    scratch.run(refit);
    assert!((agreement() / before + 1.0).abs() < 0.05, "{before} became {}", agreement());
    scratch.run(refit);
}
