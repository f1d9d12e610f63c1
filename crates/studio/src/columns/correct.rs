//! Carries out a correction: gives each column an entry, writes its answers, and puts it in its block.

use super::correction::{Correct, Target, Unit};
use super::usage::{ColumnKind, Role, Usage, columns_of, usages};
use super::view::{Columns, columns};
use crate::call::{Context, Nothing};
use crate::editing::{Document, Opened, Path, Saved};
use crate::failure::{Failure, Result, sentence};
use crate::json::{Json, Object};
use crate::paths::CHECKED_FILE;
use askfew_study::draft::parameter_name;
use askfew_study::error::quoted;
use askfew_study::export::RESERVED;
use askfew_study::notice::Notice;
use askfew_study::sample::{OffScale, Source};
use askfew_study::survey::Survey;
use askfew_study::table::{Column, Table};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use ts_rs::TS;

/// With more different values, numbers are amounts and words are people's own.
const MAX_SCALE_POINTS: usize = 12;
const MAX_CATEGORIES: usize = 60;
const MAX_ID_BYTES: usize = 180;
/// The settings of shared options that an entry may have its own of.
const SHARED_KEYS: [&str; 4] = ["codes", "labels", "pilot_codes", "ordered"];

#[derive(Debug, Serialize, TS)]
pub(crate) struct Corrected {
    saved: Saved,
    columns: Columns,
}

pub(crate) fn correct(context: &mut Context, request: Correct) -> Result<Corrected> {
    let opened = Opened::at(context, request.base.clone())?;
    let survey = context.files.survey()?;
    let pilot = context.pilots.get(&context.files)?;
    let mut corrector = Corrector {
        document: Document::parse(&opened.text)?,
        survey: &survey,
        table: &pilot.table,
        request: &request,
        notices: Vec::new(),
    };
    corrector.run()?;
    let text = corrector.document.text();
    if let Err(mistake) = Survey::read(&text) {
        let cause = sentence(&mistake.cause);
        return Err(Failure::new(
            "BadSurvey",
            format!("That would leave the survey with an error, so nothing was changed. {cause}"),
        ));
    }
    let saved = opened.save(context, text, request.accept_splits)?;
    if saved.is_saved {
        context.notices.extend(corrector.notices);
        let earlier = context.files.text(CHECKED_FILE)?.unwrap_or_default();
        let checked: IndexSet<_> = earlier.lines().chain(request.columns.iter().map(String::as_str)).collect();
        context.files.write(CHECKED_FILE, checked.into_iter().map(|id| format!("{id}\n")).collect::<String>());
    }
    Ok(Corrected { saved, columns: columns(context, Nothing {})? })
}

struct Corrector<'a> {
    document: Document,
    /// As it was before.
    survey: &'a Survey,
    table: &'a Table,
    request: &'a Correct,
    notices: Vec<Notice>,
}

impl<'a> Corrector<'a> {
    fn run(&mut self) -> Result<()> {
        let usages = usages(self.survey, self.table);
        let mut targets = Vec::new();
        let mut seen = HashSet::new();
        for id in &self.request.columns {
            let unknown = || Failure::bad_request(format!("The pilot has no column {}.", quoted(id)));
            let column = self.table.column(id).ok_or_else(unknown)?;
            let usage = usages.get(&*column.id).copied().unwrap_or_default();
            if seen.insert((usage.question.is_some(), usage.question.map_or(&column.id, |question| &question.id))) {
                targets.extend(self.settle_use(column, usage)?);
            }
        }
        self.detach_rows(&targets)?;
        let source = Source::new(self.survey, self.table, OffScale::Refuse);
        for unit in self.units(&targets)? {
            self.request.write_answers(&mut self.document, source, &unit)?;
        }
        let places = self.column_places(&targets);
        for target in &targets {
            self.place(target, &places)?;
        }
        Ok(())
    }

    /// Gives the column an entry, or takes its entry away. None if it is not to be asked.
    fn settle_use(&mut self, column: &'a Column, usage: Usage<'a>) -> Result<Option<Target<'a>>> {
        let request = self.request;
        let old_kind = usage.question.map(ColumnKind::of);
        let is_given_a_kind = request.kind.is_some() && usage.question.is_none();
        let mut role = request.role.unwrap_or(if is_given_a_kind { Role::Bank } else { usage.role });
        let kind = request.kind.or(old_kind).unwrap_or_else(|| likely_kind(column, role));
        if let Some(name) = usage.parameter.filter(|_| role != usage.role) {
            self.remove_parameter(name)?;
        }
        if role.block().is_none() {
            if let Some(question) = usage.question {
                self.document.remove_question(question)?;
                self.document.set_covariate(&question.id, None)?;
                self.leave_bank(&question.id)?;
            }
            if role != usage.role && role != Role::LeftOut {
                self.add_parameter(column, role)?;
            }
            return Ok(None);
        }

        let is_group = usage.question.is_some_and(|question| !question.pilot.columns.is_empty());
        if Some(kind) != old_kind && is_group {
            let remedy = "To make them separate questions, leave them out, and then give them a kind.";
            return Err(Failure::bad_request(format!("{} is one question with other columns. {remedy}", column.id)));
        } else if Some(kind) != old_kind && matches!(kind, ColumnKind::Multiple | ColumnKind::Ranking) {
            return Err(Failure::bad_request("Make a select-all question or a ranking among the questions."));
        } else if kind == ColumnKind::Text && role != Role::Before && role != Role::After {
            if request.role.is_some() {
                return Err(Failure::bad_request(format!(
                    "{} is text, which can only be asked first or last.",
                    column.id
                )));
            }
            role = if role == Role::Covariate { Role::Before } else { Role::After };
        }
        let id = match usage.question {
            Some(question) => question.id.clone(),
            None => self.add_entry(column)?,
        };
        Ok(Some(Target { column, question: usage.question, id, kind, role }))
    }

    fn add_entry(&mut self, column: &Column) -> Result<String> {
        let questions = || self.survey.bank.iter().chain(self.survey.fixed());
        let is_taken = |id: &str| {
            let is_row = questions().any(|question| question.id == id);
            let is_scale = self.survey.scales.iter().any(|scale| scale.id == id);
            RESERVED.contains(&id) || is_row || is_scale || self.document.entry(id).is_ok()
        };
        let stem = column.id[..column.id.floor_char_boundary(MAX_ID_BYTES)].replace(char::is_control, " ");
        let mut ids = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
        let id = ids.find(|id| !is_taken(id)).unwrap_or_default();
        let wording =
            [column.wording.as_deref(), Some(&column.name)].into_iter().flatten().find(|text| !text.trim().is_empty());
        let text = wording.unwrap_or(&id).replace(char::REPLACEMENT_CHARACTER, "?");
        let mut entry = Object::from([("id".into(), id.as_str().into()), ("text".into(), Json::Text(text))]);
        entry.extend((id != column.id).then(|| ("column".into(), column.id.as_str().into())));
        self.document.push(&Path::of("after"), &Json::Object(entry))?;
        Ok(id)
    }

    fn add_parameter(&mut self, column: &Column, role: Role) -> Result<()> {
        let name: &str = &parameter_name(column, self.table);
        if role == Role::ParticipantId {
            self.document.set(&Path::of("participant_id"), name)?;
        }
        self.document.include(&Path::of("url_parameters"), name.into())
    }

    fn remove_parameter(&mut self, name: &str) -> Result<()> {
        if self.document.get(&Path::of("participant_id")).text() == Some(name) {
            self.document.remove(&Path::of("participant_id"))?;
        }
        self.document.set_covariate(name, None)?;
        let list = Path::of("url_parameters");
        let place = self.document.get(&list).items().iter().position(|other| other.text() == Some(name));
        place.map_or(Ok(()), |place| self.document.remove(&list.join(place)))
    }

    fn leave_bank(&mut self, id: &str) -> Result<()> {
        self.document.retain(&Path::of("adaptive").join("short_form"), |member| member.text() != Some(id))?;
        self.document.remove_from_scales(id, &mut self.notices)
    }

    /// A grid stays whole if it stays a grid and all of its rows change alike.
    fn detach_rows(&mut self, targets: &[Target]) -> Result<()> {
        let mut grids = IndexMap::<_, Vec<_>>::new();
        for target in targets {
            if let Some((question, grid)) =
                target.question.and_then(|question| Some((question, question.grid.as_ref()?)))
            {
                grids.entry(&grid.id).or_default().push((target, question));
            }
        }
        for (id, rows) in grids {
            let path = self.document.entry(id)?;
            let (first, _) = rows[0];
            let is_whole = rows.len() == self.document.len(&path.join("rows"));
            let is_moved = first.role.block() != path.block() || rows[0].1.always != (first.role == Role::Always);
            let stays_grid = first.kind.is_single_choice() && first.role != Role::Covariate;
            for (target, question) in rows.into_iter().rev() {
                if !stays_grid || (!is_whole && (is_moved || self.request.changes_answers(target))) {
                    self.document.detach_row(question)?;
                }
            }
        }
        Ok(())
    }

    /// The entry that now holds a target's question.
    fn entry_of(&self, target: &Target) -> Result<Path> {
        let grid = target.question.and_then(|question| question.grid.as_ref());
        self.document.entry(&target.id).or_else(|absent| grid.map_or(Err(absent), |grid| self.document.entry(&grid.id)))
    }

    /// Shared options stay shared if all who share them change alike.
    fn units<'t>(&mut self, targets: &'t [Target<'t>]) -> Result<Vec<Unit<'t>>> {
        let mut own: Vec<Unit> = Vec::new();
        for target in targets {
            let entry = self.entry_of(target)?;
            match own.iter_mut().find(|unit| unit.owner == entry) {
                Some(unit) => unit.targets.push(target),
                None => own.push(Unit { entries: vec![entry.clone()], owner: entry, targets: vec![target] }),
            }
        }
        let mut sharing = IndexMap::<_, Vec<Unit>>::new();
        for unit in own {
            sharing.entry(self.document.text_at(&unit.owner, "options").map(String::from)).or_default().push(unit);
        }
        let mut units = Vec::new();
        for (name, mut group) in sharing {
            let is_changed = |unit: &Unit| unit.targets.iter().any(|target| self.request.changes_answers(target));
            let shared = name.as_deref().map(|name| Path::of("options").join(name));
            if let Some(owner) = shared.clone().filter(|_| self.change_alike(&group, name.as_deref())) {
                let entries = group.iter().map(|unit| unit.owner.clone()).collect();
                group =
                    vec![Unit { owner, entries, targets: group.into_iter().flat_map(|unit| unit.targets).collect() }];
            }
            for unit in group {
                let is_changed = is_changed(&unit);
                if is_changed && Some(&unit.owner) != shared.as_ref() {
                    self.document.unshare_options(&unit.owner)?;
                }
                if self.request.settles_order() {
                    let still_shared =
                        shared.iter().filter(|_| self.document.text_at(&unit.entries[0], "options").is_some());
                    let tables: Vec<_> = unit.entries.iter().chain(still_shared).collect();
                    tables.into_iter().try_for_each(|table| self.document.remove(&table.join("unconfirmed")))?;
                }
                units.extend(is_changed.then_some(unit));
            }
        }
        Ok(units)
    }

    /// Whether these are all the users of some shared options, and take them as they are.
    fn change_alike(&self, group: &[Unit], name: Option<&str>) -> bool {
        let document = &self.document;
        let users = document.entries().iter().filter(|entry| document.text_at(entry, "options") == name).count();
        let is_plain = |unit: &Unit| {
            let is_single =
                |target: &&Target| target.kind.is_single_choice() && target.question.is_some_and(|old| old.is_single());
            unit.targets.len() == document.len(&unit.owner.join("rows")).max(1)
                && unit.targets.iter().all(is_single)
                && SHARED_KEYS.iter().all(|&key| document.item(&unit.owner.join(key)).is_none())
        };
        users == group.len() && group.iter().all(is_plain)
    }

    /// Where the first column of each question or grid stands in the pilot.
    fn column_places(&self, targets: &[Target]) -> HashMap<String, usize> {
        let place = |column: &Column| self.table.position(&column.id);
        let mut places: HashMap<_, _> =
            targets.iter().filter_map(|one| Some((one.id.clone(), place(one.column)?))).collect();
        for question in self.survey.bank.iter().chain(self.survey.fixed()) {
            let Some(place) = columns_of(question, self.table).first().and_then(|column| place(column)) else {
                continue;
            };
            for id in question.grid.iter().map(|grid| &grid.id).chain([&question.id]) {
                places.entry(id.clone()).or_insert(place);
            }
        }
        places
    }

    /// Puts an entry in its role's block, in the pilot's order, so that it comes before whatever depends on it.
    fn place(&mut self, target: &Target, column_places: &HashMap<String, usize>) -> Result<()> {
        let mut entry = self.entry_of(target)?;
        let document = &mut self.document;
        let block = target.role.block().unwrap_or_default();
        if entry.block() != Some(block) {
            let column_place = |entry: &Path| column_places.get(document.text_at(entry, "id")?);
            let others = document.places(&Path::of(block));
            let place = others.iter().position(|other| column_place(other) > column_place(&entry));
            let to = Path::of(block).join(place.unwrap_or(others.len()));
            document.shift(&entry, &to)?;
            entry = to;
            let of_bank = ["topic", "importance", "likelihood"].into_iter().filter(|_| !target.role.is_in_bank());
            of_bank.chain(["same_screen"]).try_for_each(|key| document.remove(&entry.join(key)))?;
        }
        let is_short_form = self.survey.adaptive.short_form.contains(&target.id);
        if self.request.role.is_some() || !target.role.is_in_bank() {
            document.set(
                &entry.join("always"),
                if target.role == Role::Always && !is_short_form { true.into() } else { Json::Null },
            )?;
        }
        let is_kept = self.request.role.is_none() && target.question.map(ColumnKind::of) == Some(target.kind);
        if is_kept {
            return Ok(());
        }
        let usage = if target.kind == ColumnKind::Number { "regression" } else { "subgroup" };
        document.set_covariate(&target.id, (target.role == Role::Covariate).then_some(usage))?;
        if !target.role.is_in_bank() {
            self.leave_bank(&target.id)?;
        } else if !matches!(target.kind, ColumnKind::Scale | ColumnKind::Number) {
            self.document.remove_from_scales(&target.id, &mut self.notices)?;
        }
        Ok(())
    }
}

/// For a column that becomes a question, if the researcher names no kind.
fn likely_kind(column: &Column, role: Role) -> ColumnKind {
    let distinct = column.answers().count();
    match column.answers().all(|level| level.number.is_some()) {
        true if distinct <= MAX_SCALE_POINTS => ColumnKind::Scale,
        true => ColumnKind::Number,
        false if distinct <= MAX_CATEGORIES && (2 * distinct < column.cells.len() || role.is_in_bank()) => {
            ColumnKind::Categories
        }
        false => ColumnKind::Text,
    }
}
