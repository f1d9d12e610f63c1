//! A question that is edited in mid-field.

use crate::support::parse;
use askfew_study::dataset::Dataset;
use askfew_study::version::Version;

/// The questions that tables list, and the notices, once `before` has become `after`.
fn edited(before: &str, after: &str) -> (usize, String) {
    let version = |keys: &str| Version::new(&parse(&format!("[[before]]\nid = 'q'\n{keys}")), None).unwrap();
    let dataset = Dataset::new(vec![version(after), version(before)]);
    (dataset.questions.len(), dataset.notices().iter().map(|notice| notice.text.as_str()).collect())
}

fn relabelled(before: &str, after: &str) -> (usize, String) {
    edited(&format!("text = 'Q'\nlabels = {before}"), &format!("text = 'Q'\nlabels = {after}"))
}

#[test]
fn a_new_label_never_takes_an_old_ones_answers() {
    let (forms, said) = relabelled("['Yes', 'No']", "['NO', 'YES']");
    assert!(forms == 2 && said.contains("\"Yes\" now has another code"), "{said}");
    let (forms, said) = relabelled("['Red', 'Green']", "['Red', 'Purple']");
    assert!(forms == 2 && said.contains(r#"formerly = { "Green" = "Purple" }"#), "{said}");
    assert_eq!(relabelled("['Red', 'Green']", "['Red', 'Purple']\nformerly = { Green = 'Purple' }").0, 1);
    assert_eq!(relabelled("['Red', 'Grean party']", "['Red', 'Grean Party']"), (1, String::new()));
    assert_eq!(relabelled("['Red', 'Geren']", "['Red', 'Green']"), (1, String::new()));

    let slider = |ends| format!("text = 'Q'\ntype = 'slider'\nmin = 0\nmax = 10\nlabels = {ends}");
    assert_eq!(edited(&slider("['Left', 'Right']"), &slider("['Right', 'Left']")).0, 2);
}

#[test]
fn new_wording_is_pooled_and_said() {
    let worded = |text| format!("text = '{text}'\ncodes = [1, 2]");
    assert_eq!(edited(&worded("Shuold taxes rise"), &worded("Should taxes rise?")), (1, String::new()));
    let (forms, said) = edited(&worded("Should taxes rise?"), &worded("Should taxes fall?"));
    assert!(forms == 1 && said.contains("The wording of q changed"), "{said}");
}
