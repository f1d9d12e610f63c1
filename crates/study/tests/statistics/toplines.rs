use crate::support::{
    all, collect, column, dataset, drifted, fitted, mean, pushed, resample, respondents, rows, survey, truth,
};
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{Estimate, Estimator, Pairs, Request, Toplines, Withheld, differences};
use askfew_study::fit::Provenance;
use askfew_study::record::{Answer, Record, Status, Via};
use askfew_study::version::Version;

fn covers(estimate: Estimate, truth: f64) -> f64 {
    f64::from(estimate.low <= truth && truth <= estimate.high)
}

/// Opinion has moved, high answers are skipped more, some leave at their first check, and there are three designs.
#[test]
fn intervals_cover_the_truth_through_every_complication() {
    let truth = truth(12, 2);
    let scale = "[[scale]]\nid = 'sum'\nquestions = ['q0', 'q2']\nreversed = ['q4']\n";
    let designs = ["length = 4", "length = 6\nstop_at = 0.25\nepsilon = 0.3\npage_size = 2", "length = 3\nchecks = 3"];
    let version = |(index, design)| {
        Version::new(&survey(&truth, &format!("{scale}[adaptive]\n{design}")), (index < 2).then_some(&truth)).unwrap()
    };
    let mut dataset = Dataset::new(designs.into_iter().enumerate().map(version).collect());
    let mut people = pushed(&truth, 30_000, 1, |_, item| if item % 3 == 0 { 1.2 } else { 0.0 });
    people.answers.iter_mut().step_by(7).filter(|answer| **answer > 3.0).for_each(|answer| *answer = f64::NAN);
    let leave = |row: usize, record: &mut Record| {
        if row.is_multiple_of(10) {
            record
                .log
                .truncate(1 + record.log.iter().position(|entry| entry.via == Via::Check).unwrap() - row % 20 / 10);
            record.finished = false;
        }
    };
    for (version, rows) in all(&people).chunks(10_000).enumerate() {
        collect(&mut dataset, version, &people, rows, leave);
    }

    let means: Vec<_> = (0..12).map(|item| mean(column(&people, item))).collect();
    let top = |item| mean(column(&people, item).map(|code| if code.is_nan() { code } else { (code == 2.0).into() }));
    let (estimator, shares) = (Estimator::new(&dataset), (0..12).map(top).collect::<Vec<_>>());
    let (mut of_means, mut of_shares, mut of_scale) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..150 {
        let cases: Vec<_> =
            resample(30_000, 600, seed).into_iter().map(|case| (case, 1.0 + (case % 3) as f64)).collect();
        let found = estimator.toplines(&cases);
        of_means.extend((0..12).map(|item| covers(found[item].mean.unwrap(), means[item])));
        of_shares.extend((0..12).map(|item| covers(found[item].shares[1], shares[item])));
        of_scale.push(covers(found[12].mean.unwrap(), means[0] + means[2] + 6.0 - means[4]));
    }
    let rates = [of_means, of_shares, of_scale].map(|hits| mean(hits.into_iter()));
    assert!(rates.iter().all(|rate| (0.93..0.995).contains(rate)), "{rates:?}");

    let answered = |item| mean(dataset.cases[..10_000].iter().filter_map(|case| case.seen(item)?.code()));
    assert!((0..12).any(|item| (answered(item) - means[item]).abs() > 0.1), "plain means would have done as well");
}

#[test]
fn a_question_asked_of_everyone_gets_the_textbook_mean_and_error() {
    let truth = truth(5, 1);
    let (survey, people) = (survey(&truth, "[adaptive]\nlength = 5\nchecks = 0"), respondents(&truth, 200, 1));
    let found = Toplines::new(&dataset(&survey, Some(&truth), &people, |_, _| {}), &Request::default()).unwrap();
    let (found, centre) = (found.groups[0].toplines[0].mean.unwrap(), mean(column(&people, 0)));
    let se = (mean(column(&people, 0).map(|code| (code - centre).powi(2))) / 199.0).sqrt();
    assert!((found.value - centre).abs() < 1e-12 && (found.se - se).abs() < 1e-12);
    assert!((found.high - centre - 1.971_957 * se).abs() < 1e-5);
}

#[test]
fn weights_and_subgroups_recover_the_population_and_its_differences() {
    let truth = truth(10, 2);
    let people = pushed(&truth, 8000, 1, |row, item| if row % 4 == 0 && item == 5 { 1.5 } else { 0.0 });
    let describe = |row: usize, record: &mut Record| {
        let [group, weight] = if row.is_multiple_of(4) { ["rare", "3"] } else { ["common", "1"] };
        record.parameters = [("group".into(), group.into()), ("w".into(), weight.into())].into();
    };
    let dataset = dataset(
        &survey(&truth, "url_parameters = ['group', 'w']\n[adaptive]\nlength = 3"),
        Some(&truth),
        &people,
        describe,
    );
    let found =
        Toplines::new(&dataset, &Request { by: vec!["group".into()], weight: Some("w".into()), ..Request::default() })
            .unwrap();
    let [everyone, common, rare] = [0, 1, 2].map(|group| found.groups[group].toplines[5].mean.unwrap());
    let of =
        |rare: bool| mean(column(&people, 5).enumerate().filter(|(row, _)| (row % 4 == 0) == rare).map(|pair| pair.1));
    let gap = rare.minus(common);
    assert!((everyone.value - 0.5 * (of(true) + of(false))).abs() < 2.5 * everyone.se && everyone.se < 0.04);
    assert!((gap.value - of(true) + of(false)).abs() < 2.5 * gap.se && gap.low > 0.4);
}

#[test]
fn nothing_untrustworthy_is_printed() {
    let truth = truth(20, 2);
    let toplines = |checks: usize, rows| {
        let survey = survey(&truth, &format!("[adaptive]\nlength = 3\nchecks = {checks}"));
        let dataset = dataset(&survey, Some(&truth), &respondents(&truth, rows, 1), |_, _| {});
        Toplines::new(&dataset, &Request::default()).unwrap().groups.remove(0).toplines
    };
    for topline in toplines(0, 500) {
        assert_eq!(topline.mean.is_some(), topline.asked == 500);
        assert_eq!(topline.withheld, (topline.asked < 500).then_some(Withheld::NoChance));
    }
    for topline in toplines(2, 60).into_iter().filter(|topline| topline.asked < 50) {
        assert!(
            topline.withheld.is_some() && topline.mean.iter().chain(&topline.shares).all(|one| !one.has_interval())
        );
    }
}

#[test]
fn a_record_cannot_claim_its_own_chances_and_dont_know_is_no_answer() {
    let truth = truth(8, 2);
    let (survey, people) = (survey(&truth, "[adaptive]\nlength = 3"), respondents(&truth, 400, 1));
    let means = |edit: fn(&mut askfew_study::record::Entry)| {
        let dataset = dataset(&survey, Some(&truth), &people, |_, record| record.log.iter_mut().for_each(edit));
        let toplines = Toplines::new(&dataset, &Request::default()).unwrap().groups.remove(0).toplines;
        toplines.into_iter().map(|topline| topline.mean.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(means(|entry| entry.probability = Some(1e-6)), means(|_| {}));
    let without_ones = means(|entry| {
        if entry.question == "q2" && entry.answer == Some(Answer::Code(1.0)) {
            (entry.answer, entry.status) = (None, Status::DontKnow);
        }
    })[2];
    assert!((without_ones.value - mean(column(&people, 2).filter(|&code| code > 1.0))).abs() < 2.0 * without_ones.se);
}

#[test]
fn drift_is_flagged_where_opinion_moved_and_nowhere_else() {
    let truth = truth(12, 2);
    let flagged = |push: f64| {
        let people = pushed(&truth, 1500, 1, |_, item| if item == 7 { push } else { 0.0 });
        let dataset = dataset(&survey(&truth, "[adaptive]\nlength = 4"), Some(&truth), &people, |_, _| {});
        drifted(&dataset, &Provenance::default())
    };
    assert!(flagged(0.0).is_empty());
    assert_eq!(flagged(0.8)[0], 7);
}

#[test]
fn a_small_pilots_own_error_is_not_drift() {
    let truth = truth(12, 2);
    let survey = survey(&truth, "[adaptive]\nlength = 4");
    let as_0_1_says = Provenance { source: "Fitted to a pilot of 100 respondents.".into(), ..Provenance::default() };
    let mut alarms = [0, 0];
    for seed in 0..10 {
        let model = fitted(&survey, &respondents(&truth, 100, seed));
        let dataset = dataset(&survey, Some(&model), &respondents(&truth, 2000, 100 + seed), |_, _| {});
        alarms[0] += usize::from(!drifted(&dataset, &as_0_1_says).is_empty());
        alarms[1] += usize::from(!drifted(&dataset, &Provenance::default()).is_empty());
    }
    assert!(alarms[0] <= 2 && alarms[1] >= 7, "{alarms:?}");
}

#[test]
fn many_groups_are_compared_with_the_largest_unless_all_pairs_are_asked_for() {
    let truth = truth(4, 1);
    let survey = survey(&truth, "url_parameters = ['town']");
    let dataset = dataset(&survey, None, &respondents(&truth, 600, 1), |row, record| {
        record.parameters.insert("town".into(), (row % 60).min(49).to_string());
    });
    let toplines = Toplines::new(&dataset, &Request { by: vec!["town".into()], ..Request::default() }).unwrap();
    let usual = rows(&differences(&dataset, &toplines, false, Pairs::Usual));
    assert!(usual.len() == 4 * 49 && usual.iter().all(|row| row["minus"] == "49"));
    assert_eq!(rows(&differences(&dataset, &toplines, false, Pairs::All)).len(), 4 * 50 * 49 / 2);
}

#[test]
fn a_scale_that_was_answered_in_full_needs_no_model() {
    let truth = truth(3, 1);
    let survey = survey(&truth, "[[scale]]\nid = 'sum'\nquestions = ['q0']\nreversed = ['q2']");
    let people = respondents(&truth, 5, 1);
    let exported =
        rows(&askfew_study::export::wide(&dataset(&survey, None, &people, |_, _| {}), Default::default(), None));
    for (row, cells) in exported.iter().enumerate() {
        assert_eq!(cells["sum"], (people.row(row)[0] + 6.0 - people.row(row)[2]).to_string());
    }
}

/// Opinion has moved, so a bias in the checks' predictions of each other would show.
#[test]
fn checks_that_predict_each_other_beat_a_plain_random_split_and_still_cover() {
    let truth = truth(16, 2);
    let people = pushed(&truth, 20_000, 1, |_, item| if item % 3 == 0 { 1.2 } else { 0.0 });
    let means: Vec<_> = (0..16).map(|item| mean(column(&people, item))).collect();
    let survey = survey(&truth, "[adaptive]\nlength = 0\nchecks = 6");
    let [(covered, width), (_, plain_width)] = [Some(&truth), None].map(|model| {
        let dataset = dataset(&survey, model, &people, |_, _| {});
        let estimator = Estimator::new(&dataset);
        let cases = |seed| resample(20_000, 400, seed).into_iter().map(|case| (case, 1.0)).collect::<Vec<_>>();
        let found: Vec<_> =
            (0..200).flat_map(|seed| estimator.toplines(&cases(seed))).map(|one| one.mean.unwrap()).collect();
        let covered = mean(found.iter().zip(means.iter().cycle()).map(|(&found, &truth)| covers(found, truth)));
        (covered, mean(found.iter().map(|one| one.high - one.low)))
    });
    println!("{covered} {}", width / plain_width);
    assert!((0.93..0.97).contains(&covered) && width < plain_width, "{covered} {width} {plain_width}");
}

#[test]
fn nets_and_dont_know_are_shares_of_their_own_bases() {
    let truth = truth(8, 2);
    let mut survey = survey(&truth, "[adaptive]\nlength = 2");
    let labels = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"];
    survey.bank[0].labels = labels.map(Into::into).into();
    survey.bank[2].nets = Some([("High".into(), vec![4.0, 5.0])].into());
    survey.bank[2].dont_know = true;
    let people = respondents(&truth, 4000, 1);
    let dataset = dataset(&survey, Some(&truth), &people, |_, record| {
        for entry in record.log.iter_mut().filter(|entry| entry.question == "q2") {
            if entry.answer == Some(Answer::Code(3.0)) {
                (entry.answer, entry.status) = (None, Status::DontKnow);
            }
        }
    });
    let toplines = Toplines::new(&dataset, &Request::default()).unwrap();
    let [first, _, third, ..] = &toplines.groups[0].toplines[..] else { panic!() };
    let share = |item, holds: fn(f64) -> bool| mean(column(&people, item).map(|code| holds(code).into()));
    let is_near = |found: Estimate, truth: f64| (found.value - truth).abs() < 2.5 * found.se && found.se < 0.02;
    assert!(is_near(first.nets[0], share(0, |code| code > 3.0)) && is_near(first.nets[1], share(0, |code| code < 3.0)));
    let unsure = share(2, |code| code == 3.0);
    assert!(is_near(third.dont_know.unwrap(), unsure) && first.dont_know.is_none());
    assert!(is_near(third.nets[0], share(2, |code| code > 3.0) / (1.0 - unsure)));
    let rows = rows(&askfew_study::estimate::table(&dataset, &toplines, true));
    let nets: Vec<_> = rows.iter().filter(|row| row["answer"].is_empty()).map(|row| &row["label"]).collect();
    assert_eq!(nets, ["High"]);
}

#[test]
fn a_scales_reliability_is_its_squared_correlation_with_the_full_scale() {
    let truth = truth(12, 2);
    let scale = "[[scale]]\nid = 'sum'\nquestions = ['q0', 'q2', 'q4', 'q6', 'q8', 'q10']";
    let people = respondents(&truth, 3000, 1);
    let survey = survey(&truth, &format!("{scale}\n[adaptive]\nlength = 3\nchecks = 0"));
    let dataset = dataset(&survey, Some(&truth), &people, |_, _| {});
    let found = Toplines::new(&dataset, &Request::default()).unwrap().groups.remove(0).toplines.remove(12);
    let full: Vec<f64> = (0..3000).map(|row| people.row(row).iter().step_by(2).sum()).collect();
    let short = rows(&askfew_study::export::wide(&dataset, Default::default(), None))
        .into_iter()
        .map(|row| row["sum"].parse().unwrap());
    let correlation = crate::support::regress(short.zip(full.iter().copied()))[1];
    assert!((found.reliability.unwrap() - correlation * correlation).abs() < 0.03, "{found:?} {correlation}");
    assert_eq!(found.withheld, Some(Withheld::RestsOnModel));
    assert!((found.mean.unwrap().value - mean(full.into_iter())).abs() < 0.2);
}
