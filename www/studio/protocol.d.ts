// Generated from askfew's Rust types. Do not edit.
//
// What the studio's pages ask of its core, and what they get back.
//
// A request is `{ op, ...Operations[op]['request'] }`, with any uploads beside it. It ends in an `Answer` or a
// `Failure`. A request that fails or is cancelled changes no file.
//
// OVER HTTP, post to `api/admin/studio/call`, with the header `Authorization: Bearer TOKEN`.
// - The body is one line of JSON, a `Call`, and then the bytes of each upload in turn.
// - The reply is lines of JSON, each a `Message`. The last is an answer or a failure. The bytes of a download
//   follow the newline of its answer. Any status but 200 has the body `{ "error": text }`.
// - Aborting the fetch cancels the work.
//
// IN A WORKER, use the class `Core` of core.d.ts. Ending the worker cancels the work.

import type { Endpoint, StoredRecord } from '../package/formats.js';

export type Op = keyof Operations;
export type Request = { [O in Op]: { op: O } & Operations[O]['request'] }[Op];
export type Call = { request: Request; uploads: Array<{ name: string; size: number }> };
/** `progress` runs from 0 to 1. */
export type Message = { progress: number } | { answer: Answer } | { failure: Failure };

export type Answer<O extends Op = Op> = {
  reply: Operations[O]['reply'];
  notices: Array<Notice>;
  /** The paths of the files that were written or removed. */
  changed: Array<string>;
  download: Download | null;
};

export type Notice = { level: 'info' | 'warning'; subject: Subject; text: string };
export type Subject =
  | 'study'
  | { setting: string }
  | { questions: Array<string> }
  | { variable: string }
  | { interviews: Array<string> }
  | { table: { file: string; row: number | null; column: string | null } };

export type Operations = {
  /** Where the study stands. It works with no study, and with a survey.toml that has an error. */
  overview: { request: Nothing; reply: Overview };
  /** Makes a study where there is none. */
  start: { request: Start; reply: Overview };
  /** Keeps the upload as the study's pilot, in place of any other. survey.toml stays as it is. */
  set_pilot: { request: Nothing; reply: Overview };
  /** The pilot's columns, in the file's order. */
  columns: { request: Nothing; reply: Columns };
  correct: { request: Correct; reply: Corrected };
  survey: { request: Nothing; reply: SurveyFile };
  /** The JSON Schema of survey.toml, whose descriptions serve as help. */
  schema: { request: Nothing; reply: Json };
  /** Edits survey.toml by path, and keeps its comments. */
  edit: { request: EditSurvey; reply: Saved };
  /** Replaces the text of survey.toml. To undo, write an earlier text. */
  write: { request: WriteSurvey; reply: Saved };
  /** Works with no model, and with one that no longer matches. Nothing is published. */
  preview: { request: Nothing; reply: Preview };
  /** Plays the pilot at many lengths. It reports progress. */
  simulate: { request: Simulate; reply: Designs };
  /** Downloads design.html. It reports progress. */
  design_report: { request: Simulate; reply: Nothing };
  /** Writes a design into survey.toml. */
  choose: { request: Choose; reply: Saved };
  /** Writes model.json. It reports progress. */
  fit: { request: Fit; reply: Overview };
  /** Downloads the site, and keeps its version for reading its records. */
  site: { request: Site; reply: Published };
  /** Gives new respondents the survey as it stands, on every collector. It needs a collector. */
  publish: { request: Nothing; reply: Published };
  /** Ways to reach a site at this address. */
  share: { request: Share; reply: Sharing };
  /** How to set up the survey's endpoint, and a record to try it with. */
  endpoint: { request: Nothing; reply: EndpointSetup };
  /** The uploads are records, zips of them, or tables to join. */
  add_records: { request: AddRecords; reply: Added };
  /** Plays the pilot's rows as interviews, which count until a real one arrives. */
  rehearse: { request: Nothing; reply: Added };
  fieldwork: { request: Scope; reply: Fieldwork };
  toplines: { request: Scope; reply: Toplines };
  suspects: { request: Scope; reply: Suspects };
  /** Edits exclude.csv. */
  exclude: { request: Exclude; reply: Nothing };
  /** Downloads a result, as the commands write it. It may report progress. */
  download: { request: DownloadResult; reply: Nothing };
  /** Refits on the interviews, and keeps the model if it predicts held-out checks better. It reports progress. */
  learn: { request: Nothing; reply: Learnt };
  /** Downloads one of the study's files. */
  read_file: { request: FileRequest; reply: FileRevision };
  /** Writes the upload as theme.css, or as a picture under images/. */
  write_file: { request: FileRequest; reply: FileRevision };
  /** Removes theme.css, model.json, a picture, or a file under records/. */
  remove_file: { request: FileRequest; reply: Nothing };
  /** Downloads the study's folder as a zip. */
  export_study: { request: Nothing; reply: Nothing };
};

export type AddRecords = { 
/**
 * What a table joins on.
 */
key?: string, 
/**
 * Its column, if that has another name.
 */
key_column?: string, columns?: Array<string>, };

/**
 * What could not be read is in the notices. If nothing could, the request fails.
 */
export type Added = { records: number, joined_values: number, };

export type Aim = "balance" | "toplines" | "individuals" | "scales";

export type Base = { answers: number, effective_base: number, 
/**
 * Why an estimate or an interval is withheld.
 */
note: string | null, };

export type Bin = { low: number, high: number, count: number, };

export type Choose = { base: string, length: number, checks: number, aim?: Aim, };

export type Column = { id: string, heading: string, 
/**
 * The question's wording, or else the file's.
 */
wording: string | null, 
/**
 * Whether its question has other words than the pilot gave it.
 */
is_edited: boolean, 
/**
 * Null unless a question reads it.
 */
kind: ColumnKind | null, role: Role, question: string | null, 
/**
 * Where its question stands in survey.toml.
 */
path: Path | null, 
/**
 * Why it was taken for this, as a sentence.
 */
why: string, 
/**
 * What to check, if the guess is doubtful and has not been confirmed.
 */
doubt: string | null, blanks: number, 
/**
 * The number of different values.
 */
distinct: number, 
/**
 * A choice's answers in the question's order, and then the other values. Of many values, the commonest.
 */
values: Array<ColumnValue>, 
/**
 * For a column of many numbers.
 */
histogram: Array<Bin> | null, };

/**
 * `multiple` and `ranking` may span several columns. No correction gives them.
 */
export type ColumnKind = "scale" | "categories" | "number" | "text" | "multiple" | "ranking";

export type ColumnValue = { value: Held, label: string, count: number, meaning: Meaning, };

export type Columns = { file: string, rows: number, revision: string, columns: Array<Column>, };

/**
 * Each part that is given is applied to every one of the columns. With no part, the guess is confirmed.
 */
export type Correct = { base: string, 
/**
 * By id.
 */
columns: Array<string>, kind?: ColumnKind, role?: Role, 
/**
 * The answers from low to high, each as a `ColumnValue`'s value.
 */
order?: Array<Held>, 
/**
 * Turns the order round.
 */
reverse?: boolean, 
/**
 * Values that are to mean no answer.
 */
missing?: Array<Held>, 
/**
 * Values that are to be answers again.
 */
not_missing?: Array<Held>, accept_splits?: boolean, };

export type Corrected = { saved: Saved, columns: Columns, };

/**
 * The interviews that started on a day, such as "2027-03-01".
 */
export type Day = { day: string, started: number, finished: number, };

export type Design = { length: number, checks: number, minutes: number, 
/**
 * The share of the information about individuals that is kept, from 0 to 1.
 */
kept: number, 
/**
 * The margin of error on shares, such as 0.03, for nine questions in ten. Null with no checks.
 */
margin: number | null, subgroup_margin: number | null, 
/**
 * The share of questions that get an interval.
 */
with_interval: number, 
/**
 * What the toplines are worth in full interviews.
 */
full_interviews: number | null, 
/**
 * The mean correlation of scale scores with the full scales.
 */
scale_correlation: number | null, };

export type Designs = { 
/**
 * What `askfew simulate` recommends.
 */
advised: Design, 
/**
 * From short to long, each divided as the aim says. The advised one is among them.
 */
lengths: Array<Design>, 
/**
 * Other ways to divide the advised number of questions, from the fewest checks up.
 */
divisions: Array<Design>, respondents: number, subgroup: number, whole: WholeSurvey, unpredictable: Array<string>, };

export type Download = { name: string, type: string, size: number, };

export type DownloadResult = { 
/**
 * Such as tables.xlsx, shares.csv, wide.sav or report.html.
 */
name: string, scope?: Scope, answers_only?: boolean, 
/**
 * Predicts every interview under the newest model.
 */
newest_model?: boolean, imputations?: number, 
/**
 * Whether differences are between shares, and not between means.
 */
shares?: boolean, };

/**
 * `set` makes any tables on its way, and with null it removes. The paths of `insert` and `move` end in a place in a
 * list. `to` is the place that the item has afterwards, which may be in another block.
 */
export type Edit = { "action": "set", path: Path, value: Json, } | { "action": "remove", path: Path, } | { "action": "insert", path: Path, value: Json, } | { "action": "move", path: Path, to: Path, };

export type EditSurvey = { base: string, edits: Array<Edit>, accept_splits?: boolean, };

/**
 * What to paste into Apps Script or Supabase.
 */
export type EndpointScripts = { "apps-script": string, supabase: string, };

export type EndpointSetup = { 
/**
 * As `routeFor` takes it.
 */
endpoint: Endpoint, scripts: EndpointScripts, 
/**
 * A new preview, which counts in no result. Send it with `postRecord`.
 */
test_record: StoredRecord, };

/**
 * With a 95% interval, unless that is withheld.
 */
export type Estimate = { value: number, low: number | null, high: number | null, };

export type Exclude = { add?: Array<Exclusion>, remove?: Array<string>, };

export type Exclusion = { id: string, reason: string, };

export type Failure = { 
/**
 * `Conflict`: the file changed since `base`. `NoStudy`, `StudyExists`, `NoPilot`, `BadSurvey`, `BadRequest`,
 * `NeedsCollector`, or one of the core's own, such as `UnconfirmedOrder`, `PilotTooSmall` or `NoInterviews`.
 */
kind: string, 
/**
 * A sentence for the researcher.
 */
message: string, };

/**
 * The first error. `path` leads to its setting, which may be one that the file lacks. Lines count from 1.
 */
export type Fault = { message: string, path: Path, line: number | null, };

export type Fieldwork = { 
/**
 * Those that count. The next four divide them.
 */
interviews: number, finished: number, screened_out: number, over_quota: number, broke_off: number, 
/**
 * Of those that count, the number that were played from the pilot.
 */
rehearsed: number, left_out: LeftOut, median_minutes: number | null, days: Array<Day>, quotas: Array<QuotaCount>, versions: Array<VersionCount>, questions: Array<QuestionFieldwork>, 
/**
 * What `by` and `weight` may name.
 */
variables: Array<Variable>, downloads: Array<Offered>, };

export type Figure = { kind: FigureKind, label: string, 
/**
 * One for each group. Shares run from 0 to 1.
 */
estimates: Array<Estimate | null>, 
/**
 * The same for the change since the pilot. Empty unless it was asked for.
 */
changes: Array<Estimate | null>, };

export type FigureKind = "mean" | "share" | "net" | "dont_know" | "mean_place";

export type FileRequest = { path: string, 
/**
 * For `write_file`, the revision that was read, or "" for no file. If left out, any file is replaced.
 */
base?: string, };

export type FileRevision = { revision: string, };

/**
 * It fits the pilot, or the interviews if there is none. With `field` it fits both.
 */
export type Fit = { field?: boolean, rank?: number, };

/**
 * A value as the pilot holds it.
 */
export type Held = number | string;

export type Json = null | boolean | number | string | Array<Json> | { [key: string]: Json };

/**
 * The notices say what was found.
 */
export type Learnt = { is_improved: boolean, };

export type LeftOut = { previews: number, excluded: number, rehearsed: number, unknown_versions: number, other_studies: number, };

export type Meaning = "answer" | "opt_out" | "missing" | "unknown";

/**
 * `stale` no longer matches the survey, and blocks publishing until the next fit.
 */
export type ModelState = "none" | "current" | "stale";

/**
 * A request or a reply that holds nothing.
 */
export type Nothing = Record<never, never>;

/**
 * A result that the study has. A name that ends in .csv may end in .xlsx or .sav too.
 */
export type Offered = { name: string, description: string, };

/**
 * `file`: one upload is a pilot, a questionnaire's definition, published parameters or a study's zip, and a second is
 * the pilot's dictionary. `example` comes with its pilot, and is fitted.
 */
export type Origin = "file" | "template" | "questions" | "example";

export type Overview = { 
/**
 * False until `start`.
 */
exists: boolean, id: string | null, title: string, 
/**
 * The revision of survey.toml.
 */
revision: string, fault: Fault | null, model: ModelState, 
/**
 * Why the model is stale, or else how it was made.
 */
model_note: string | null, 
/**
 * The file's name.
 */
pilot: string | null, bank_questions: number, fixed_questions: number, length: number, checks: number, 
/**
 * The expected time of an interview.
 */
minutes: number | null, 
/**
 * The ids of the questions whose order must be confirmed before a fit.
 */
unconfirmed: Array<string>, learns: boolean, has_crowd: boolean, 
/**
 * The version that the survey and model now make, if they make one.
 */
version: string | null, 
/**
 * The versions that have been published.
 */
versions: Array<string>, 
/**
 * The version that the collector gives to new respondents.
 */
live_version: string | null, 
/**
 * Whether `publish` would change anything, be it only the theme or a picture.
 */
has_unpublished: boolean, 
/**
 * Whether a collector serves the studio. Crowd review, themes and `publish` need one.
 */
has_collector: boolean, files: Array<StudyFile>, };

/**
 * The way from the top of survey.toml to a setting, such as `['question', 3, 'labels', 0]`.
 */
export type Path = Array<string | number>;

export type Preview = { 
/**
 * The text of survey.json. Pictures in the study are in it as data URLs.
 */
survey_json: string, 
/**
 * False if bank questions come at random, for want of a model that matches.
 */
is_adaptive: boolean, theme_css: string | null, };

export type Published = { version: string, 
/**
 * Opens the kiosk's staff screen.
 */
pin: string, };

export type QuestionFieldwork = { id: string, text: string, shown: number, skipped: number, dont_know: number, left_here: number, median_seconds: number | null, };

export type QuestionKind = "scale" | "categories" | "multiple" | "ranking" | "number" | "score";

export type QuestionToplines = { id: string, text: string, kind: QuestionKind, 
/**
 * To whom it applies, if not to everyone.
 */
base: string | null, 
/**
 * The lowest and highest mean, if it has such.
 */
range: [number, number] | null, figures: Array<Figure>, 
/**
 * One for each group.
 */
bases: Array<Base>, };

export type QuotaCount = { id: string, limit: number, count: number, };

/**
 * `covariate` is asked first and informs the model. `parameter` comes from the link, and is not asked.
 */
export type Role = "bank" | "always" | "before" | "covariate" | "after" | "parameter" | "participant_id" | "left_out";

export type Rule = { reason: string, rule: string, };

/**
 * A survey with a fault is saved too, so that no work is lost.
 */
export type Saved = { 
/**
 * False if the change would split results, and `accept_splits` was not set.
 */
is_saved: boolean, 
/**
 * The file as it now stands.
 */
survey: SurveyFile, 
/**
 * The questions whose results this change splits.
 */
splits: Array<Split>, };

/**
 * Which interviews count, and how.
 */
export type Scope = { by?: Array<string>, weight?: string, unweighted?: boolean, previews?: boolean, 
/**
 * Also gives the change since the pilot.
 */
since_pilot?: boolean, };

export type Share = { url: string, };

export type Sharing = { link: string, kiosk_link: string, qr_svg: string, iframe: string, script: string, qualtrics: string, };

export type Simulate = { aim?: Aim, 
/**
 * The planned sample size. 1,000 if left out.
 */
respondents?: number, 
/**
 * A budget of bank questions, or of minutes.
 */
questions?: number, minutes?: number, 
/**
 * The wanted margin of error on shares, such as 0.03.
 */
margin?: number, };

export type Site = { form: SiteForm, url?: string, };

export type SiteForm = "zip" | "single_file";

export type Split = { question: string, cause: string, 
/**
 * If a label was replaced, the `formerly` that says that the two mean the same.
 */
formerly: { [old: string]: string } | null, };

export type Start = { from: Origin, template?: 'blank' | 'opinions' | 'issues', 
/**
 * Pasted questions, one on a line, each with any options on the lines under it.
 */
text?: string, 
/**
 * The labels for pasted questions that have no options. Five points of agreement if left out.
 */
labels?: Array<string>, title?: string, 
/**
 * Replaces a study that has no interviews.
 */
replace?: boolean, };

export type StudyFile = { path: string, size: number, };

export type Subgroup = { variable: string, level: string, interviews: number, };

export type SurveyFile = { text: string, 
/**
 * Names this text. Send it as `base` with the next change.
 */
revision: string, 
/**
 * The file as it is written, with no defaults. Null if it is not TOML.
 */
document: { [key: string]: Json } | null, fault: Fault | null, };

export type Suspect = { id: string, reasons: Array<string>, started: string, seconds: number | null, };

export type Suspects = { suspects: Array<Suspect>, rules: Array<Rule>, 
/**
 * The lines of exclude.csv. These interviews are no longer among the suspects.
 */
excluded: Array<Exclusion>, };

export type Toplines = { 
/**
 * Everyone first, with an empty variable and level.
 */
groups: Array<Subgroup>, questions: Array<QuestionToplines>, weights: Weights | null, };

export type Variable = { name: string, label: string, source: VariableSource, can_split: boolean, can_weight: boolean, 
/**
 * Its values, as weighting targets name them. Empty unless it can split.
 */
levels: Array<string>, 
/**
 * The number of interviews at each of them.
 */
sizes: Array<number>, };

export type VariableSource = "question" | "parameter" | "joined" | "own";

export type VersionCount = { id: string, interviews: number, };

export type Weights = { 
/**
 * As in "raked to sex, age".
 */
description: string, 
/**
 * This and `max` are multiples of the mean.
 */
min: number, max: number, design_effect: number, effective_interviews: number, };

/**
 * Asking every question.
 */
export type WholeSurvey = { questions: number, minutes: number, margin: number | null, };

export type WriteSurvey = { base: string, text: string, accept_splits?: boolean, };
