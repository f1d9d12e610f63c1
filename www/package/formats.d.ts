// Generated from askfew's Rust types. Do not edit.

/**
 * All that a page needs to run an interview, and that a reader needs to understand its record.
 */
export type Published = { format: number, 
/**
 * The hash of the rest.
 */
version: string, survey: Survey, model: { prior: { mean: number[] }, covariates: { id: string }[] }, design: { length: number, checks: number, scales: { id: string }[] }, };

/**
 * The public part of survey.toml.
 */
export type Survey = { title: Text, languages: Array<string>, url_parameters: Array<string>, participant_id?: string, back: boolean, auto_advance?: boolean, welcome?: Screen, consent?: Screen, closing: Screen, screened_out: Screen, declined: Screen, over_quota?: Screen, 
/**
 * The page's own words.
 */
interface: { [name: string]: Text }, endpoint: Endpoint, kiosk: Kiosk, adaptive: unknown, before: Array<PublishedQuestion>, 
/**
 * The bank.
 */
question: Array<PublishedQuestion>, after: Array<PublishedQuestion>, quota?: Array<Quota>, covariate: unknown[], scale: unknown[], crowd?: Crowd, };

/**
 * A question as survey.toml sets it out. Each row of a grid is a question of its own.
 */
export type PublishedQuestion = { id: string, text: Text, hint?: Text, labels?: Array<Text>, image?: Image, grid?: Grid, dont_know?: boolean, opt_outs?: Array<Text>, required?: boolean, same_screen?: boolean, show_if?: Condition, screen_out_if?: Condition, expect?: number, always?: boolean, topic?: string, importance?: number, type: KindName, codes?: Array<number>, 
/**
 * False for a single choice whose options have no order.
 */
ordered?: boolean, shuffle?: boolean, anchored?: Array<number>, 
/**
 * The codes that come with a box to type in.
 */
other?: Array<number>, 
/**
 * The codes that cannot be ticked along with another.
 */
exclusive?: Array<number>, min?: number, max?: number, step?: number, max_length?: number, };

/**
 * A question's `type` in a published version.
 */
export type KindName = "single" | "multiple" | "ranking" | "number" | "slider" | "text" | "info";

/**
 * Words for respondents: one text for every language, or a table by language tag.
 */
export type Text = string | { [language: string]: string };

export type Image = { 
/**
 * A web address, or a path from survey.json.
 */
src: string, alt: Text, };

/**
 * The grid that a question is a row of.
 */
export type Grid = { id: string, text: Text, };

/**
 * A test of an earlier answer or a URL parameter. Every part that is given must hold.
 */
export type Condition = { 
/**
 * The question to test. In `screen_out_if` it is the question itself if left out.
 */
question?: string, 
/**
 * The URL parameter to test.
 */
parameter?: string, 
/**
 * Holds if the answer is one of these, or for multiple choice includes one.
 */
is: Array<Value>, 
/**
 * Holds if the answer is none of these, or there is no answer.
 */
is_not: Array<Value>, at_least?: number, at_most?: number, 
/**
 * Holds if there is an answer, or with false if there is none.
 */
answered?: boolean, 
/**
 * Holds if all of these do.
 */
all: Array<Condition>, 
/**
 * Holds if one of these does.
 */
any: Array<Condition>, };

/**
 * A number or a text, as survey.toml lists them.
 */
export type Value = number | string;

export type Screen = { title?: Text, text?: Text, redirect?: string, show_predictions?: boolean, };

export type Endpoint = { kind: EndpointKind, url?: string, headers?: { [name: string]: string }, experiment?: string, };

export type EndpointKind = "collector" | "json" | "apps-script" | "supabase" | "datapipe" | "none";

export type Kiosk = { idle_seconds: number, closing_seconds: number, };

export type Quota = { id: string, limit: number, when: Condition, };

export type Crowd = { mode: string, open: Array<OpenQuestion>, 
/**
 * The question asked about each item.
 */
text: Text, codes: Array<number>, labels: Array<Text>, ratings: number, seeds: Array<string>, fixed: Array<string>, admit: string, sampler: string, top: number, wait_seconds: number, };

export type OpenQuestion = { id: string, text: Text, hint?: Text, };

/**
 * An interview as JSON. An id and a revision together name one content.
 */
export type StoredRecord = { format: number, id: string, 
/**
 * Secret. Whoever holds it can add revisions.
 */
key: string, revision: number, version: string, 
/**
 * The id of the study. Records of askfew 0.1 have none.
 */
study?: string, seed: number, finished: boolean, screened_out?: boolean, 
/**
 * The full quota for which the respondent was screened out.
 */
over_quota?: string, preview?: boolean, 
/**
 * Played from a table by `replay`, and not given by a respondent.
 */
replayed?: boolean, started?: string, language?: string, device?: string, arm?: string, parameters?: { [key in string]: string }, log: Array<Entry>, 
/**
 * Replies that a changed answer took out of the log. Each returns if its question comes up again.
 */
displaced?: Array<Entry>, };

/**
 * The part of a record that changes as the interview goes on. A flow can be rebuilt from it.
 */
export type FlowState = { 
/**
 * Rises with every change, so that an id and a revision together name one content.
 */
revision: number, finished: boolean, screened_out?: boolean, 
/**
 * The full quota for which the respondent was screened out.
 */
over_quota?: string, log: Array<Entry>, 
/**
 * The `page` that the respondent has gone back to.
 */
position?: number, 
/**
 * Replies that a changed answer took out of the log. Each returns if its question comes up again.
 */
displaced?: Array<Entry>, 
/**
 * The crowd items drawn, kept until the interview ends so that it resumes on the same ones.
 */
drawn?: Snapshot, };

/**
 * One showing of a question.
 */
export type Entry = { question: string, via: Via, status: Status, answer?: Answer, 
/**
 * What was typed beside "Other, please say".
 */
other?: string, 
/**
 * Which of the question's `opt_outs` was chosen, from 0. The status is then `dont_know`.
 */
opt_out?: number, 
/**
 * The codes in the order shown, where they were shuffled.
 */
order?: Array<number>, 
/**
 * Its chance of being drawn, for readers of the record. Estimates recompute it.
 */
probability?: number, 
/**
 * Counts screens from 1.
 */
page: number, 
/**
 * The time spent on the screen, shared among its questions.
 */
ms?: number, 
/**
 * For a crowd item, the snapshot that it was drawn from.
 */
snapshot?: number, 
/**
 * For a crowd item, its wording.
 */
text?: string, };

/**
 * Why a question was shown.
 */
export type Via = "fixed" | "always" | "rule" | "random" | "check" | "follow_up" | "crowd" | "own";

export type Status = "shown" | "answered" | "skipped" | "dont_know";

/**
 * A code or a number, the codes of a multiple choice or a ranking, or text.
 */
export type Answer = number | Array<number> | string;

/**
 * The crowd's items, each with its chance of being drawn: `api/crowd` or crowd.json.
 */
export type Snapshot = { snapshot: number, items: Array<CrowdItem>, };

export type CrowdItem = { id: string, text: string, chance: number, };

/**
 * A scale or factor score.
 */
export type Score = { value: number, se: number, };
