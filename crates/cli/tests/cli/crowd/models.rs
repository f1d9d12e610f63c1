//! Real models, which are downloaded. `.ci/crowd` runs these.

use super::*;
use crate::support::{Scratch, assert_says};

/// Each text's verdict and item.
fn judged(block: &str, pipeline: &str, texts: &[&str]) -> Vec<String> {
    let mut scratch = Scratch::with_survey(&survey(block, pipeline));
    scratch.env.remove("HF_HUB_OFFLINE");
    scratch.write("texts.txt", texts.join("\n"));
    let printed = scratch.run("crowd try study texts.txt --out out.csv");
    assert!(!printed.contains("warning"), "{printed}");
    scratch.table("out.csv").iter().map(|row| format!("{} {}", row["verdict"], row["item"]).trim().into()).collect()
}

#[test]
#[ignore = "downloads models"]
fn topics_merge_by_meaning_and_abuse_is_held() {
    let texts =
        ["Student loans", "student debt", "Illegal immigration", "legal immigration", "you are all stupid idiots"];
    let expected =
        ["new Student debt", "same Student debt", "new Illegal immigration", "new Legal immigration", "held"];
    assert_eq!(judged("seeds = []", "", &texts), expected);
}

#[test]
#[ignore = "downloads models"]
fn claims_merge_only_when_each_follows_from_the_other() {
    let texts = [
        "Crime is up since 2020",
        "Crime has increased since 2020",
        "Crime is down since 2020",
        "Car crime is up since 2020",
        "Medical cannabis is legal here",
        "Recreational cannabis is legal here",
    ];
    let verdicts = judged("mode = \"claim\"\nseeds = []", "", &texts);
    assert_eq!(
        verdicts.iter().map(|verdict| verdict.starts_with("same")).collect::<Vec<_>>(),
        [false, true, false, false, false, false]
    );
}

#[test]
#[ignore = "downloads models"]
fn the_multilingual_model_merges_across_languages() {
    let pipeline = "embeddings = \"multilingual\"\ntoxicity = \"none\"";
    let verdicts = judged(
        "seeds = [\"Climate change\", \"Unemployment\"]",
        pipeline,
        &["el cambio climático", "Arbeitslosigkeit", "住房"],
    );
    assert_eq!(verdicts, ["same Climate change", "same Unemployment", "new 住房"]);
}

#[test]
#[ignore = "needs a llama-server at ASKFEW_TEST_LLAMA"]
fn a_real_server_rewrites_and_embeds() {
    let server = std::env::var("ASKFEW_TEST_LLAMA").unwrap();
    let pipeline = format!(
        "toxicity = \"none\"\nserver = \"{server}/v1\"\nmodel = \"any\"\nembedding_model = \"any\"\nsimilarity = 1.0\ntimeout_seconds = 120"
    );
    let scratch = Scratch::with_survey(&survey("", &pipeline));
    scratch.write(
        "texts.txt",
        "my rent went up again and I cannot pay it\nthe river is full of sewage\nwe have too few nurses",
    );
    scratch.run("crowd try study texts.txt --out out.csv");
    // The test's model is too small to word items well, so this checks that every call was answered in form.
    let table = scratch.read("out.csv");
    assert!(
        !table.contains("was not") && scratch.table("out.csv").iter().any(|row| !row["item"].is_empty()),
        "{table}"
    );

    // llama-server has no moderation route.
    scratch.write(
        "study/survey.toml",
        survey("", &format!("{NO_MODELS}server = \"{server}/v1\"\nmoderation_model = \"any\"")),
    );
    scratch.write("texts.txt", "the river is full of sewage");
    assert_says(&scratch.run("crowd try study texts.txt"), &["held", "toxicity was not checked"]);
}
