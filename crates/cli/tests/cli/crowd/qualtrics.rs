//! The routes for Qualtrics's Web Service element.

use super::*;
use crate::support::{Scratch, assert_says};

const KEY: &str = "a-key-for-qualtrics";

#[test]
fn a_response_draws_submits_and_rates() {
    let mut scratch = Scratch::with_survey(&survey("wait_seconds = 60\nfixed = [\"Rents < wages\"]", NO_MODELS));
    assert_eq!(scratch.serve("").get(&format!("/api/qualtrics/draw?ResponseID=R_1&key={KEY}")).status, 404);
    scratch.env.insert("ASKFEW_QUALTRICS_KEY", KEY.into());
    let server = scratch.serve("");
    let call = |route: &str| server.send("GET", &format!("/api/qualtrics/{route}"), &[("x-askfew-key", KEY)], "");
    assert_eq!(server.get("/api/qualtrics/draw?ResponseID=R_1&key=wrong").status, 401);
    assert_says(&call("draw").text(), &["ResponseID"]);

    let drawn = call("draw?ResponseID=R_1").json();
    assert_eq!(server.get(&format!("/api/qualtrics/draw?ResponseID=R_1&key={KEY}")).json(), drawn);
    assert!(drawn.as_object().unwrap().values().all(|value| value.is_string() || value.is_number()));
    assert!(drawn["count"] == 3 && drawn.to_string().contains("Rents ‹ wages"));
    assert_eq!(call("submit?ResponseID=R_1&input=the+bus%20fares").json(), json!({"completion": "Bus fares"}));
    assert_eq!(call("submit?ResponseID=R_2&input=idk").json(), json!({"completion": ""}));

    // The bank moves on between the draw and the ratings.
    server.decide(json!({"action": "approve", "item": "Bus fares"}));
    let rate = |rest: &str| call(&format!("rate?ResponseID=R_1&party=Green&snapshot={}&{rest}", drawn["snapshot"]));
    assert_says(&rate("r_1=9").text(), &["r_1", "codes"]);
    assert_says(&call("rate?ResponseID=R_1&snapshot=7").text(), &["no such snapshot"]);
    assert_eq!(rate("r_1=1&r_2=&r_3=3&own_1=2").status, 200);

    let row = &scratch.exported()[0];
    assert_eq!(["ResponseID", "party", "issue", "flag"].map(|name| &row[name]), ["R_1", "Green", "the bus fares", ""]);
    let items = scratch.table("exported-crowd.csv");
    let mean = |slot: &str| &items.iter().find(|row| drawn[slot] == *row["item"]).unwrap()["mean"];
    assert_eq!(["id_1", "id_2", "id_3"].map(mean), ["1", "", "3"]);
}
