//! Starting and checking a study.

use crate::support::{SURVEY, Scratch, assert_says, record};

#[test]
fn a_posted_record_reaches_the_export() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        assert_eq!(server.submit(&record(&server.version(), 1)).status, 200);
        assert_eq!(server.admin("GET", "/progress", "").json()["finished"], 1);
        assert_eq!(scratch.exported()[0]["a"], "2");
    }
}

#[test]
fn a_model_that_does_not_match_is_refused_but_wording_may_change() {
    let scratch = Scratch::with_example();
    let survey = scratch.read("study/survey.toml");
    scratch.write("study/survey.toml", survey.replace("should be free", "ought to be free"));
    scratch.run("check study");
    for edited in [survey.replace("\"bike_lanes\"", "\"cycling\""), survey.replace(", \"Strongly agree\"", "")] {
        scratch.write("study/survey.toml", edited);
        for command in ["check study", "site study --out site", "serve study --port 0", "replay study pilot.csv"] {
            assert_says(&scratch.fail(command), &["model.json", "does not match", "askfew fit"]);
        }
    }
}
