//! XLSForms, as ODK, KoboToolbox and SurveyCTO take them: a workbook with the sheets survey, choices and settings.

mod sheet;
mod xpath;

use super::Definition;
use super::binding::Headings;
use super::choices::{self, Choice, Purpose};
use crate::draft::condition::Condition;
use crate::draft::outline::MAX_OPTIONS;
use crate::draft::outline::{Bounds, Grid, Kind, Options, Question};
use crate::error::{Result, quoted};
use crate::survey::Text;
use crate::table::words::{pattern, without_tags};
use crate::table::workbook::{Workbook, is_workbook};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use sheet::{Row, Sheet, language_tag};
use std::path::Path;
use std::sync::LazyLock;

/// What a device records by itself.
const METADATA: &str =
    "start end today deviceid subscriberid simserial phonenumber username email audit start-geopoint";
static PIPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\{([^{}]*)\}"));

struct Reader<'a> {
    definition: Definition,
    /// The rows of each list of choices.
    lists: FxHashMap<&'a str, Vec<Row<'a>>>,
    /// The form's names for its languages, in the outline's order.
    languages: Vec<String>,
    /// The groups that the current row is in, the outermost first.
    groups: Vec<Group>,
    metadata: Vec<String>,
}

struct Group {
    show_if: Condition,
    remark: Option<String>,
    /// If its questions stand as the rows of a table.
    grid: Grid,
    is_table: bool,
}

/// None for any file but a workbook whose sheet `survey` has the columns type and name.
pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Option<Definition>> {
    let Some(mut workbook) = is_workbook(bytes).then(|| Workbook::open(bytes, path).ok()).flatten() else {
        return Ok(None);
    };
    let names = workbook.visible_sheets();
    let mut sheet = |wanted: &str| match names.iter().find(|name| name.trim().eq_ignore_ascii_case(wanted)) {
        Some(name) => workbook.cells(name).map(Sheet::new),
        None => Ok(Sheet::default()),
    };
    let survey = sheet("survey")?;
    if !survey.has("type") || !survey.has("name") {
        return Ok(None);
    }
    let choices = sheet("choices")?;
    let settings = sheet("settings")?;
    let setting = |name| settings.rows().next().map_or("", |row| row.get(name));

    let definition = Definition { path: path.into(), ..Definition::default() };
    let mut reader = Reader {
        definition,
        lists: FxHashMap::default(),
        languages: Vec::new(),
        groups: Vec::new(),
        metadata: Vec::new(),
    };
    for row in choices.rows().filter(|row| !row.get("name").is_empty()) {
        reader.lists.entry(row.get("list_name")).or_default().push(row);
    }
    reader.definition.outline.title = Some(setting("form_title")).filter(|title| !title.is_empty()).map(Text::from);
    reader.read_languages([&survey, &choices], setting("default_language"));
    survey.rows().filter(|row| !row.get("type").is_empty() && !row.is_yes("disabled")).for_each(|row| reader.row(row));
    if !reader.metadata.is_empty() {
        reader
            .definition
            .outline
            .warn_of_all(&reader.metadata, "left out, since a device records it and nobody is asked");
    }
    Ok(Some(reader.definition))
}

impl Reader<'_> {
    fn read_languages(&mut self, sheets: [&Sheet; 2], default: &str) {
        let headings = sheets.into_iter().flat_map(|sheet| &sheet.headings).filter(|heading| heading.field == "label");
        let mut names: Vec<_> =
            headings.map(|heading| heading.language.as_str()).collect::<indexmap::IndexSet<_>>().into_iter().collect();
        // A plain `label` beside named ones is the default language, unless the questions do without it.
        let asks_plainly =
            sheets[0].headings.iter().any(|heading| heading.field == "label" && heading.language.is_empty());
        names.retain(|name| !name.is_empty() || asks_plainly);
        names.sort_by_key(|name| (*name != default, !name.is_empty()));
        let mut tags = Vec::new();
        for name in names {
            let own = if name.is_empty() { default } else { name };
            let tag = language_tag(own).or_else(|| tags.is_empty().then(|| "en".into()));
            if language_tag(own).is_none() && !own.is_empty() && own != "default" {
                let outcome = if tag.is_some() { "is taken for English" } else { "was not carried over" };
                self.definition
                    .outline
                    .warn("Languages", format!("{} {outcome}; give it a tag, as in label::Hausa (ha)", quoted(own)));
            }
            match tag {
                Some(tag) if !tags.contains(&tag) => {
                    tags.push(tag);
                    self.languages.push(name.into());
                }
                Some(tag) => self.definition.outline.warn(
                    "Languages",
                    format!("{} was not carried over, since another has the tag {tag}", quoted(own)),
                ),
                None => {}
            }
        }
        if tags != ["en"] {
            self.definition.outline.languages = tags;
        }
    }

    /// A field in each language, with earlier answers piped in. The first language falls back on a plain column.
    fn wording(&self, row: Row, field: &str) -> Text {
        static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)\*\*|__|^#+ ?"));
        self.definition.text(|language| {
            let name = self.languages.get(language).map_or("", String::as_str);
            let own = row.get_where(|heading| heading.field == field && heading.language == name);
            let text = if own.is_empty() && language == 0 {
                row.get_where(|heading| heading.field == field && heading.language.is_empty())
            } else {
                own
            };
            let text = without_tags(&MARKDOWN.replace_all(if text == "-" { "" } else { text }, ""));
            PIPE.replace_all(&text, |found: &Captures| self.definition.piped(&found[1]).unwrap_or("…".into())).into()
        })
    }

    fn row(&mut self, row: Row) {
        let kind = row
            .get("type")
            .replace("select one", "select_one")
            .replace("select all that apply", "select_multiple")
            .replace("or specify other", "or_other");
        let kind = kind.replace("begin ", "begin_").replace("end ", "end_").replace(" from ", " ");
        let words: Vec<_> = kind.split_whitespace().collect();
        let Some((&kind, arguments)) = words.split_first() else { return };
        let name = if row.get("name").is_empty() { format!("row_{}", row.number()) } else { row.get("name").into() };
        let leave_out =
            |reader: &mut Self, cause: &str| reader.definition.outline.warn(&name, format!("left out, since {cause}"));
        match kind.to_lowercase().as_str() {
            "begin_group" | "begin_repeat" | "begin_kobomatrix" => self.begin_group(row, &name, kind != "begin_group"),
            "end_group" | "end_repeat" | "end_kobomatrix" => drop(self.groups.pop()),
            metadata if METADATA.split(' ').any(|known| known == metadata) => self.metadata.push(name),
            "calculate" | "hidden" => leave_out(self, "askfew does not calculate"),
            "note" if row.get("label").is_empty() => leave_out(self, "it has no words"),
            "note" => self.add(row, &name, Kind::Info, Vec::new()),
            _ if row.is_yes("read_only") || (row.get("label").is_empty() && !row.get("calculation").is_empty()) => {
                leave_out(self, "nobody answers it")
            }
            "text" | "string" => self.add(row, &name, Kind::Text, Vec::new()),
            "integer" | "int" => {
                self.add(row, &name, Kind::Number(Bounds { step: Some(1.0), ..Bounds::default() }), Vec::new())
            }
            "decimal" => self.add(row, &name, Kind::Number(Bounds::default()), Vec::new()),
            "range" => self.add(row, &name, Kind::Slider(range(row), Vec::new()), Vec::new()),
            "acknowledge" | "trigger" => {
                self.add_choice(row, &name, &[Choice::new("OK", "OK".into())], Kind::Single, Purpose::Single)
            }
            "date" | "time" | "datetime" => {
                self.definition
                    .outline
                    .warn(&name, "it is now typed as text, since askfew has no control for dates and times");
                self.add(row, &name, Kind::Text, Vec::new());
            }
            kind @ ("select_one" | "select_multiple" | "rank") => {
                let choices = self.choices(arguments);
                let is_table = self.is_table_row(row);
                match kind {
                    _ if !(1..=MAX_OPTIONS).contains(&choices.len()) => {
                        leave_out(
                            self,
                            &format!("its list has {} choices, and askfew takes 1 to {MAX_OPTIONS}", choices.len()),
                        );
                    }
                    // This row only heads a table's columns.
                    _ if row.get("appearance") == "label" => self.head_table(row),
                    "select_one" => self.add_choice(
                        row,
                        &name,
                        &choices,
                        Kind::Single,
                        if is_table { Purpose::Rating } else { Purpose::Single },
                    ),
                    "select_multiple" => self.add_choice(row, &name, &choices, Kind::Multiple, Purpose::Several),
                    _ => self.add_choice(row, &name, &choices, Kind::Ranking, Purpose::Several),
                }
            }
            other => leave_out(self, &format!("askfew has no question of the type {}", quoted(other))),
        }
    }

    fn begin_group(&mut self, row: Row, name: &str, is_repeat: bool) {
        if is_repeat {
            self.definition.outline.warn(name, "its questions are asked once, since askfew has no repeats");
        }
        let relevance = xpath::relevance(row.get("relevant"), &self.definition);
        self.groups.push(Group {
            remark: relevance
                .as_ref()
                .err()
                .map(|cause| format!("the relevance of its group {name} was not carried over, since {cause}")),
            show_if: relevance.unwrap_or(Condition::ALWAYS),
            grid: Grid { id: name.into(), text: self.wording(row, "label") },
            is_table: row.get("appearance").contains("table-list"),
        });
    }

    fn head_table(&mut self, row: Row) {
        let text = self.wording(row, "label");
        match self.groups.last_mut() {
            Some(group) => group.grid.text = crate::draft::grids::joined(&group.grid.text, &text),
            None => self.definition.outline.warn(row.get("name"), "left out, since it only heads a table"),
        }
    }

    fn is_table_row(&self, row: Row) -> bool {
        self.groups.last().is_some_and(|group| group.is_table || row.get("appearance").contains("list-nolabel"))
    }

    /// `arguments` is what follows the type: a list's name, and perhaps `or_other`.
    fn choices(&self, arguments: &[&str]) -> Vec<Choice> {
        let rows = arguments.first().and_then(|list| self.lists.get(list)).into_iter().flatten();
        let mut seen = rustc_hash::FxHashSet::default();
        let choice =
            |row: &Row| Choice { is_recoded: true, ..Choice::new(row.get("name"), self.wording(*row, "label")) };
        let mut choices: Vec<_> = rows.filter(|row| seen.insert(row.get("name"))).map(choice).collect();
        if arguments.contains(&"or_other") && !choices.is_empty() {
            choices.retain(|choice| choice.key != "other");
            choices.push(Choice { has_text_box: true, ..Choice::new("other", "Other".into()) });
        }
        choices
    }

    fn add_choice(&mut self, row: Row, name: &str, choices: &[Choice], kind: fn(Options) -> Kind, purpose: Purpose) {
        let coded = choices::code(choices, purpose, row.get("parameters").replace(' ', "").contains("randomize=true"));
        coded.remarks.iter().for_each(|remark| self.definition.outline.warn(name, remark));
        let kind = kind(coded.options);
        self.add(row, name, kind, coded.codes);
    }

    fn add(&mut self, row: Row, name: &str, mut kind: Kind, codes: Vec<(String, Option<f64>)>) {
        let mut remarks: Vec<_> = self.groups.iter().filter_map(|group| group.remark.clone()).collect();
        let relevance = xpath::relevance(row.get("relevant"), &self.definition);
        remarks
            .extend(relevance.as_ref().err().map(|cause| format!("its relevance was not carried over, since {cause}")));
        let constraint = row.get("constraint");
        let is_constraint_kept = match &mut kind {
            _ if constraint.is_empty() => true,
            Kind::Number(bounds) => xpath::narrow(bounds, constraint),
            _ => false,
        };
        remarks.extend(
            (!is_constraint_kept).then(|| format!("its constraint {} was not carried over", quoted(constraint))),
        );
        remarks.extend(self.losses(row));

        let is_grid_row = matches!(kind, Kind::Single(_)) && self.is_table_row(row);
        let grid = self
            .groups
            .last()
            .map(|group| group.grid.clone())
            .filter(|grid| is_grid_row && !grid.text.first().is_empty());
        let has_hint = !row.get("hint").is_empty();
        // ODK writes a box's column as name/choice, and other tools have their own joints.
        let columns_of =
            |(key, _): &(String, _)| ["/", "_", "."].iter().map(|joint| format!("{name}{joint}{key}")).collect();
        let options = codes.iter().filter(|_| matches!(kind, Kind::Multiple(_))).map(columns_of).collect();
        let question = Question {
            id: name.into(),
            text: self.wording(row, "label"),
            hint: has_hint
                .then(|| self.wording(row, "hint"))
                .filter(|hint| hint.all().iter().any(|text| !text.is_empty())),
            grid,
            is_required: row.is_yes("required") && kind != Kind::Info,
            kind,
            show_if: Some(Condition::all(self.groups.iter().map(|group| group.show_if.clone()).chain(relevance))),
            remarks,
            ..Question::default()
        };
        if self.definition.add(question, Headings { whole: vec![name.into()], options }).is_some() {
            self.definition.register(name, codes);
        }
    }

    /// What a row has that survey.toml cannot say.
    fn losses(&self, row: Row) -> Vec<String> {
        let has = |field| !row.get(field).is_empty();
        let is_media =
            |row: Row| ["image", "audio", "video", "big-image"].iter().any(|field| !row.get(field).is_empty());
        let list = row.get("type").split_whitespace().filter_map(|word| self.lists.get(word)).flatten();
        let is_required_at_times = row.get("required").contains("${");
        let lost = [
            (has("choice_filter"), "its choice filter"),
            (has("default"), "its default answer"),
            (has("calculation"), "its calculation"),
            (is_required_at_times, "the condition on which it is required"),
            (row.get("appearance").starts_with("ex:"), "the app that it opens"),
            (is_media(row) || list.copied().any(is_media), "its picture, sound or video"),
        ];
        let mut remarks: Vec<_> = lost
            .iter()
            .filter(|(is_lost, _)| *is_lost)
            .map(|(_, what)| format!("{what} was not carried over"))
            .collect();
        for text in [row.get("label"), row.get("hint")] {
            let unpiped = PIPE.captures_iter(text).filter(|found| self.definition.piped(&found[1]).is_none());
            remarks.extend(unpiped.map(|found| format!("the piped text {} is now \"…\"", quoted(&found[0]))));
        }
        remarks
    }
}

/// A range runs from 1 to 10 unless its parameters, such as `start=0 end=5 step=1`, say otherwise.
fn range(row: Row) -> Bounds {
    let parameters = row.get("parameters").replace(" =", "=").replace("= ", "=");
    let parameter = |name: &str| {
        let value = parameters.split([' ', ',', ';']).find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        value.parse().ok().filter(|number: &f64| number.abs() < 1e14)
    };
    let start = parameter("start").unwrap_or(1.0);
    let end = parameter("end").unwrap_or(10.0);
    let step = parameter("step").map(f64::abs).filter(|&step| step > 0.0).unwrap_or(1.0);
    Bounds {
        min: Some(start.min(end)),
        max: Some(start.max(end).max(start.min(end) + step.max(1e-3))),
        step: Some(step),
    }
}
