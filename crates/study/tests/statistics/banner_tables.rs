use crate::support::{dataset, mean, pushed, respondents, survey, truth};
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{Estimator, Group, Request, Toplines};
use askfew_study::sample::Sample;
use askfew_study::tables::{BaseSize, Cell, Tables};

const QUESTIONS: usize = 12;

/// Half of the questions are asked. The parameter `group` comes from the row.
fn field(people: &Sample, group: impl Fn(usize) -> usize + Sync) -> Dataset {
    let truth = truth(QUESTIONS, 2);
    let survey = survey(&truth, "url_parameters = ['group', 'w']\n[adaptive]\nlength = 3\nchecks = 3");
    dataset(&survey, Some(&truth), people, |row, record| {
        record.parameters.insert("group".into(), group(row).to_string());
        record.parameters.insert("w".into(), (1 + row % 7 / 3).to_string());
    })
}

fn by_group(dataset: &Dataset) -> Toplines {
    let request = Request { by: vec!["group".into()], weight: Some("w".into()), ..Request::default() };
    Toplines::new(dataset, &request).unwrap()
}

fn cells(tables: &Tables, column: usize) -> impl Iterator<Item = &Cell> {
    tables.crosstabs.iter().flat_map(|crosstab| &crosstab.rows).map(move |row| &row.cells[column])
}

#[test]
fn one_test_in_twenty_is_false_where_nothing_differs() {
    let groups = 20;
    let now = field(&respondents(&truth(QUESTIONS, 2), 500 * groups, 1), |row| row % groups);
    let before = field(&respondents(&truth(QUESTIONS, 2), 500 * groups, 2), |row| row % groups);
    let mut toplines = by_group(&now);
    for (group, earlier) in toplines.groups.iter_mut().zip(by_group(&before).groups) {
        group.earlier = earlier.toplines;
    }
    let tables = Tables::new(&now, &toplines, &[]);
    let subgroups = || (1..=groups).flat_map(|column| cells(&tables, column));
    assert!(subgroups().all(|cell| cell.size != BaseSize::VerySmall));

    // Each column is in `groups - 1` pairs, and a pair's letter stands in only one of its two columns.
    let letters = mean(subgroups().map(|cell| 2.0 * cell.marks.len() as f64 / (groups - 1) as f64));
    let changes = mean(subgroups().map(|cell| cell.is_change_significant.into()));
    println!("false letters {letters:.4}, false changes {changes:.4}");
    assert!((0.03..0.065).contains(&letters) && (0.025..0.07).contains(&changes), "{letters} {changes}");
}

#[test]
fn a_letter_goes_to_the_higher_column_and_never_involves_a_very_small_one() {
    let group = |row: usize| if row < 20 { 2 } else { row % 2 };
    let people = pushed(&truth(QUESTIONS, 2), 2000, 1, |row, _| 1.5 * group(row) as f64);
    let dataset = field(&people, group);
    let tables = Tables::new(&dataset, &by_group(&dataset), &[]);
    let mean_row = tables.crosstabs[0].rows.last().unwrap();
    assert_eq!(mean_row.cells.iter().map(|cell| cell.marks.concat()).collect::<Vec<_>>(), ["", "", "A", ""]);
    assert!(cells(&tables, 3).all(|cell| cell.size == BaseSize::VerySmall && cell.marks.is_empty()));
    assert!((0..3).flat_map(|column| cells(&tables, column)).all(|cell| !cell.marks.contains(&"C".into())));
}

#[test]
fn columns_that_share_respondents_are_not_compared() {
    let dataset = field(&respondents(&truth(QUESTIONS, 2), 90, 1), |_| 0);
    let estimator = Estimator::new(&dataset);
    let mut toplines = Toplines::new(&dataset, &Request::default()).unwrap();
    for rows in [0..30, 29..60, 60..90] {
        let cases: Vec<_> = rows.map(|row| (row, 1.0)).collect();
        let found = estimator.toplines(&cases);
        toplines.groups.push(Group { variable: "news".into(), cases, toplines: found, ..Group::default() });
    }
    let columns = Tables::new(&dataset, &toplines, &[]).banner.columns;
    assert_eq!(columns.iter().map(|column| &column.rivals[..]).collect::<Vec<_>>(), [&[][..], &[3], &[3], &[1, 2]]);
}
